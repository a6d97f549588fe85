"""The engines behind `Grammar.parse`: by the chart, with its repairs, or by matching prototypes."""

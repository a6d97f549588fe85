"""Training a reader of ink: `learning` finds the strokes of each symbol, and `rows` distorts them."""

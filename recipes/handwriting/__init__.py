"""The recipe for the shipped `handwriting` model. Run it with `python -m recipes.handwriting`."""

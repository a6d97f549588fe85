"""Reading and writing grammar files."""

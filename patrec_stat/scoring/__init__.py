"""Predicting with NumPy alone: the scorer, the stages that it chains, and its stored form."""

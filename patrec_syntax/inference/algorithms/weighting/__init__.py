"""The weights of any string grammar: re-estimating them by inside-outside, and adding a background."""

"""Choosing among grammars: validation folds, description length, and the candidates that `auto` tries."""

"""Grammars of types 0 and 1, whose rules rewrite several symbols at once."""

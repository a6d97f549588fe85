"""Parsing text and lattices under grammars of types 2 and 3, each input in the cheapest exact way."""

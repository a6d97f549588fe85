"""Shift and reduce, for plain text that never leaves the parser a choice."""

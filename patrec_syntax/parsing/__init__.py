"""Deciding whether an input belongs to a grammar, and saying how."""

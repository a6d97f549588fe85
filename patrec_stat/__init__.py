"""Syntactic pattern recognition."""

"""Graphs as patterns: files, parsing by hyperedge replacement, and edit distance."""

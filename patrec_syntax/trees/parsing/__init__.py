"""Parsing and repairing a tree under a weighted regular tree grammar."""

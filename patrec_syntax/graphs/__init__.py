"""Graphs as patterns.

A graph is `flat` arrays or a line of `text`, a grammar is `productions`, and a `derivation` joins the two.
Each folder is one thing that is done with them.
"""

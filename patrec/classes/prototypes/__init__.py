"""Prototypes as grammars: what matching strokes and matching contours have in common.

A class's grammar has one alternative for each prototype, whose primitives are symbols of their own. A
detector prices each segment of the input as each symbol, and error-correcting parsing picks the segments.
"""

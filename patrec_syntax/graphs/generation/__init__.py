"""The graphs that a grammar derives: listed by size, or drawn at random."""

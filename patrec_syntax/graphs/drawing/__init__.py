"""A graph beside its derivation, as SVG."""

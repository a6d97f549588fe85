"""The packed forest that chart parsers fill, and everything that is computed from it."""

"""A long input under a regular grammar, parsed one stretch at a time."""

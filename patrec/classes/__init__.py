"""One grammar a class: for each kind of pattern, how the grammars are learned and a pattern is matched."""

KINDS = ("strings", "trees", "graphs", "characters", "shapes")
"""Each is a module here, with a function `learn(course)` and a tuple of `MATCHERS`."""

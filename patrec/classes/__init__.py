"""One grammar a class: for each kind of pattern, how the grammars are learned and a pattern is matched."""

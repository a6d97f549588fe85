"""State merging: a prefix tree of the samples is folded into a small automaton."""

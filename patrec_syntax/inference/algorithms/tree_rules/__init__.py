"""Tree grammars: the states that subtrees or their places are merged into, and a tally of the rules."""

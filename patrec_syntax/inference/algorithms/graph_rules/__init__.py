"""Graph grammars from tree decompositions: `bags` cuts a sample up, and `extraction` makes rules."""

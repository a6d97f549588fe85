"""Graph grammars from tree decompositions: `bags` cuts a sample up, and `extraction` reads rules off the bags."""

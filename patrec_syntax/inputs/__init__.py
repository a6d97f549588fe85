"""What a parser reads: lattices, text cut into a lattice, and the edits that may repair either."""

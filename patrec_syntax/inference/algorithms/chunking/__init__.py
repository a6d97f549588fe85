"""Learning context-free rules by chunking and merging, under a description-length score."""

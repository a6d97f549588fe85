"""Parsing the frames of a CTC network exactly, without writing out the arcs of every alignment."""

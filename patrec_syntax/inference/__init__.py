"""Learning grammars from examples."""

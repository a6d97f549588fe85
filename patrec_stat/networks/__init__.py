"""Neural networks. Those that torch trains import it only inside `fit`."""

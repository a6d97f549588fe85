"""Training the weights of several grammars together: their vectors, their gradients and the optimiser."""

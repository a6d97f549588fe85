"""Fitting the weights and the shape of stochastic automata."""

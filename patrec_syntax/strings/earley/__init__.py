"""Earley's algorithm with weights, which parses any lattice under any context-free grammar."""

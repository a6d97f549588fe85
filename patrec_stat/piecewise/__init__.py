"""Piecewise linear discriminants, for classes with several peaks, which no one plane separates."""

"""Detectors that estimate the density of each class and apply Bayes' rule."""

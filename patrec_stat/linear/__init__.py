"""Detectors whose discriminant is a plane, in the features or in a map of them."""

"""From a pattern to a decision: a class, a reading and its confidence, or a rejection."""

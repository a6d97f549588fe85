"""A grammar as data: expressions, rules, their automata, and what can be wrong with them."""

"""Regular grammars as weighted automata in flat arrays, which score many strings at a time with no chart."""

"""Scripts that make the files that patrec ships. They are run from a checkout, and are not installed."""

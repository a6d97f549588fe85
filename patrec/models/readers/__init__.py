"""Models that read one line of symbols, from `images` or from `ink`, by what a `detector` says of its parts."""

"""Models that read one line, from `images` or from `ink`, by what a `detector` says of its parts."""

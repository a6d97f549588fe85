"""Trees: as results to show, and as patterns to parse and compare. Depth is no limit: nothing recurses."""

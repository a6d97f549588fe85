"""Parse trees, and ways to show them. Nothing here recurses, so depth is no limit."""

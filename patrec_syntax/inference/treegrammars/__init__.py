"""What the methods that learn from trees share."""

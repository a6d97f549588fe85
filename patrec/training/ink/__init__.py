"""Training a reader of ink: `learning` finds the symbols, and `networks` learn from distorted `rows`."""

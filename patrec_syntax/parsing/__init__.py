"""What the parsers of strings, trees and graphs share: the `Engine` that each is, and its result."""

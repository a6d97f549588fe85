"""Learning from trees. Each file here is one method: `k_testable.py` is `k-testable`, and has a `learn`."""

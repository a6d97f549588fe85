"""Learning from graphs. Each file here is one method, named as the file is, and has a `learn`."""

"""The labels of lines, whether of images or of ink: their `symbols`, and the `grammar` that they follow."""

"""The image reader and the pixel cache."""

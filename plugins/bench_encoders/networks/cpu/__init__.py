"""Frozen timm models, run quickly on a CPU."""

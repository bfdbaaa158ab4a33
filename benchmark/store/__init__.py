"""Stored predictions and provenance."""

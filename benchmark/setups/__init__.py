"""Setups: the registry, tables, splits, truth and the leakage audit."""

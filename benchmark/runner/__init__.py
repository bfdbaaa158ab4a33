"""The plan, its steps and their execution."""

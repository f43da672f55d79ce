"""A fitted model → tables."""

"""The figures of themes."""

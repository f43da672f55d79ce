"""The figures of behaviors."""

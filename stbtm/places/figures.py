"""The figures of places."""

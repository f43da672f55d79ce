"""The figures of authors."""

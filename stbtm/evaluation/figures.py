"""The figures of a model's quality."""

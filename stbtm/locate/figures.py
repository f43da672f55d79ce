"""The figures of a located text."""

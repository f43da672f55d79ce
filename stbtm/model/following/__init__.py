"""Whom an author might follow."""

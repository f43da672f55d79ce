"""Serving people other than the owner of the computer."""

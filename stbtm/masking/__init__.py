"""Hides offensive words, handles and street addresses from an audience."""

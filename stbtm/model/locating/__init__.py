"""Ranking the places where a post may have been written."""

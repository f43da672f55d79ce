"""Baselines, metrics and coherence."""

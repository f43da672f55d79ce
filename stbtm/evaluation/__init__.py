"""Baselines, metrics and coherence."""

from stbtm.evaluation.locations import evaluate_locations
from stbtm.evaluation.topics import evaluate_topics

__all__ = ["evaluate_locations", "evaluate_topics"]

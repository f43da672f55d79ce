"""Baselines, metrics and coherence."""

from stbtm.evaluation.followees import evaluate_followees
from stbtm.evaluation.locations import evaluate_locations
from stbtm.evaluation.topics import evaluate_topics

__all__ = ["evaluate_followees", "evaluate_locations", "evaluate_topics"]

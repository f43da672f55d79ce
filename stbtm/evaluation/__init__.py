"""Baselines, metrics and coherence."""

from stbtm.evaluation.choosing import choose_topics
from stbtm.evaluation.followees import evaluate_followees
from stbtm.evaluation.locations import evaluate_locations
from stbtm.evaluation.topics import evaluate_topics, topic_stability

__all__ = ["choose_topics", "evaluate_followees", "evaluate_locations", "evaluate_topics", "topic_stability"]

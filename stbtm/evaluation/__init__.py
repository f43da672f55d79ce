"""Baselines, metrics and coherence."""

from stbtm.evaluation.topics import evaluate_topics

__all__ = ["evaluate_topics"]

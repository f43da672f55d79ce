"""Events: runs of periods in which far more authors than usual used some of a topic's words."""

from stbtm.analysis.bursts.tables import burst_places, burst_posts, bursts

__all__ = ["burst_places", "burst_posts", "bursts"]

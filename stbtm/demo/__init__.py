"""A synthetic corpus with planted topics, places and events, and the model fitted to it."""

from stbtm.demo.cache import demo_model
from stbtm.demo.generator import Demo, generate

__all__ = ["Demo", "demo_model", "generate"]

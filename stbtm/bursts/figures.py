"""The figures of timelines and bursts."""

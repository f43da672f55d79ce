"""The parts of the Bursts page."""

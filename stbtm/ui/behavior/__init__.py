"""The views of the Behavior page."""

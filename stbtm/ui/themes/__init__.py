"""The views of the Themes page."""

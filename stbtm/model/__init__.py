"""The fitted estimates, inference, the locator and the saved file."""

"""What is said where."""

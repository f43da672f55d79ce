"""A fit, its edits, the selection of its posts, and the saved file."""

"""How groups of posts differ: in their topics, their words and their numbers."""

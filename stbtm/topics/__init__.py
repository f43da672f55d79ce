"""What the topics are: their sizes, words and posts."""

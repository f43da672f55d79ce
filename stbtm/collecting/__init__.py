"""Public posts from Bluesky and Mastodon → a folder that the reader opens."""

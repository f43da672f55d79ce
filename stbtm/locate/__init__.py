"""Where a post was likely written."""

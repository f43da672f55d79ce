"""A look at a source of posts before it is fitted."""

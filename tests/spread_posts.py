"""Synthetic posts whose words tell a state and not a town."""

import numpy as np
from made_up import HOMES, themed_posts

TEXAS = [(29.76, -95.37), (30.27, -97.74), (32.78, -96.80), (29.42, -98.49), (31.76, -106.44)]


def posts_across_states():
    """The themed posts, with those of Honolulu spread over five cities of Texas."""
    posts = themed_posts(1800, authors=120)
    moved = posts["lat"] == HOMES["surf"][0]
    author = posts["user"][moved].str.removeprefix("author").astype(int)
    posts.loc[moved, ["lat", "lon"]] = np.array(TEXAS)[author % len(TEXAS)]
    return posts

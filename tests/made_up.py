"""Small synthetic corpora with a plain structure."""

import numpy as np
import pandas as pd

THEMES = {
    "surf": "surf waves beach board swell tide sand paddle reef wetsuit sunrise salty barrel ocean shore",
    "snow": "snow ski powder slope lift frost sled mittens blizzard icy summit lodge boots glacier winter",
    "food": "pizza pasta cheese dinner oven garlic basil bread soup salad noodles spicy dessert lunch recipe",
}
HOMES = {"surf": (21.31, -157.86), "snow": (39.74, -104.99), "food": (41.88, -87.63)}


def themed_posts(count=900, authors=60, words=5, seed=0):
    """Each author mostly writes on one theme, from that theme's town. Posts on food are replies."""
    random = np.random.default_rng(seed)
    names = np.array(list(THEMES))
    author = random.integers(authors, size=count)
    home = names[author % 3]
    theme = np.where(random.random(count) < 0.85, home, random.choice(names, count))
    return pd.DataFrame(
        {
            "user": [f"author{number}" for number in author],
            "time": pd.Timestamp("2024-03-01", tz="UTC")
            + pd.to_timedelta(random.integers(20 * 86400, size=count), unit="s"),
            "text": [" ".join(random.choice(THEMES[name].split(), words)) for name in theme],
            "behavior": np.where(theme == "food", "reply", "post"),
            "lat": [HOMES[name][0] for name in home],
            "lon": [HOMES[name][1] for name in home],
            "theme": theme,
        }
    )


def topic_of(model, theme):
    """The topic that a theme's words fall into."""
    return int(model.transform(pd.DataFrame({"text": [THEMES[theme]]}))["topic"][0])


def themed_follows(authors=60, seed=0):
    """Authors follow about half of those who share their theme, and hardly anyone else."""
    follower, followee = np.divmod(np.arange(authors**2), authors)
    chance = np.where(follower % 3 == followee % 3, 0.5, 0.02) * (follower != followee)
    kept = np.random.default_rng(seed).random(authors**2) < chance
    names = np.array([f"author{number}" for number in range(authors)])
    return pd.DataFrame({"follower": names[follower[kept]], "followee": names[followee[kept]]})


def assert_same_model(left, right):
    """Bit for bit, in all but the fit's id and its duration."""
    assert left.fit.run._replace(seconds=0) == right.fit.run._replace(seconds=0)
    assert left.settings == right.settings
    pd.testing.assert_frame_equal(left.posts.read(), right.posts.read())
    pd.testing.assert_frame_equal(left.topics(), right.topics())
    assert left.fit.corpus.handles.equals(right.fit.corpus.handles)

    def arrays(model):
        corpus = model.fit.corpus
        results = model.fit.post_topic, model.fit.post_probability, model.word_scores
        return (
            *model.estimates,
            *results,
            *corpus.tokens,
            *corpus.targets,
            *corpus.observations[1:],
            corpus.status,
        )

    for one, other in zip(arrays(left), arrays(right), strict=True):
        np.testing.assert_array_equal(one, other)
    if left.has_places:
        pd.testing.assert_frame_equal(left.locate("surf and pizza"), right.locate("surf and pizza"))


def themed_embeddings(themes, seed=0, dimensions=96):
    """A direction for each theme, under noise. A post of no theme points anywhere."""
    directions = np.random.default_rng(0).standard_normal((len(THEMES) + 1, dimensions))
    directions[-1] = 0
    noise = np.random.default_rng([seed, 1]).standard_normal((len(themes), dimensions))
    return directions[pd.Index(THEMES).get_indexer(themes)] + noise

"""The bursts, and the posts and places of each."""

from numbers import Integral

import numpy as np
import pandas as pd

from stbtm.bursts.events import Event, find_events
from stbtm.corpus.grouping import largest
from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.topics.posts import CANDIDATES, WORDS_OF_A_TELLING_POST, show_posts, varied

_WORDS = 6


def bursts(model: Selection, sort: str = "score") -> pd.DataFrame:
    """`burst, topic, label, start, peak, end, score, paper_score, posts, authors, words, reach, where`.

    Best first by `sort`, "score" or "paper_score"; a burst keeps its id in either order. Times are the starts
    of periods. `posts` counts retweets and copies too. `reach` is
    "local" or "widespread", and `where` names the centre of a local burst.
    """
    check_choice("sort", sort, ("score", "paper_score"))
    corpus, events = model.fit.corpus, find_events(model).events
    found = pd.DataFrame(events, columns=Event._fields)
    topic, peak = found["topic"].to_numpy(int), found["peak"].to_numpy(int)
    counts = model.count_by_topic(corpus.periods.of_post, len(corpus.periods.starts))
    now, before = counts[peak, topic], counts[peak - 1, topic]
    table = model.labelled(topic).assign(
        **{name: corpus.periods.starts[found[name].to_numpy(int)] for name in ("start", "peak", "end")},
        score=found["score"].astype(float),
        paper_score=(now - before + 1) / (before + 1),
        posts=np.array([len(event.posts) for event in events], int),
        authors=np.array([len(pd.unique(corpus.author_group[event.posts])) for event in events], int),
        words=pd.Series(
            [corpus.vocabulary.words[event.words[:_WORDS]].tolist() for event in events], dtype=object
        ),
        reach=found["reach"].astype("str"),
        where=found["where"].astype("str"),
    )
    return table.reset_index(names="burst").sort_values(
        sort, ascending=False, kind="stable", ignore_index=True
    )


def burst_posts(model: Selection, burst: int, n: int = 10) -> pd.DataFrame:
    """Posts that hold the burst's rising words, from different authors and without copies."""
    event, n = _event(model, burst), check_whole("n", n, 1)
    offsets = model.fit.corpus.tokens.offsets
    length = offsets[event.posts + 1] - offsets[event.posts]
    best = largest(event.strength / np.sqrt(length + WORDS_OF_A_TELLING_POST), max(n, CANDIDATES))
    return show_posts(model, varied(model, event.posts[best], n))


def burst_places(model: Selection, burst: int) -> pd.DataFrame:
    """Where a burst was written, busiest first: `place, name, lat, lon, posts, authors, share, lift`.

    `share` is the place's part of the burst's authors, and `lift` is that over its part of all authors.
    """
    posts, places = _event(model, burst).posts, model.fit.corpus.places
    located = pd.DataFrame(
        {"row": places.of_post[posts], "author_group": model.fit.corpus.author_group[posts]}
    ).query("row >= 0")
    counts = located.groupby("row")["author_group"].agg(posts="size", authors="nunique")
    geography = find_events(model).geography
    authors = geography.authors_by_place(posts)[counts.index]
    share = authors / max(authors.sum(), 1)
    table = (
        places.table.iloc[counts.index]
        .join(counts)
        .assign(share=share, lift=share / geography.usual[counts.index])
    )
    return table.sort_values("authors", ascending=False, kind="stable", ignore_index=True)


def _event(model: Selection, burst: int) -> Event:
    events = find_events(model).events
    if not isinstance(burst, Integral) or not 0 <= burst < len(events):
        raise InputError(f"The model has no burst {burst!r}. bursts() lists them.")
    return events[burst]

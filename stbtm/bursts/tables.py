"""The bursts, and the posts and places of each."""

import re
from numbers import Integral

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from stbtm.bursts.activity import periods_by
from stbtm.bursts.baseline import LEAST_AUTHORS
from stbtm.bursts.events import NAMING_WORDS, Event, find_events, posts_by_period
from stbtm.corpus.globe import unit_vectors
from stbtm.corpus.grouping import largest, number_keys
from stbtm.errors import InputError, advice
from stbtm.model.cache import cached
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.roles import Role, with_roles
from stbtm.topics.posts import CANDIDATES, show_posts, varied

_WORDS_OF_A_SENTENCE = 8  # without stop words. A shorter post gains nothing by being short
_POSTS_READ = 500
_PLAIN_WORD = re.compile(r"(?!https?:)[^\w#@]*\w")
_CORE = 2 / 3  # of a burst's authors
_LEAST_LOCAL_LIFT = 2
_LEAST_LOCAL_SCORE = 15  # a G statistic; high, because the area is drawn around the burst's own authors
_SEE_BURSTS = advice("bursts() lists them.", command="stbtm bursts lists them.", page="Choose another.")


def bursts(model: Selection, sort: str = "score") -> pd.DataFrame:
    """Runs of periods in which far more authors used some words than their own recent posts would predict.

    Hours, days, weeks and months are all searched, and an event is listed once, at its own time scale.
    A filter's dates cut a burst to the periods and posts within them. Earlier posts still make the prediction.

    Parameters
    ----------
    sort
        "score" or "paper_score". The best come first, and a burst keeps its id in either order.

    Returns
    -------
    `burst, topic, label, start, peak, end, score, paper_score, posts, authors, words, reach, where, period`.
    `period` is "hour", "day", "week" or "month", and times are the starts of such periods. At the `peak` the topic
    has most posts. `posts` are counted ones, retweets too. Accounts that post the same texts are one of `authors`.
    `reach` is "local" or "widespread", and `where` names the centre of a local burst.

    Example
    -------
    >>> model.bursts().head(3)
    """
    check_choice("sort", sort, ("score", "paper_score"))
    corpus, events = model.fit.corpus, find_events(model)
    times = {
        name: pd.DatetimeIndex(
            [periods_by(model.fit, event.unit).starts[getattr(event, name)] for event in events],
            dtype=corpus.periods.starts.dtype,
        )
        for name in ("start", "peak", "end")
    }
    at_any_time = model.at_any_time()
    counts = [
        posts_by_period(at_any_time, each.unit)[[each.peak - 1, each.peak], each.topic] for each in events
    ]
    before, now = np.array(counts, int).reshape(-1, 2).T
    table = model.labelled(np.array([event.topic for event in events], int)).assign(
        **times,
        score=np.array([event.score for event in events], float),
        paper_score=(now - before + 1) / (before + 1),
        posts=np.array([len(event.posts) for event in events], int),
        authors=np.array([len(pd.unique(event.posts.author_group)) for event in events], int),
        words=pd.Series(
            [corpus.vocabulary.words[event.words[:NAMING_WORDS]].tolist() for event in events], dtype=object
        ),
    )
    table = table.join(_reaches(model)).reset_index(names="burst")
    table["period"] = pd.Series([event.unit for event in events], dtype="str")
    table = table.sort_values(sort, ascending=False, kind="stable", ignore_index=True)
    return with_roles(table, reach=Role.PLAIN, period=Role.PLAIN, where=Role.PLACE)


def burst_posts(model: Selection, burst: int, n: int = 10) -> pd.DataFrame:
    """Posts that tell what happened in a burst, from different authors and without copies.

    Parameters
    ----------
    burst
        Its id in `bursts()`.
    n
        The most posts to give.

    Returns
    -------
    The columns of `typical_posts`.

    Example
    -------
    >>> model.burst_posts(0, n=5)
    """
    event, n = _event(model, burst), check_whole("n", n, 1)
    strongest = largest(event.strength, max(n, CANDIDATES))
    posts = event.posts.where(strongest)
    score = np.sqrt(event.strength[strongest]) * _echo(posts)
    posts = posts.where(best := largest(score, max(n, _POSTS_READ)))
    score = score[best] * [_prose(text) for text in posts.read(["text"])["text"]]
    return show_posts(model, varied(posts.where(np.argsort(-score, kind="stable")), n))


def _echo(posts: Posts) -> np.ndarray:
    """How much of each post other authors say too. One prolific account's own words add nothing."""
    tokens = posts.tokens().distinct()
    post = tokens.post_of_word()
    authors = pd.Series(posts.author_group[post]).groupby(tokens.words).transform("nunique")
    echo = 1 + np.bincount(post, np.log(authors), len(posts))
    return echo / np.sqrt(np.maximum(tokens.lengths, _WORDS_OF_A_SENTENCE))


def _prose(text: str) -> float:
    """How much of a text is plain words, and not hashtags, handles, links or rows of dots."""
    chunks = text.split()
    return (sum(bool(_PLAIN_WORD.match(chunk)) for chunk in chunks) / max(len(chunks), 1)) ** 2


def burst_places(model: Selection, burst: int) -> pd.DataFrame:
    """Where a burst was written, busiest first.

    Parameters
    ----------
    burst
        Its id in `bursts()`.

    Returns
    -------
    `place, name, lat, lon, posts, authors, share, lift`. `share` is the place's part of the burst's authors,
    and `lift` is that over its part of all authors at any time.

    Example
    -------
    >>> model.burst_places(0)
    """
    posts, places = _event(model, burst).posts, model.fit.corpus.places.table
    counts = pd.Series(posts.author_group).groupby(posts.place).agg(posts="size", authors="nunique").loc[0:]
    authors, usual = _authors_by_place(posts, len(places))[counts.index], _usual_shares(model.at_any_time())
    share = authors / max(authors.sum(), 1)
    table = places.iloc[counts.index].join(counts).assign(share=share, lift=share / usual[counts.index])
    return table.sort_values("authors", ascending=False, kind="stable", ignore_index=True)


def _event(model: Selection, burst: int) -> Event:
    events = find_events(model)
    if not isinstance(burst, Integral) or not 0 <= burst < len(events):
        raise InputError(f"The model has no burst {burst!r}. {_SEE_BURSTS}")
    return events[burst]


def _authors_by_place(posts: Posts, places: int) -> np.ndarray:
    """Each author counts once, shared among the places of their posts."""
    placed = posts.place >= 0
    author = number_keys(posts.author_group[placed])[1]
    return np.bincount(posts.place[placed], 1 / np.bincount(author)[author], places).astype(float)


@cached
def _usual_shares(model: Selection) -> np.ndarray:
    authors = _authors_by_place(model.counted, len(model.fit.corpus.places.table))
    return authors / max(authors.sum(), 1)


@cached
def _reaches(model: Selection) -> pd.DataFrame:
    places, usual = model.fit.corpus.places.table, _usual_shares(model.at_any_time())
    points = unit_vectors(places["lat"].to_numpy(float), places["lon"].to_numpy(float))
    found = [
        _reach(_authors_by_place(event.posts, len(places)), usual, points) for event in find_events(model)
    ]
    names = [(reach, places["name"].get(centre)) for reach, centre in found]
    return pd.DataFrame(names, columns=["reach", "where"], dtype="str")


def _reach(authors: np.ndarray, usual: np.ndarray, points: np.ndarray) -> tuple[str | None, int | None]:
    """The reach and, if it is local, its centre; neither where the authors are too few to tell."""
    if round(authors.sum()) < LEAST_AUTHORS:
        return None, None
    share = authors / authors.sum()
    centre = int(np.argmax(share - usual))
    # Without coordinates there is no "near", so the area is made of the burst's busiest places.
    nearness = points @ points[centre]
    nearness = share if np.isnan(nearness[centre]) else np.nan_to_num(nearness, nan=-2)
    present = np.flatnonzero(share)
    outward = present[np.argsort(-nearness[present])]
    area = nearness >= nearness[outward[np.searchsorted(share[outward].cumsum(), _CORE)]]
    inside, usually = min(share[area].sum(), 1), usual[area].sum()
    if inside < _LEAST_LOCAL_LIFT * usually:
        return "widespread", None
    score = 2 * authors.sum() * rel_entr([inside, 1 - inside], [usually, 1 - usually]).sum()
    return ("local", centre) if score >= _LEAST_LOCAL_SCORE else (None, None)

"""Authors, and what one of them writes about, how, when and where. Shares are of the counted posts."""

import numpy as np
import pandas as pd

from stbtm.behavior.tables import overall_shares, share_columns, with_shares
from stbtm.corpus.corpus import as_handle
from stbtm.corpus.grouping import largest
from stbtm.errors import InputError, advice
from stbtm.model.cache import cached
from stbtm.model.posts import Posts
from stbtm.model.repeats import is_automated, joined_accounts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.topics.posts import narrowed, show_posts

_MOST_STEPS = 40
_SEE_AUTHORS = advice(
    "authors() lists and searches them.",
    command="stbtm authors lists and searches them.",
    page="Check the handle's spelling.",
)


def authors(model: Selection, search: str = "", top: int | None = None) -> pd.DataFrame:
    """The authors of these posts: an exact match first, and then those who post most.

    Parameters
    ----------
    search
        Only the handles that hold this text.
    top
        The most authors to give.

    Returns
    -------
    `user`, their counted `posts`, each behavior's share of those, and `all_posts`, counted or not. `automated`
    marks accounts that look so, and `accounts` is how many post the same texts and count as one author, mostly 1.
    No filter changes those two.

    Example
    -------
    >>> model.authors(top=5)
    """
    counts, written = count_behaviors(model, model.counted), count_authors(model, model.posts)
    ids = np.flatnonzero(written)
    table = author_table(model, ids, counts).assign(
        all_posts=written[ids],
        automated=is_automated(model.fit)[ids],
        accounts=joined_accounts(model.fit)[ids],
    )
    return search_authors(table, search, top)


def search_authors(table: pd.DataFrame, search: str, top: int | None = None) -> pd.DataFrame:
    """The rows whose `user` holds `search`: an exact match, and then those with most posts."""
    wanted = as_handle(search)
    found = table[table["user"].str.contains(wanted, regex=False)]
    rank = np.where(found["user"] == wanted, np.inf, found["posts"])
    best = largest(rank, len(found) if top is None else check_whole("top", top, 1))
    return found.iloc[best].reset_index(drop=True)


def author_topics(model: Selection, user: str) -> pd.DataFrame:
    """What an author writes about, the largest topic first.

    Parameters
    ----------
    user
        The author's handle.

    Returns
    -------
    `topic, label, posts, share, overall`. `share` is of the author's counted posts, and `overall` of everybody's.

    Example
    -------
    >>> model.author_topics(model.authors()["user"][0])
    """
    ids = model.topic_ids
    table = model.labelled().assign(posts=_by(model, user).count_by_topic()[0, ids])
    table = _with_share(table).assign(overall=model.topic_posts[ids] / max(len(model.counted), 1))
    return table[table["posts"] > 0].sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def author_behaviors(model: Selection, user: str) -> pd.DataFrame:
    """How an author posts.

    Parameters
    ----------
    user
        The author's handle.

    Returns
    -------
    `behavior, posts, share, overall`. `share` is of the author's counted posts, and `overall` of everybody's.

    Example
    -------
    >>> model.author_behaviors(model.authors()["user"][0])
    """
    overall = overall_shares(model)
    posts = np.bincount(_by(model, user).behavior, minlength=len(overall))
    table = pd.DataFrame({"behavior": overall.index, "posts": posts})
    return _with_share(table).assign(overall=overall.to_numpy())


def author_timeline(model: Selection, user: str, periods: int | None = None) -> pd.DataFrame:
    """An author's topics over time.

    Parameters
    ----------
    user
        The author's handle.
    periods
        How many of the model's periods make a step. By default, enough to make 40 steps at most.

    Returns
    -------
    `topic, label, time, periods, posts`, for each step and topic in which the author posted. A step starts at `time`.

    Example
    -------
    >>> model.author_timeline(model.authors()["user"][0])
    """
    starts, posts = model.fit.corpus.periods.starts, _by(model, user)
    first, last = _periods_spanned(model)
    step = (last - first) // _MOST_STEPS + 1 if periods is None else check_whole("periods", periods, 1)
    posts = posts.where(posts.period >= 0)
    cells = np.column_stack([first + (posts.period - first) // step * step, posts.topic])
    cells, counts = np.unique(cells, axis=0, return_counts=True)
    return model.labelled(cells[:, 1]).assign(time=starts[cells[:, 0]], periods=step, posts=counts)


def author_places(model: Selection, user: str) -> pd.DataFrame:
    """Where an author posts, the commonest place first.

    Parameters
    ----------
    user
        The author's handle.

    Returns
    -------
    `place, name, posts, share`. The share is of the author's counted posts that have a place.

    Example
    -------
    >>> model.author_places(model.authors()["user"][0])
    """
    place = _by(model, user).place
    visited, posts = np.unique(place[place >= 0], return_counts=True)
    table = _with_share(model.fit.corpus.places.table.iloc[visited][["place", "name"]].assign(posts=posts))
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def author_posts(
    model: Selection, user: str, n: int = 20, topic: int | None = None, behavior: str | None = None
) -> pd.DataFrame:
    """An author's latest counted posts.

    Parameters
    ----------
    user
        The author's handle.
    n
        The most posts to give.
    topic, behavior
        Where given, only posts of that topic or behavior.

    Returns
    -------
    The columns of `typical_posts`.

    Example
    -------
    >>> model.author_posts(model.authors()["user"][0], n=3)
    """
    posts = narrowed(model, _by(model, user), topic, behavior)
    by_time = np.argsort(posts.time.view(np.int64), kind="stable")  # a missing time is the least
    return show_posts(model, posts.where(by_time[::-1][: check_whole("n", n, 1)]))


def author_id(model: Selection, user: str) -> int:
    require_authors(model)
    names = model.fit.corpus.author_names
    if as_handle(user) not in names:
        raise InputError(f"The model has no author {user!r}. {_SEE_AUTHORS}")
    return names.get_loc(as_handle(user))


def require_authors(model: Selection) -> None:
    if not model.has_authors:
        model.fit.require_posts()
        raise InputError("This model has no authors. Fit posts that have a column of them.")


def count_authors(model: Selection, posts: Posts) -> np.ndarray:
    """These posts, by author id."""
    return np.bincount(posts.author + 1, minlength=len(model.fit.corpus.author_names) + 1)[1:]


def count_behaviors(model: Selection, posts: Posts) -> np.ndarray:
    """These posts, as authors by behaviors."""
    require_authors(model)
    corpus, columns = model.fit.corpus, len(model.fit.corpus.behaviors)
    cells = (posts.author.astype(np.int64) + 1) * columns + posts.behavior
    return np.bincount(cells, minlength=(len(corpus.author_names) + 1) * columns).reshape(-1, columns)[1:]


def author_table(model: Selection, ids: np.ndarray, behavior_counts: np.ndarray) -> pd.DataFrame:
    headings, posts = share_columns(model.fit.corpus.behaviors), behavior_counts[ids].sum(axis=1)
    shares = dict(zip(headings, behavior_counts[ids].T / np.where(posts, posts, np.nan), strict=True))
    table = pd.DataFrame({"user": model.fit.corpus.author_names[ids], "posts": posts, **shares})
    return with_shares(table, headings)


def _by(model: Selection, user: str) -> Posts:
    return model.counted.where(model.counted.author == author_id(model, user))


def _with_share(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(share=table["posts"] / table["posts"].sum())


@cached
def _periods_spanned(model: Selection) -> tuple[int, int]:
    first, last = model.posts.first_and_last_period() or (0, 0)
    return first, last

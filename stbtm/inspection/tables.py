"""A look at a source of posts before fitting: what was read, and what would skew the topics."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.build import CorpusSettings, build_corpus
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.grouping import largest
from stbtm.corpus.periods import periods_spanned
from stbtm.corpus.repeats import REASONS, WORDS_OF_A_TEXT, Status, author_groups, text_signatures
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.progress import ProgressCallback, ignore_progress
from stbtm.reading import read_batches
from stbtm.reading.layouts import FileLayout
from stbtm.reading.ledger import Ledger
from stbtm.roles import Role, with_roles

_LISTED = 10


class Audit(NamedTuple):
    """Every `share` is of all posts."""

    ledger: Ledger
    timezone: str
    period: str
    off_timeline: int  # posts with an impossible date
    over_time: pd.DataFrame  # time, posts
    places: pd.DataFrame  # place, name, lat, lon, posts, share
    behaviors: pd.DataFrame  # behavior, posts, share
    accounts: pd.DataFrame  # user, posts, share: the busiest
    set_aside: pd.DataFrame  # reason, posts, share
    repeats: pd.DataFrame  # text, posts, authors, share: the texts posted most often
    piles: pd.DataFrame  # lat, lon, place, posts, authors, share: the coordinates used most often

    @property
    def empty_periods(self) -> int:
        spanned = periods_spanned(pd.DatetimeIndex(self.over_time["time"]), self.period)
        return spanned - int(np.count_nonzero(self.over_time["posts"]))


def inspect(
    source: Any, timezone: str = "auto", progress: ProgressCallback = ignore_progress, **reading: Any
) -> Audit:
    """Read and clean a source of posts as `fit` would, and describe it.

    Parameters
    ----------
    source, **reading
        As for `read_posts`.
    timezone, progress
        As for `fit`.

    Returns
    -------
    The `ledger` of records, and the tables `over_time, places, behaviors, accounts, set_aside, repeats` and
    `piles`, the coordinates used most often. Every `share` is of all posts.

    Example
    -------
    >>> stbtm.inspect(pd.DataFrame({"text": ["big waves", "deep snow"] * 5})).set_aside
    """
    ledger, recorder = Ledger(), PostRecorder()
    batches = recorder.record(read_batches(source, ledger=ledger, **reading))
    corpus = build_corpus(batches, CorpusSettings(timezone=timezone), progress)
    periods, places = corpus.periods, corpus.places

    def tally(table: pd.DataFrame, of_post: np.ndarray) -> pd.DataFrame:
        return table.assign(posts=np.bincount(of_post + 1, minlength=len(table) + 1)[1:])

    reasons = with_roles(pd.DataFrame({"reason": list(REASONS.values())}), reason=Role.PLAIN)
    tables = (
        tally(places.table, places.of_post),
        tally(pd.DataFrame({"behavior": corpus.behaviors}), corpus.behavior),
        tally(pd.DataFrame({"user": corpus.author_names}), corpus.author).nlargest(_LISTED, "posts"),
        tally(reasons, corpus.status - Status.NO_WORDS),
        _repeated_texts(corpus, recorder.store),
        _repeated_points(corpus, recorder.store),
    )
    with_shares = (
        table.assign(share=table["posts"] / corpus.posts).reset_index(drop=True) for table in tables
    )
    over_time = tally(pd.DataFrame({"time": periods.starts}), periods.of_post)
    return Audit(ledger, periods.timezone, periods.unit, corpus.off_timeline, over_time, *with_shares)


def _repeated_texts(corpus: Corpus, store: PostStore) -> pd.DataFrame:
    word_sets = corpus.tokens.distinct()
    rows = np.flatnonzero(word_sets.lengths >= WORDS_OF_A_TEXT)
    first, sizes = _commonest(corpus, rows, text_signatures(word_sets)[rows])
    return store.take(first, ["text"]).reset_index(drop=True).join(sizes)


def _repeated_points(corpus: Corpus, store: PostStore) -> pd.DataFrame:
    points = store.read(["lat", "lon"]).dropna()
    first, sizes = _commonest(corpus, points.index.to_numpy(), points["lat"] + 1j * points["lon"])
    place = corpus.places.table["name"].reindex(corpus.places.of_post[first]).array
    return points.loc[first].assign(place=place).reset_index(drop=True).join(sizes)


def _commonest(corpus: Corpus, rows: np.ndarray, keys: Any) -> tuple[np.ndarray, pd.DataFrame]:
    """For the keys that most of these posts share: the first post of each, and its `posts, authors`."""
    group = pd.factorize(keys)[0]
    posts = np.bincount(group)
    members = [rows[group == each] for each in largest(posts, _LISTED) if posts[each] > 1]
    account = author_groups(corpus.author)  # each by itself, also where they post the same texts
    sizes = [(len(each), len(np.unique(account[each]))) for each in members]
    return np.array([each[0] for each in members], int), pd.DataFrame(
        sizes, columns=["posts", "authors"], dtype=int
    )


def _mapping_rows(mapping: dict[str, str], reasons: dict[str, str]) -> list[tuple]:
    rows = [("mapping", field, None, column) for field, column in mapping.items()]
    return rows + [("chosen because", field, None, reason) for field, reason in reasons.items()]


def findings(audit: Audit, layouts: Sequence[FileLayout] = ()) -> pd.DataFrame:
    """The whole audit as one table: `section, item, count, detail`. Several `layouts` each show their mapping."""
    ledger, times = audit.ledger, audit.over_time
    rows: list[tuple] = [("format", name, files, "files") for name, files in ledger.formats.items()]
    read = [layout for layout in layouts if not layout.passed_over]
    if read[1:]:
        for layout in read:
            rows.append(("layout", layout.files[0], len(layout.files), f"files, read as {layout.format}"))
            rows += _mapping_rows(layout.mapping, layout.reasons)
    else:
        rows += _mapping_rows(ledger.mapping, ledger.reasons)
    rows += [
        ("passed over", each.files[0], len(each.files), each.passed_over) for each in layouts[len(read) :]
    ]
    for what, records, kept, examples in ledger.table().itertuples(index=False):
        rows.append(("ledger", what, records, "" if pd.isna(kept) else "kept" if kept else "left out"))
        rows += [("ledger", f"{what}: example", None, example) for example in examples]
    if len(times):
        length = None if audit.period == "hour" else len("2024-01-31")
        shown = {"first": 0, "last": len(times) - 1, "busiest": times["posts"].idxmax()}
        rows += [
            ("time", f"{name} {audit.period}", times["posts"][at], times["time"][at].isoformat()[:length])
            for name, at in shown.items()
        ]
        rows.append(("time", f"empty {audit.period}s", audit.empty_periods, audit.timezone))
    if audit.off_timeline:
        rows.append(("time", "impossible dates", audit.off_timeline, "left off the timeline"))
    for section, table, items in (
        ("places", audit.places.nlargest(_LISTED, "posts"), "{name}"),
        ("behaviors", audit.behaviors, "{behavior}"),
        ("accounts", audit.accounts, "{user}"),
        ("set aside", audit.set_aside, "{reason}"),
        ("repeats", audit.repeats, "{text:.80}"),
        ("piles", audit.piles, "{lat}, {lon} ({place})"),
    ):
        for row in table.to_dict("records"):
            authors = f", by {row['authors']:,} of the authors" if "authors" in row else ""
            rows.append((section, items.format(**row), row["posts"], f"{row['share']:.1%} of posts{authors}"))
    return pd.DataFrame(rows, columns=["section", "item", "count", "detail"]).astype({"count": "Int64"})

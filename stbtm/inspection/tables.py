"""A look at a source of posts before fitting: what was read, and what would skew the topics."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stbtm.corpus.build import (
    CorpusSettings,
    behaviors_in_order,
    build_corpus,
    join_facts,
    places_and_periods,
)
from stbtm.corpus.corpus import arrow_text
from stbtm.corpus.grouping import largest
from stbtm.corpus.periods import periods_spanned
from stbtm.corpus.places import Places
from stbtm.corpus.repeats import REASONS, WORDS_OF_A_TEXT, Status, author_groups, text_signatures
from stbtm.errors import advice, reworded
from stbtm.model.post_store import PostRecorder
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.reading import read_batches
from stbtm.reading.conversion import read_ahead
from stbtm.reading.duplicates import HashSet
from stbtm.reading.layouts import FileLayout
from stbtm.reading.ledger import Ledger
from stbtm.roles import Role, with_roles

_LISTED = 10
THOROUGH_POSTS = 250_000  # reading their words takes most of the time
_LINKS_AND_HANDLES = r"https?://\S+|@\w+"
_BYTES_OF_A_TEXT = 24  # many authors write "good morning" without copying anyone
_MORE_LEFT_OUT = advice(
    "a fit leaves out more posts; thorough=True counts them",
    command="a fit leaves out more posts; --thorough counts them",
    page="a fit leaves out more posts",
)
_SAME_TEXT = "has the same text as an earlier post"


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
    is_thorough: bool = True  # otherwise `set_aside` and `repeats` know only of texts that are the same

    @property
    def empty_periods(self) -> int:
        spanned = periods_spanned(pd.DatetimeIndex(self.over_time["time"]), self.period)
        return spanned - int(np.count_nonzero(self.over_time["posts"]))


def inspect(
    source: Any,
    timezone: str = "auto",
    progress: ProgressCallback = ignore_progress,
    *,
    thorough: bool = False,
    **reading: Any,
) -> Audit:
    """Read and clean a source of posts as `fit` would, and describe it.

    Parameters
    ----------
    source, **reading
        As for `read_posts`.
    timezone, progress
        As for `fit`.
    thorough
        Read the words of more than 250,000 posts too. Without that, `set_aside` and `repeats` of so many count
        only texts that are the same but for links, handles and capitals, and a fit will set more aside.

    Returns
    -------
    The `ledger` of records, and the tables `over_time, places, behaviors, accounts, set_aside, repeats` and
    `piles`, the coordinates used most often. Every `share` is of all posts.

    Example
    -------
    >>> stbtm.inspect(pd.DataFrame({"text": ["big waves", "deep snow"] * 5})).set_aside
    """
    ledger, settings = Ledger(), CorpusSettings(timezone=timezone)
    progress(Progress("Reading posts"))
    batches, start, posts = read_batches(source, ledger=ledger, **reading), [], 0
    while not thorough and posts <= THOROUGH_POSTS and (batch := next(batches, None)) is not None:
        start.append(batch)
        posts += len(batch)
    is_thorough = posts <= THOROUGH_POSTS
    facts, set_aside, repeats = (_by_words if is_thorough else _by_texts)(
        chain(start, batches), settings, progress
    )

    progress(Progress("Finding places and periods"))
    places, times, periods = places_and_periods(facts, settings)
    behavior, user = facts["behavior"].cat, facts["user"].cat
    behaviors = _tally(pd.DataFrame({"behavior": behavior.categories}), behavior.codes).set_index("behavior")
    tables = (
        _tally(places.table, places.of_post),
        behaviors.loc[[*behaviors_in_order(behavior.categories)]].reset_index(),
        _tally(pd.DataFrame({"user": user.categories}), user.codes).nlargest(_LISTED, "posts"),
        with_roles(set_aside, reason=Role.PLAIN),
        repeats,
        _repeated_points(facts, places),
    )
    with_shares = (table.assign(share=table["posts"] / len(facts)).reset_index(drop=True) for table in tables)
    over_time = _tally(pd.DataFrame({"time": periods.starts}), periods.of_post)
    off_timeline = int(times[periods.of_post < 0].count())
    return Audit(ledger, periods.timezone, periods.unit, off_timeline, over_time, *with_shares)._replace(
        is_thorough=is_thorough
    )


class _Read(NamedTuple):
    facts: pd.DataFrame
    set_aside: pd.DataFrame
    repeats: pd.DataFrame


def _by_words(batches: Iterator[pd.DataFrame], settings: CorpusSettings, progress: ProgressCallback) -> _Read:
    recorder = PostRecorder()
    corpus = build_corpus(recorder.record(batches), settings, progress)
    facts = join_facts(recorder.store.batches([name for name in recorder.store.columns if name != "text"]))
    word_sets = corpus.tokens.distinct()
    rows = np.flatnonzero(word_sets.lengths >= WORDS_OF_A_TEXT)
    first, sizes = _commonest(facts, rows, text_signatures(word_sets)[rows])
    set_aside = _tally(pd.DataFrame({"reason": list(REASONS.values())}), corpus.status - Status.NO_WORDS)
    return _Read(facts, set_aside, recorder.store.take(first, ["text"]).reset_index(drop=True).join(sizes))


def _by_texts(batches: Iterator[pd.DataFrame], settings: CorpusSettings, progress: ProgressCallback) -> _Read:
    """Holds a number for each post, and a text only once it has come twice."""
    from stbtm.reading.fingerprints import fingerprints  # numba is slow to import

    keys, is_a_text, repeated, once, twice = [], [], [], HashSet(), HashSet()

    def noted() -> Iterator[pd.DataFrame]:
        for batch in read_ahead(batches):
            bare = pc.replace_substring_regex(arrow_text(batch["text"]), _LINKS_AND_HANDLES, "")
            bare = pc.ascii_lower(pc.ascii_trim_whitespace(bare))
            is_a_text.append(pc.binary_length(bare).to_numpy() >= _BYTES_OF_A_TEXT)
            own = fingerprints(pd.Series(pd.NaT, batch.index), pd.Series(pd.array(bare, "str")))
            again = np.flatnonzero(once.add(own))
            again = again[~twice.add(own[again])]
            repeated.append(batch["text"].iloc[again].set_axis(own[again]))
            keys.append(own)
            progress(Progress("Reading posts", sum(map(len, keys))))
            yield batch

    facts = join_facts(noted())
    key, rows = np.concatenate(keys), np.flatnonzero(np.concatenate(is_a_text))
    first, sizes = _commonest(facts, rows, key[rows])
    set_aside = pd.DataFrame({"reason": [_SAME_TEXT], "posts": len(rows) - len(pd.unique(key[rows]))})
    return _Read(
        facts, set_aside, pd.concat(repeated).loc[key[first]].reset_index(drop=True).to_frame().join(sizes)
    )


def _tally(table: pd.DataFrame, of_post: Any) -> pd.DataFrame:
    return table.assign(posts=np.bincount(np.asarray(of_post, int) + 1, minlength=len(table) + 1)[1:])


def _repeated_points(facts: pd.DataFrame, places: Places) -> pd.DataFrame:
    points = facts[["lat", "lon"]].dropna()
    first, sizes = _commonest(facts, points.index.to_numpy(), points["lat"] + 1j * points["lon"])
    place = places.table["name"].reindex(places.of_post[first]).array
    return points.loc[first].assign(place=place).reset_index(drop=True).join(sizes)


def _commonest(facts: pd.DataFrame, rows: np.ndarray, keys: Any) -> tuple[np.ndarray, pd.DataFrame]:
    """For the keys that most of these posts share: the first post of each, and its `posts, authors`."""
    group = pd.factorize(keys)[0]
    posts = np.bincount(group)
    members = [rows[group == each] for each in largest(posts, _LISTED) if posts[each] > 1]
    # Each account by itself, also where they post the same texts.
    account = author_groups(facts["user"].cat.codes.to_numpy(np.int32))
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
        ("passed over", each.files[0], len(each.files), each.passed_over)
        for each in layouts[len(read) :][:_LISTED]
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
    if not audit.is_thorough:
        rows.append(("note", "words were not read", None, reworded(_MORE_LEFT_OUT, "command")))
    return pd.DataFrame(rows, columns=["section", "item", "count", "detail"]).astype({"count": "Int64"})

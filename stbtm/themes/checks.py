"""Checking a topic or a theme against the labels of a random sample.

The sample is uniform over all of a model's input posts, whatever the filter, the counting and the edits. So its
part in any selection is a uniform sample of that selection, and a label needs no record of how it was drawn.
"""

from dataclasses import replace
from numbers import Real
from zlib import crc32

import numpy as np
import pandas as pd

from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.coding import Check
from stbtm.model.fit import Fit
from stbtm.model.posts import Posts
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.settings import check_whole
from stbtm.roles import Role, with_roles
from stbtm.themes.correction import Estimate, Stratum, Tally, estimates, labels_for_width, share_of

Subject = int | str  # a topic's id, or a theme's name
_MEASURES = (
    *("precision", "precision_low", "precision_high", "recall", "recall_low", "recall_high"),
    *("share", "low", "high", "uncorrected"),
)


def random_sample(model: Selection, subject: Subject, n: int) -> np.ndarray:
    """The next rows to label. They stay the same until they are labelled, and none has taught the subject."""
    subject, n = _known(model, subject), check_whole("n", n, 1)
    done = [*_teaching(model, subject), *check_labels(model, subject)]
    first = _shuffled(model.fit)[: n + len(done)]
    return first[~np.isin(first, done)][:n].astype(np.int64)


def corrected_share(model: Selection, subject: Subject) -> Estimate:
    """Of its `population`, with its 95% interval. Without a label among those: the classifier's, and NaN."""
    return share_of(_tally(model, _known(model, subject)))


def checks(model: Selection) -> pd.DataFrame:
    """How often each checked topic or theme is right, and its share corrected for its errors.

    Figures are of the counted posts that pass the filter; for a theme, also of those without a topic.
    Intervals are at 95%.

    Returns
    -------
    A row for each topic or theme that has labels from `with_labels(..., check=True)`. `subject` is its id or name,
    `labelled` counts its labels, and `used` those of such posts. `precision` is the part of its posts that are
    about it, and `recall` the part of the posts about it that it has; each has a `_low` and a `_high`.
    `share, low, high` is the corrected share, and `uncorrected` the share of the posts that it has.

    Example
    -------
    >>> sample = model.to_label(0, n=50, check=True)
    >>> answers = dict(zip(sample["row"], sample["text"].str.contains("coffee")))
    >>> model.with_labels(0, answers, check=True).checks()
    """
    labels = model.labels | {theme.name: theme.name for theme in model.coding.themes}
    rows = []
    for subject, label in labels.items():
        if check_labels(model, subject):
            tally = _tally(model, subject)
            precision, recall, share = estimates(tally)
            counts = len(check_labels(model, subject)), tally.labelled
            rows.append((subject, label, *counts, *precision, *recall, *share, tally.uncorrected))
    kinds = {"subject": object, "label": "str", "labelled": int, "used": int} | dict.fromkeys(
        _MEASURES, float
    )
    table = pd.DataFrame(rows, columns=list(kinds), dtype=object).astype(kinds)
    return with_roles(table, subject=Role.TEXT)


def labels_needed(model: Selection, subject: Subject, width: float) -> int:
    """About how many more posts to label, for an interval of the corrected share that is no wider than `width`.

    Parameters
    ----------
    subject
        A topic's id, or a theme's name.
    width
        From the interval's low end to its high end: 0.04 is two percentage points either way.

    Returns
    -------
    A forecast from the labels so far, so ask again as they grow. It is 0 once the interval is that narrow.

    Example
    -------
    >>> model.labels_needed(0, width=0.1)
    """
    subject = _known(model, subject)
    if not isinstance(width, Real) or not 0 < width < 1:
        raise InputError(
            f"The width is {width!r}. Give a share between 0 and 1, such as 0.05 for five points."
        )
    tally = _tally(model, subject)
    if not (used := labels_for_width(tally, float(width))):
        return 0
    # The sample also draws posts that this selection does not count.
    left = model.fit.corpus.posts - len(_teaching(model, subject) | check_labels(model, subject))
    return round(used * left / tally.unlabelled)


def population(model: Selection, subject: Subject) -> Posts:
    """The posts that its share is of. Those of a theme need no topic."""
    if not isinstance(subject, str):
        return model.counted
    posts = model.posts
    return posts if model.settings.counting == "all" else posts.where(~posts.of(model.fit.corpus.is_repeat))


def _known(model: Selection, subject: Subject) -> Subject:
    return model.coding.theme(subject).name if isinstance(subject, str) else model.check_topic(subject)


def _teaching(model: Selection, subject: Subject) -> dict[int, bool]:
    return dict(model.coding.theme(subject).labels) if isinstance(subject, str) else {}


def check_labels(model: Selection, subject: Subject) -> dict[int, bool]:
    """By row, in the order given. A topic that was merged or split since is another subject, until that is undone."""
    key = subject, _shape(model, subject)
    return {
        check.row: check.is_member for check in model.coding.checks if (check.subject, check.shape) == key
    }


def with_check_labels(model: AnyModel, subject: Subject, labels: dict[int, bool]) -> AnyModel:
    """In the place of all its `check_labels`."""
    shape = _shape(model, subject)
    others = (check for check in model.coding.checks if (check.subject, check.shape) != (subject, shape))
    checks = (*others, *(Check(subject, row, label, shape) for row, label in labels.items()))
    return replace(model, coding=replace(model.coding, checks=checks))


def _shape(model: Selection, subject: Subject) -> str:
    """The merges and splits that made a topic, the last first."""
    parts, steps = {subject}, []
    for step in reversed(model.edits.every_step):
        if step.action in ("merge", "split") and parts.intersection(step.topics):
            parts.update(step.topics if step.action == "merge" else step.topics[:1])
            steps.append(f"{step.action} {sorted(step.topics)}")
    return "; ".join(steps)


@cached
def _shuffled(fit: Fit) -> np.ndarray:
    """One order for all subjects, so that a coder reads each post once. No other draw has its seed."""
    random = np.random.default_rng([crc32(b"checks"), fit.corpus.posts])
    return random.permutation(fit.corpus.posts).astype(np.int32)


def _tally(model: Selection, subject: Subject) -> Tally:
    posts = population(model, subject)
    if isinstance(subject, str):
        is_member = model.coding.theme(subject).members(model.fit)
    else:
        is_member = posts.spread(posts.topic == subject)
    is_open = posts.spread()

    def counted(labels: dict[int, bool]) -> tuple[np.ndarray, np.ndarray]:
        rows, says_yes = np.fromiter(labels, np.int64), np.fromiter(labels.values(), bool)
        return rows[is_open[rows]], says_yes[is_open[rows]]

    taught, taught_yes = counted(_teaching(model, subject))
    is_open[taught] = False
    rows, says_yes = counted(check_labels(model, subject))
    members, others = (
        Stratum(int(np.count_nonzero(within)), int(within[rows].sum()), int(says_yes[within[rows]].sum()))
        for within in (is_open & is_member, is_open & ~is_member)
    )
    return Tally(members, others, len(taught), int(taught_yes.sum()))

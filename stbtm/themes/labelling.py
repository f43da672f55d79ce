"""Labels by hand: those that teach a theme, and apart from them, those that check a theme or a topic."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stbtm.errors import InputError
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.settings import check_whole
from stbtm.roles import Role, with_roles
from stbtm.themes.checks import check_labels, population, random_sample, with_check_labels
from stbtm.themes.classifier import next_to_label
from stbtm.themes.sheets import as_label, read_sheet
from stbtm.themes.theme import theme_of, themes_of


def to_label(model: Selection, subject: int | str, n: int = 10, check: bool = False) -> pd.DataFrame:
    """The next posts to label, of those that have no label for this subject.

    Parameters
    ----------
    subject
        A theme's name, or with `check=True` also a topic's id.
    n
        The most posts to give.
    check
        False gives the posts that teach the theme most, of those that pass the filter. True gives a random sample
        of all posts, whatever the filter.

    Returns
    -------
    `row, text`. `row` is the post's position in the input.

    Example
    -------
    >>> model.to_label(0, n=5, check=True)
    """
    subject, n = _checked_subject(model, subject, check), check_whole("n", n, 1)
    if check:
        rows = random_sample(model, subject, n)
    else:
        among, done = (
            population(model, subject).rows,
            [*_labels(model, subject, False), *_labels(model, subject, True)],
        )
        rows = next_to_label(model.fit, theme_of(model, str(subject)), among[~np.isin(among, done)], n)
    rows = np.asarray(rows, np.int64)
    return pd.DataFrame({"row": rows, "text": model.fit.store.take(rows, ["text"])["text"].array})


def with_labels(model: AnyModel, subject: int | str, labels: Any, check: bool = False) -> AnyModel:
    """Say which posts are about a theme or a topic. A post that is labelled again takes the new label.

    Parameters
    ----------
    subject
        A theme's name, or with `check=True` also a topic's id.
    labels
        `{row: True or False}`. Or a DataFrame or a file with the columns `row, text, label`, in which a label is
        yes, no, 1, 0, true, false or blank. Its columns `subject` and `check`, if it has them, are heeded.
    check
        False teaches the theme. True checks it, and is for the random posts of `to_label(check=True)`.

    Returns
    -------
    A new model. No post both teaches and checks one theme.

    Example
    -------
    >>> surf = model.with_theme("Surf", "waves at the beach")
    >>> posts = surf.to_label("Surf")
    >>> surf.with_labels("Surf", posts.assign(label=posts["text"].str.contains("waves")))
    """
    subject = _checked_subject(model, subject, check=True)
    if isinstance(labels, Mapping | pd.Series):
        last = model.fit.corpus.posts - 1
        given = {
            check: {check_whole("A row", row, 0, last): as_label(label, row) for row, label in labels.items()}
        }
    else:
        given = read_sheet(model, subject, labels, check)
    for checks, new in given.items():
        _checked_subject(model, subject, checks)
        if both := new.keys() & _labels(model, subject, not checks).keys():
            has, cannot = ("teaches", "check") if checks else ("checks", "teach")
            raise InputError(
                f"The post in row {min(both)} {has} {subject!r}, so it cannot also {cannot} it. Leave it out."
            )
        kept = {row: label for row, label in _labels(model, subject, checks).items() if row not in new}
        model = _with_only(model, subject, kept | new, checks)
    return model


def without_last_label(model: AnyModel, subject: int | str, check: bool = False) -> AnyModel:
    """Take back the last label, also after saving and reopening.

    Parameters
    ----------
    subject, check
        As in `with_labels`.

    Returns
    -------
    A new model.

    Example
    -------
    >>> row = model.to_label(0, n=1, check=True)["row"][0]
    >>> model.with_labels(0, {row: True}, check=True).without_last_label(0, check=True)
    """
    subject = _checked_subject(model, subject, check)
    labels = _labels(model, subject, check)
    if not labels:
        raise InputError("There is no label to take back.")
    labels.popitem()
    return _with_only(model, subject, labels, check)


def coded_posts(model: Selection, subject: int | str | None = None) -> pd.DataFrame:
    """The posts that you have labelled, whatever the filter.

    Parameters
    ----------
    subject
        A theme's name or a topic's id. By default, all.

    Returns
    -------
    `subject, row, id, text, label, check`: the labels that teach, then those that check, in the order given.

    Example
    -------
    >>> row = model.to_label(0, n=1, check=True)["row"][0]
    >>> model.with_labels(0, {row: True}, check=True).coded_posts()
    """
    labels: list[tuple[int | str, int, bool, bool]] = [
        (theme.name, *each, False) for theme in themes_of(model) for each in theme.labels
    ]
    labels += [(*check[:3], True) for check in model.coding.checks]
    if subject is not None:
        subject = _checked_subject(model, subject, check=True)
        labels = [each for each in labels if each[0] == subject]
    table = pd.DataFrame(labels, columns=["subject", "row", "label", "check"])
    return _as_sheet(model, table.astype({"label": bool}))


def blank_sheet(model: Selection, subject: int | str, n: int, check: bool) -> pd.DataFrame:
    """The posts of `to_label`, with the columns of `coded_posts`."""
    return _as_sheet(model, to_label(model, subject, n, check).assign(subject=subject, label="", check=check))


def _as_sheet(model: Selection, labels: pd.DataFrame) -> pd.DataFrame:
    """Adds each post's id and text to `subject, row, label, check`."""
    labels = labels.astype({"subject": "str", "row": np.int64, "check": bool})
    posts = model.fit.store.take(labels["row"].to_numpy(), ["id", "text"])
    sheet = labels.assign(id=posts["id"].array, text=posts["text"].array)
    return with_roles(
        sheet[["subject", "row", "id", "text", "label", "check"]], subject=Role.TEXT, label=Role.PLAIN
    )


def _checked_subject(model: Selection, subject: int | str, check: bool) -> int | str:
    model.fit.require_posts()
    if isinstance(subject, str):
        return model.coding.theme(subject).name
    topic = model.check_topic(subject)
    if not check:
        raise InputError("A topic can be checked, but not taught. Label it as a check, or make a theme.")
    return topic


def _labels(model: Selection, subject: int | str, check: bool) -> dict[int, bool]:
    if check:
        return check_labels(model, subject)
    return dict(model.coding.theme(subject).labels) if isinstance(subject, str) else {}


def _with_only(model: AnyModel, subject: int | str, labels: dict[int, bool], check: bool) -> AnyModel:
    if check:
        return with_check_labels(model, subject, labels)
    theme = replace(theme_of(model, str(subject)), labels=tuple(labels.items()))
    return replace(model, coding=model.coding.with_theme(theme))

"""Themes and labels on their way into a new fit of some of a model's posts."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from stbtm.model.coding import Coding
from stbtm.model.fit import Fit
from stbtm.model.selection import Selection
from stbtm.themes.classifier import embed
from stbtm.themes.theme import Example, Theme, themes_of


def carry_coding(model: Selection, new: Fit) -> Coding:
    """For the `new` fit of `model.posts`, whose rows are numbered anew.

    A random sample's part in the selection is a random sample of that, so a theme's checks there stay. Checks of
    topics do not, as the topics are new.
    """
    new_row = model.posts.spread(np.arange(len(model.posts)), -1)

    def carried(theme: Theme) -> Theme:
        outside = {row: label for row, label in theme.labels if new_row[row] < 0}
        rows = np.fromiter(outside, np.int64)
        texts = model.fit.store.take(rows, ["text"])["text"].fillna("")
        untaught = replace(theme, labels=(), examples=()).probability(model.fit)[rows]
        start = logit(untaught.astype(float).clip(1e-6, 1 - 1e-6)).round(2).tolist()
        if not theme.is_understood(new):
            encoder, embedding = embed(new, theme.description)
            theme = replace(theme, encoder=encoder, embedding=embedding)
        return replace(
            theme,
            labels=tuple((int(new_row[row]), label) for row, label in theme.labels if new_row[row] >= 0),
            examples=(*theme.examples, *map(Example, texts, outside.values(), start)),
        )

    checks = (
        check._replace(row=int(new_row[check.row]))
        for check in model.coding.checks
        if isinstance(check.subject, str) and new_row[check.row] >= 0
    )
    return Coding(tuple(map(carried, themes_of(model))), tuple(checks))

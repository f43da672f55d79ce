"""A theme: a description or a search, and the labels that have taught it."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from stbtm.errors import InputError
from stbtm.model.fit import Fit
from stbtm.model.selection import AnyModel, Selection
from stbtm.themes.classifier import embed, theme_probability
from stbtm.topics.editing import LONGEST_LABEL


class Example(NamedTuple):
    """A labelled post that a refit left outside. It goes on teaching."""

    text: str
    label: bool
    start: float  # its log odds before any label, as a label teaches by how much it surprises


@dataclass(frozen=True)
class Theme:
    name: str
    description: str | None = None
    search: str | None = None
    labels: tuple[tuple[int, bool], ...] = ()  # rows of the input, in the order given
    # What that encoder said of the description, so that the theme has the same posts where the encoder is absent.
    encoder: str | None = None
    embedding: tuple[int, ...] = ()
    examples: tuple[Example, ...] = ()

    @classmethod
    def read(cls, saved: dict[str, Any]) -> "Theme":
        labels = tuple((int(row), bool(label)) for row, label in saved["labels"])
        examples = tuple(
            Example(str(text), bool(yes), float(start)) for text, yes, start in saved["examples"]
        )
        embedding = tuple(map(int, saved["embedding"]))
        return replace(cls(**saved), labels=labels, embedding=embedding, examples=examples)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def is_understood(self, fit: Fit) -> bool:
        """Whether the description counts by its meaning in that fit, and not by its words alone."""
        vectors = fit.vectors
        return bool(
            vectors and vectors.encoder == self.encoder and len(vectors.centre) == len(self.embedding)
        )

    def probability(self, fit: Fit) -> np.ndarray:
        """For each input post."""
        return theme_probability(fit, self)

    def members(self, fit: Fit) -> np.ndarray:
        return self.probability(fit) >= 0.5


def new_theme(fit: Fit, name: str, description: str | None = None, search: str | None = None) -> Theme:
    return Theme(name, description, search, (), *embed(fit, description))


def theme_of(model: Selection, name: str) -> Theme:
    return cast(Theme, model.coding.theme(name))


def themes_of(model: Selection) -> tuple[Theme, ...]:
    return cast(tuple[Theme, ...], model.coding.themes)


def with_theme(
    model: AnyModel, name: str, description: str | None = None, search: str | None = None
) -> AnyModel:
    """Add a theme: a subject of your own, whose name then works wherever a topic's id does.

    Parameters
    ----------
    name
        Up to 200 characters, and not a number. A theme that has this name already keeps its labels.
    description, search
        A few words on what its posts are about, a search that finds some of them, or both.
        Without either, the name is the description.

    Returns
    -------
    A new model. Themes may overlap, and their posts need not have a topic.

    Example
    -------
    >>> model.with_theme("Surf", "waves at the beach").themes()
    """
    model.fit.require_posts()
    name, description, search = (" ".join(str(text or "").split()) for text in (name, description, search))
    if not name or name.lstrip("-").isdecimal():
        raise InputError("A theme needs a name, and one that is not a number, as topics go by those.")
    if len(name) > LONGEST_LABEL:
        raise InputError(f"The name has {len(name):,} characters. Keep it within {LONGEST_LABEL}.")
    earlier = next((theme for theme in themes_of(model) if theme.name == name), Theme(name))
    theme = new_theme(model.fit, name, description or (None if search else name), search or None)
    theme = replace(theme, labels=earlier.labels, examples=earlier.examples)
    theme.probability(model.fit)  # a search that cannot be read is refused now, and not by the first table
    return replace(model, coding=model.coding.with_theme(theme))


def without_theme(model: AnyModel, name: str) -> AnyModel:
    """Remove a theme, with its labels.

    Parameters
    ----------
    name
        A theme's name.

    Returns
    -------
    A new model.

    Example
    -------
    >>> model.with_theme("Surf", "waves at the beach").without_theme("Surf")
    """
    return replace(model, coding=model.coding.without_theme(name)).filtered()  # a filter may name it

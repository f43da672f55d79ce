"""The researcher's own work: themes, the labels that check a theme or a topic, and pinned figures."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from stbtm.errors import InputError
from stbtm.model.fit import Fit
from stbtm.model.pins import Pin


class Theme(Protocol):
    """What a selection needs of a theme. `stbtm.themes` has the class."""

    @property
    def name(self) -> str: ...

    @property
    def labels(self) -> tuple[tuple[int, bool], ...]: ...

    def members(self, fit: Fit) -> np.ndarray:
        """For each input post."""

    def as_json(self) -> dict[str, Any]: ...


class Check(NamedTuple):
    """A label of a randomly drawn post. It teaches nothing."""

    subject: int | str  # a topic's id, or a theme's name
    row: int
    is_member: bool
    shape: str = ""  # the merges and splits that had made the topic what it was, when the label was given


@dataclass(frozen=True)
class Coding:
    themes: tuple[Theme, ...] = ()
    checks: tuple[Check, ...] = ()  # in the order given
    pins: tuple[Pin, ...] = field(default=(), repr=False)  # no part of a digest, as they change no result

    @classmethod
    def read(cls, saved: dict[str, Any], read_theme: Callable[[dict[str, Any]], Theme]) -> "Coding":
        checks = (
            Check(subject, int(row), bool(label), str(shape))
            for subject, row, label, shape in saved.get("checks", ())
        )
        themes, pins = map(read_theme, saved.get("themes", ())), map(Pin.read, saved.get("pins", ()))
        return cls(tuple(themes), tuple(checks), tuple(pins))

    def as_json(self) -> dict[str, Any]:
        return {
            "themes": [theme.as_json() for theme in self.themes],
            "checks": self.checks,
            "pins": [pin.as_json() for pin in self.pins],
        }

    def theme(self, name: str) -> Theme:
        for theme in self.themes:
            if theme.name == name:
                return theme
        known = ", ".join(repr(theme.name) for theme in self.themes) or "none"
        raise InputError(f"The model has no theme {name!r}. Its themes are: {known}.")

    def with_theme(self, theme: Theme) -> "Coding":
        """In the place of the one of that name, if there is one."""
        themes = {each.name: each for each in self.themes} | {theme.name: theme}
        return replace(self, themes=tuple(themes.values()))

    def without_theme(self, name: str) -> "Coding":
        gone = self.theme(name)
        checks = tuple(check for check in self.checks if check.subject != name)
        return replace(self, themes=tuple(theme for theme in self.themes if theme is not gone), checks=checks)

    def rows(self) -> list[int]:
        """Of every labelled post."""
        taught = [row for theme in self.themes for row, _ in theme.labels]
        return taught + [check.row for check in self.checks]

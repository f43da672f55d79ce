"""A theme: a description or a search, and the labels that have taught it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from stbtm.model.fit import Fit
from stbtm.themes.classifier import theme_probability


@dataclass(frozen=True)
class Theme:
    name: str
    description: str | None = None
    search: str | None = None
    labels: tuple[tuple[int, bool], ...] = ()  # rows of the input, in the order given

    @classmethod
    def read(cls, saved: dict[str, Any]) -> "Theme":
        labels = tuple((int(row), bool(label)) for row, label in saved["labels"])
        return cls(**saved | {"labels": labels})

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def probability(self, fit: Fit) -> np.ndarray:
        """For each input post."""
        return theme_probability(fit, self.description, self.search, self.labels)

    def members(self, fit: Fit) -> np.ndarray:
        return self.probability(fit) >= 0.5

"""All that a page, a figure or the report may know of a model: answers that have passed the privacy policy."""

import inspect
import pickle
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import pandas as pd

from stbtm.model.selection import Selection
from stbtm.model.summary import summarize
from stbtm.privacy.policy import Policy
from stbtm.themes.as_topic import as_topic

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Sealed(Generic[Answer]):
    """An answer that has not passed the policy yet. `Answers.opened` reads it."""

    _answer: Answer
    _asked: dict[str, Any]


class Answers:
    theme: str | None = None  # set by `as_topic`
    dark = False  # whether figures are drawn on a dark page

    def __init__(self, model: Selection, policy: Policy) -> None:
        self._model, self._policy = model, policy
        self.digest, self.topic_ids, self.filters = (
            model.digest,
            model.topic_ids,
            policy.redact(model.filters),
        )
        self.has_authors, self.has_times, self.is_shared = model.has_authors, model.has_times, model.is_shared
        self.has_places, self.has_coordinates = model.has_places, model.has_coordinates
        self.behaviors = policy.redact({"behaviors": model.fit.corpus.behaviors})["behaviors"]

    def ask(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        """`analysis(model, *args, **kwargs)`, computed once. Arguments are plain values, as a page shows them."""
        policy = self._policy
        door = policy.presenting, policy.door, policy.offensive
        key = analysis, self.digest, door, pickle.dumps((args, kwargs))
        answer: Any = self._model.cache.get(key, lambda: self._compute(analysis, *args, **kwargs))
        return answer.copy(deep=False) if isinstance(answer, pd.DataFrame) else answer  # type: ignore[return-value]

    def opened(self, sealed: Sealed[Answer]) -> Answer:
        return self._policy.redact(sealed._answer, sealed._asked)

    def as_topic(self, theme: str) -> Self:
        """The model whose topics are that theme and the rest, for the views of a topic."""
        shown = type(self)(as_topic(self._model, theme), self._policy)
        shown.theme, shown.dark, shown.info = theme, self.dark, self.info
        return shown

    def on_paper(self) -> Self:
        light = copy(self)
        light.dark = False
        return light

    def _compute(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        return self.opened(self._sealed(analysis, *args, **kwargs))

    def _sealed(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Sealed[Answer]:
        call = inspect.signature(analysis).bind(self._model, *args, **kwargs)
        call.arguments.update(self._policy.meant(call.arguments))
        asked = {name: value for name, value in call.arguments.items() if value is not self._model}
        return Sealed(analysis(*call.args, **call.kwargs), asked)

    @cached_property
    def labels(self) -> dict[int, str]:
        table = self.ask(Selection.labelled)
        return dict(zip(table["topic"].tolist(), table["label"].tolist(), strict=True))

    @cached_property
    def themes(self) -> dict[str, str]:
        """By a theme's own name, which is only to ask with, the name to show."""
        names = [theme.name for theme in self._model.coding.themes]
        shown = self._policy.masker.distinct_texts(names) if self._policy.presenting and names else names
        return dict(zip(names, shown, strict=True))

    @cached_property
    def info(self) -> dict[str, Any]:
        """`Model.info`, without the model's name and origin."""
        return {
            name: value for name, value in summarize(self._model).items() if name not in ("name", "origin")
        }

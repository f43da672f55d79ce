"""All that a page may know of the open model. Its answers have passed the privacy policy."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.model.splits import with_steps
from stbtm.privacy.policy import Policy
from stbtm.progress import ProgressCallback
from stbtm.themes.as_topic import as_topic

Answer = TypeVar("Answer")
_POSTS_OF_A_WAIT = 2_000_000


@dataclass(frozen=True)
class Sealed(Generic[Answer]):
    """An answer that has not passed the policy yet. `OpenModel.opened` reads it."""

    _answer: Answer
    _asked: dict[str, Any]


class OpenModel:
    def __init__(self, model: Model, policy: Policy) -> None:
        self._model, self._policy = model, policy
        self.digest, self.filters, self.topic_ids = (
            model.digest,
            policy.redact(model.filters),
            model.topic_ids,
        )
        self.has_authors, self.has_times, self.is_shared = model.has_authors, model.has_times, model.is_shared
        self.has_places, self.has_coordinates = model.has_places, model.has_coordinates
        self.behaviors = policy.redact({"behaviors": model.fit.corpus.behaviors})["behaviors"]
        self.counts_digest = f"{model.fit.digest} {model.cache_key}"  # no label changes it

    def ask(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        """`analysis(model, *args, **kwargs)`, computed once. Arguments are plain values, as the page shows them."""
        model, posts = self._model, self._model.fit.corpus.posts

        def compute() -> Answer:
            is_slow = posts > _POSTS_OF_A_WAIT
            with st.spinner(f"Counting {posts:,} posts", show_time=True) if is_slow else nullcontext():
                return self.opened(self._sealed(analysis, *args, **kwargs))

        key = analysis, model.digest, self._policy.presenting, pickle.dumps((args, kwargs))
        answer: Any = model.cache.get(key, compute)
        return answer.copy(deep=False) if isinstance(answer, pd.DataFrame) else answer  # type: ignore[return-value]

    def work(
        self, analysis: Callable[..., Answer], **options: Any
    ) -> Callable[[ProgressCallback], Sealed[Answer]]:
        """As `ask`, for a background job. The analysis takes `progress`."""
        return lambda progress: self._sealed(analysis, progress=progress, **options)

    def opened(self, sealed: Sealed[Answer]) -> Answer:
        return self._policy.redact(sealed._answer, sealed._asked)

    def unedited(self) -> "OpenModel":
        """For a slow analysis of the posts alone, whose result then outlasts any edit of the topics."""
        if any(part.topics for each in self._model.filters for part in each.with_excluded()):
            return self  # the edits say which posts those topics have
        return OpenModel(with_steps(self._model, ()), self._policy)

    def as_topic(self, theme: str) -> "OpenModel":
        """The model whose topics are that theme and the rest, for the views of a topic."""
        shown = OpenModel(cast(Model, as_topic(self._model, theme)), self._policy)
        shown.info = self.info
        return shown

    def _sealed(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Sealed[Answer]:
        call = inspect.signature(analysis).bind(self._model, *args, **kwargs)
        call.arguments.update(self._policy.meant(call.arguments))
        asked = {name: value for name, value in call.arguments.items() if value is not self._model}
        return Sealed(analysis(*call.args, **call.kwargs), asked)

    @cached_property
    def labels(self) -> dict[int, str]:
        table = self.ask(Model.labelled)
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
        return {name: value for name, value in self._model.info.items() if name not in ("name", "origin")}

"""All that a page may know of the open model. Its answers have passed the privacy policy."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.privacy.policy import Policy
from stbtm.progress import ProgressCallback

Answer = TypeVar("Answer")
_POSTS_OF_A_WAIT = 2_000_000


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
        self.behaviors = model.fit.corpus.behaviors

    def ask(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        """`analysis(model, *args, **kwargs)`, computed once. Arguments are plain values, as the page shows them."""
        model, posts = self._model, self._model.fit.corpus.posts

        def compute() -> Answer:
            is_slow = posts > _POSTS_OF_A_WAIT
            with st.spinner(f"Counting {posts:,} posts", show_time=True) if is_slow else nullcontext():
                return self._answer(analysis, *args, **kwargs)

        key = analysis, model.digest, self._policy.presenting, pickle.dumps((args, kwargs))
        answer: Any = model.cache.get(key, compute)
        return answer.copy(deep=False) if isinstance(answer, pd.DataFrame) else answer  # type: ignore[return-value]

    def work(self, analysis: Callable[..., Answer], **options: Any) -> Callable[[ProgressCallback], Answer]:
        """As `ask`, for a background job. The analysis takes `progress`."""
        return lambda progress: self._answer(analysis, progress=progress, **options)

    def _answer(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        call = inspect.signature(analysis).bind(self._model, *args, **kwargs)
        call.arguments.update(self._policy.meant(call.arguments))
        return self._policy.redact(analysis(*call.args, **call.kwargs), call.arguments)

    @cached_property
    def labels(self) -> dict[int, str]:
        table = self.ask(Model.labelled)
        return dict(zip(table["topic"].tolist(), table["label"].tolist(), strict=True))

    @cached_property
    def info(self) -> dict[str, Any]:
        """`Model.info`, without the model's name."""
        return {name: value for name, value in self._model.info.items() if name != "name"}

"""The open model as a page sees it: its answers, some of which take a while."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import streamlit as st

from stbtm.model.selection import Selection
from stbtm.model.splits import with_steps
from stbtm.privacy.answers import Answer, Answers, Sealed
from stbtm.privacy.policy import Policy
from stbtm.progress import ProgressCallback

_POSTS_OF_A_WAIT = 2_000_000


class OpenModel(Answers):
    def __init__(self, model: Selection, policy: Policy) -> None:
        super().__init__(model, policy)
        self.dark = st.context.theme.type == "dark"
        self.counts_digest = f"{model.fit.digest} {model.cache_key}"  # no label changes it
        self._finished: dict[str, Any] = {}

    def ask(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        if self._finished and (call := _call(analysis, *args, **kwargs)) in self._finished:
            return self._finished[call]  # type: ignore[no-any-return]
        return super().ask(analysis, *args, **kwargs)

    def finish(self, sealed: Sealed[Answer], analysis: Callable[..., Answer], **options: Any) -> Answer:
        """Opens the result of `work`. `ask` then gives it too, so that a figure does not do the work again."""
        answer = self._finished[_call(analysis, **options)] = self.opened(sealed)
        return answer

    def work(
        self, analysis: Callable[..., Answer], **options: Any
    ) -> Callable[[ProgressCallback], Sealed[Answer]]:
        """As `ask`, for a background job. The analysis takes `progress`."""
        return lambda progress: self._sealed(analysis, progress=progress, **options)

    def unedited(self) -> "OpenModel":
        """For a slow analysis of the posts alone, whose result then outlasts any edit of the topics."""
        if any(part.topics for each in self._model.filters for part in each.with_excluded()):
            return self  # the edits say which posts those topics have
        plain = OpenModel(with_steps(self._model, ()), self._policy)
        plain._finished = self._finished
        return plain

    def _compute(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        posts = self._model.fit.corpus.posts
        is_slow = posts > _POSTS_OF_A_WAIT
        with st.spinner(f"Counting {posts:,} posts", show_time=True) if is_slow else nullcontext():
            return super()._compute(analysis, *args, **kwargs)


def _call(analysis: Callable[..., Any], *args: Any, **kwargs: Any) -> str:
    """The same however the arguments are passed."""
    call = inspect.signature(analysis).bind_partial(None, *args, **kwargs)
    call.apply_defaults()
    return f"{analysis!r} {call.arguments}"

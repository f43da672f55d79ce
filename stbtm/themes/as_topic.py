"""A theme's name in the place of a topic's id.

No feature knows of themes. Each is shown a model with two topics, the theme and the rest, under the same filter.
"""

import inspect
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from stbtm.corpus.repeats import Status
from stbtm.errors import InputError
from stbtm.model.cache import Cache, Result, cached
from stbtm.model.edits import Edit, Edits
from stbtm.model.filters import Filter
from stbtm.model.fit import Fit
from stbtm.model.posts import Posts, PostTopics
from stbtm.model.selection import Selection
from stbtm.model.word_scores import marked_down, score_by_post
from stbtm.roles import Role, with_roles
from stbtm.sampling.estimates import Estimates, without_meaning
from stbtm.themes.theme import Theme, theme_of

THEME, REST = 0, 1
_POSTS_READ = 30_000  # for the words, of the theme and of the rest
_STEPS = 5
_TOPIC_OPTION = "topic\n    A topic's id or a theme's name, for its rows alone. By default, every topic.\n"

Verb = Callable[..., pd.DataFrame]
Class = TypeVar("Class", bound=type)


def takes_themes(model_class: Class) -> Class:
    """Lets every verb that gives a table for a `topic` take a theme's name there."""
    for name, verb in list(vars(model_class).items()):
        gives_table = inspect.isfunction(verb) and inspect.signature(verb).return_annotation is pd.DataFrame
        if gives_table and "topic" in inspect.signature(verb).parameters:
            setattr(model_class, name, _or_theme(verb))
    return model_class


def with_topic_option(verb: Verb) -> Verb:
    """Gives the keyword `topic` to a verb that has rows for every topic."""

    @wraps(verb)
    def of_topic(model: Selection, *args: Any, topic: int | str | None = None, **kwargs: Any) -> pd.DataFrame:
        table = verb(model, *args, **kwargs)
        if topic is None:
            return table
        return table[table["topic"] == model.check_topic(topic)].reset_index(drop=True)

    own = inspect.signature(verb)
    option = inspect.signature(of_topic, follow_wrapped=False).parameters["topic"]
    of_topic.__signature__ = own.replace(parameters=[*own.parameters.values(), option])  # type: ignore[attr-defined]
    of_topic.__doc__ = (inspect.getdoc(verb) or "").replace("\nReturns\n", f"{_TOPIC_OPTION}\nReturns\n")
    return of_topic


def _or_theme(verb: Verb) -> Verb:
    signature = inspect.signature(verb)

    @wraps(verb)
    def of_topic_or_theme(model: Selection, *args: Any, **kwargs: Any) -> pd.DataFrame:
        call = signature.bind(model, *args, **kwargs)
        if not isinstance(name := call.arguments.get("topic"), str):
            return verb(model, *args, **kwargs)
        if call.arguments.get("estimate") in ("theta", "psi"):
            raise InputError(
                "A theme was not fitted, so the model has no θ or ψ for it. Use the default estimate."
            )
        call.arguments["topic"] = THEME
        return _named(verb(as_topic(model, name), *call.args[1:], **call.kwargs), name)

    return of_topic_or_theme


def _named(table: pd.DataFrame, name: str) -> pd.DataFrame:
    named = {column: pd.Series(name, table.index, "str") for column in ("topic", "label") if column in table}
    return with_roles(table.assign(**named), topic=Role.LABEL) if "topic" in named else table.assign(**named)


@dataclass(frozen=True, eq=False, repr=False)
class _ThemeAndRest(Selection):
    """A filter may name topics and themes of the model itself, so that model chooses the posts."""

    source: Selection = field(kw_only=True)

    @property
    def posts(self) -> Posts:
        fit = self.fit
        assigned = PostTopics(fit.post_topic, fit.post_probability, fit.has_topic, 2)
        return Posts(fit.corpus, fit.store, assigned, self._chosen.posts.rows if self.filters else None)

    def filtered(self, *filters: Filter) -> Self:
        return replace(self, filters=self._chosen.filtered(*filters).filters)

    @property
    def cache_key(self) -> Hashable:
        return _ThemeAndRest, self._chosen.cache_key

    @property
    def _chosen(self) -> Selection:
        return replace(self.source, filters=self.filters)


class _PartOfCache(Cache):
    """Its results count toward the limit of the whole."""

    def __init__(self, whole: Cache, name: Hashable) -> None:
        self._whole, self._name = whole, name

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return self._whole.get((self._name, key), compute)


def as_topic(model: Selection, name: str) -> Selection:
    """The model with the topics `THEME` and `REST`, for analyses to read."""
    theme, whole = theme_of(model, name), model.unfiltered()
    estimates, word_scores = _words(model.fit, theme)
    topic, probability = _assigned(model.fit, theme)
    fit = replace(
        model.fit,
        fit_id=f"{whole.digest} {name}",
        settings=replace(model.settings, topics=2, kind="stbtm"),
        estimates=estimates,
        word_scores=word_scores,
        post_topic=topic,
        post_probability=probability,
        cache=_PartOfCache(model.cache, theme),
        parts={},
    )
    names = Edit("rename", (THEME,), name), Edit("rename", (REST,), "Other posts")
    return _ThemeAndRest(fit, Edits(2, fixed=names), model.filters, source=model)


@cached
def _assigned(fit: Fit, theme: Theme) -> tuple[np.ndarray, np.ndarray]:
    is_member, probability = theme.members(fit), theme.probability(fit)
    topic = np.where(is_member, THEME, REST).astype(np.int16)
    return topic, np.where(is_member, probability, 1 - probability)


@cached
def _words(fit: Fit, theme: Theme) -> tuple[Estimates, np.ndarray]:
    """φ and the words' scores, as a topic of those posts would have them beside the fit's background."""
    corpus, fitted, is_member = fit.corpus, fit.estimates, theme.members(fit)
    groups = [
        np.flatnonzero((corpus.status == Status.FITTED.value) & side) for side in (is_member, ~is_member)
    ]
    samples = [rows[:: len(rows) // _POSTS_READ + 1] for rows in groups]
    sizes, read = np.array([*map(len, groups)]), [*map(len, samples)]
    rows, topic = np.concatenate(samples), np.repeat([THEME, REST], read)
    tokens = corpus.tokens.take(rows).below(corpus.vocabulary.size)
    cells = 2 * tokens.words.astype(np.int64) + topic.repeat(tokens.lengths)
    uses = np.bincount(cells, minlength=2 * corpus.vocabulary.size).reshape(-1, 2)

    background, topical = fitted.word_switch
    topical_share = np.ones(uses.shape)
    for _ in range(_STEPS):
        word_topic = uses * topical_share + fit.run.priors.word
        word_topic /= word_topic.sum(axis=0)
        topical_share = (
            topical * word_topic / (topical * word_topic + background * fitted.background[:, None])
        )

    not_fitted = {name: np.zeros((0, 2), np.float32) for name in fitted._fields if name.endswith("_topic")}
    own = {"word_topic": word_topic.astype(np.float32), "source_topic": sizes[None]}
    estimates = fitted._replace(**not_fitted | without_meaning(2) | own)
    scores = score_by_post(estimates, tokens, corpus.author_group[rows], topic)
    return estimates, marked_down(scores * (sizes / np.maximum(read, 1)).astype(np.float32))

"""The one place that knows which posts count: a fit, seen through its edits and its filters.

Analyses take a `Selection`, and count its `counted` posts. Whoever reads `fit.corpus` reads past the filter.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from numbers import Integral
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.errors import InputError, advice
from stbtm.model.cache import Cache, cached
from stbtm.model.coding import Coding
from stbtm.model.edits import Edits
from stbtm.model.filters import Filter, own_column
from stbtm.model.fit import Fit
from stbtm.model.inference import fold_topics
from stbtm.model.labels import CANDIDATES, automatic_labels
from stbtm.model.posts import Posts, PostTopics
from stbtm.model.settings import COUNTINGS, Settings, check_choice
from stbtm.reading.side_tables import read_authors
from stbtm.roles import Role, with_roles
from stbtm.sampling.estimates import Estimates

WORDS_SHOWN = 10
_COMMON_WORDS = 2000
_SEE_TOPICS = advice(
    "topics() lists their ids.", command="stbtm topics lists their ids.", page="Choose another."
)


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    fit: Fit
    edits: Edits
    filters: tuple[Filter, ...] = ()
    coding: Coding = Coding()  # noqa: RUF009 (it is frozen)

    @classmethod
    def of(cls, fit: Fit) -> Self:
        """All its posts, under its topics as fitted."""
        return cls(fit, Edits(fit.settings.topics))

    def where(self, **parts: Any) -> Self:
        """The model with only some posts counted. Topics keep their words, and `save` still writes every post.

        Parameters
        ----------
        start, end
            Dates or times on the model's clock. `end` includes the whole of its day, month or year.
        places, behaviors
            One or several. A place is a city, a state, a country, or one of the model's own by name or id.
        columns
            `{name: values}`, for columns of the file or of the table of authors.
        automated
            False leaves out the accounts that `authors()` marks as automated, and True keeps only those.
        search
            Words that must all occur, with `OR`, `-word`, `"a phrase"` and `*` at either end of a word.
        topics, users
            One or several topics' ids, or authors' handles.
        theme
            A theme's name.
        exclude
            `{part: value}`, of these same parts. A post is left out if it meets any one of them. `start` and
            `end` together are one part.

        Returns
        -------
        A model of the posts that meet every part given.

        Example
        -------
        >>> model.where(behaviors="reply", start="2025-01-10").topics()
        >>> model.where(search="coffee OR tea*", exclude={"behaviors": "retweet"}).topics()
        """
        return self.filtered(Filter.of(parts))

    def filtered(self, *filters: Filter) -> Self:
        selection = replace(self, filters=(*self.filters, *(each for each in filters if each != Filter())))
        if selection.filters:
            _posts(selection)  # a value that the data lacks is refused now, and not by the first table
        return selection

    def unfiltered(self) -> Self:
        return replace(self, filters=())

    def at_any_time(self) -> Self:
        """Without the filters' dates."""
        return self.unfiltered().filtered(*(each._replace(start=None, end=None) for each in self.filters))

    def counting(self, posts: str) -> Self:
        """The model with its repeats counted, or not. Topics keep their words, and posts their topics.

        Parameters
        ----------
        posts
            "fitted", as a new model counts: a template or a copied text counts only as often as it was fitted,
            and retweets count in full. Or "all": every post with a topic counts.

        Returns
        -------
        A new model. `save`, `shareable` and `refit` keep its counting, and `info["counting"]` tells it.

        Example
        -------
        >>> model.counting("all").topics()
        """
        check_choice("counting", posts, COUNTINGS)
        if posts == self.settings.counting:
            return self
        return replace(self, fit=replace(self.fit, settings=replace(self.settings, counting=posts)))

    def with_authors(self, authors: Any) -> Self:
        """The model with a table of authors, whose columns serve to filter and compare.

        Parameters
        ----------
        authors
            A DataFrame or a file, with a column of handles and any others.

        Returns
        -------
        A new model. The table is saved with it.

        Example
        -------
        >>> teams = model.authors()[["user"]].assign(team="blue")
        >>> model.with_authors(teams).where(columns={"team": "blue"})
        """
        table = read_authors(authors).reindex(self.fit.corpus.author_names).reset_index(drop=True)
        if table.isna().all(axis=None):
            raise InputError(
                "The table says nothing of any author of the posts. Name authors as the posts do."
            )
        taken = set(self.fit.store.columns)
        table = table.rename(columns=lambda name: f"{name} (author)" if name in taken else name)
        return replace(self, fit=replace(self.fit, author_table=table))

    # The posts.

    @property
    def posts(self) -> Posts:
        """Those that pass the filters, with a topic or without."""
        return _posts(self)

    @property
    def counted(self) -> Posts:
        """Those of `posts` that shares are made of. Each has a topic that is not hidden; see also `counting`."""
        return _counted(self)

    @property
    def topic_posts(self) -> np.ndarray:
        """How many posts are counted, by topic id."""
        return _topic_posts(self)

    def span(self) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
        """The first and the last moment that the filters allow."""
        spans = [each.span(self.fit.corpus.periods.timezone) for each in self.filters]
        starts, ends = ([span[side] for span in spans if span[side]] for side in (0, 1))
        return max(starts, default=None), min(ends, default=None)  # type: ignore[type-var]

    def column_values(self, name: str) -> pd.DataFrame:
        """`value, posts` for a column of the user's own, the commonest first."""
        column = own_column(self.fit, name)
        codes = self.posts.of(column.codes).astype(np.int64)
        posts = np.bincount(codes + 1, minlength=len(column.categories) + 1)[1:]
        table = pd.DataFrame({"value": column.categories, "posts": posts})[posts > 0]
        table = table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)
        return with_roles(table, value=Role.UNKNOWN)

    # The topics, as edited. No filter changes them.

    @property
    def topic_ids(self) -> np.ndarray:
        return self.edits.shown

    @property
    def estimates(self) -> Estimates:
        return _merged(self.unfiltered())[0] if self.edits.has_merges else self.fit.estimates

    @property
    def word_scores(self) -> np.ndarray:
        return _merged(self.unfiltered())[1] if self.edits.has_merges else self.fit.word_scores

    @property
    def shown_words(self) -> dict[int, list[str]]:
        return leading_words(self.unfiltered(), WORDS_SHOWN)

    @cached_property
    def labels(self) -> dict[int, str]:
        labels: dict[int, str] = {}
        for topic, automatic in _automatic_labels(self.unfiltered()).items():
            label = self.edits.names.get(topic) or automatic or "no posts"
            labels[topic] = f"{label} ({topic})" if label in labels.values() else label
        return labels

    def labelled(self, topics: np.ndarray | None = None) -> pd.DataFrame:
        """The columns `topic, label`, with which most tables start. By default, of every topic."""
        table = pd.DataFrame({"topic": np.asarray(self.topic_ids if topics is None else topics, np.int64)})
        return table.assign(label=table["topic"].map(self.labels).astype("str"))

    def check_topic(self, topic: Any) -> int:
        if not isinstance(topic, Integral) or topic not in self.topic_ids:
            raise InputError(f"The model has no topic {topic!r}. {_SEE_TOPICS}")
        return int(topic)

    # What the data has.

    @property
    def settings(self) -> Settings:
        return self.fit.settings

    @property
    def has_authors(self) -> bool:
        return len(self.fit.corpus.author_names) > 0

    @property
    def has_places(self) -> bool:
        return len(self.fit.corpus.places.table) > 0

    @property
    def has_coordinates(self) -> bool:
        return bool(self.fit.corpus.places.table["lat"].notna().any())

    @property
    def has_times(self) -> bool:
        return len(self.fit.corpus.periods.starts) > 0

    @property
    def is_shared(self) -> bool:
        return self.fit.is_shared

    # For the cache.

    @cached_property
    def digest(self) -> str:
        """It differs whenever any result would."""
        state = f"{self.fit.digest} {self.edits} {self.filters} {self.settings.counting} {self.coding}"
        return blake2b(state.encode(), digest_size=16).hexdigest()

    @property
    def cache(self) -> Cache:
        return self.fit.cache

    @property
    def cache_key(self) -> Hashable:
        """It differs whenever a count would. A filter by column may read the table of authors."""
        filters = [part for each in self.filters for part in each.with_excluded()]
        themes = {each.theme for each in filters}
        return (
            self.edits.regroupings,
            self.filters,
            self.settings.counting,
            any(each.columns for each in filters) and self.fit.digest,
            frozenset(theme for theme in self.coding.themes if theme.name in themes),
        )


AnyModel = TypeVar("AnyModel", bound=Selection)


@cached
def _post_topics(model: Selection) -> PostTopics:
    fit, into = model.fit, model.edits.into
    topic, probability, has_topic = fit.post_topic, fit.post_probability, fit.has_topic
    if model.edits.has_merges:
        rows = np.flatnonzero((np.bincount(into)[into] > 1)[topic] & has_topic)
        topic, probability = into.astype(np.int16)[topic], probability.copy()
        if not fit.is_shared:
            own = fit.vectors.own.take(rows) if fit.vectors else None
            probability[rows] = fit.inference.best_topics(
                fit.corpus.observations.take(rows), own, into
            ).probability
    if model.edits.hidden:
        has_topic &= ~np.isin(topic, model.edits.hidden)
    return PostTopics(topic, probability, has_topic, len(into))


@cached
def _posts(model: Selection) -> Posts:
    fit = model.fit
    if not model.filters:
        return Posts(fit.corpus, fit.store, _post_topics(model))
    return _posts(model.unfiltered()).where(
        np.logical_and.reduce([each.passes(model) for each in model.filters])
    )


@cached
def _counted(model: Selection) -> Posts:
    posts = model.posts
    if model.settings.counting == "all":
        return posts.where(posts.has_topic)
    return posts.where(posts.has_topic & ~posts.of(model.fit.corpus.is_repeat))


@cached
def _topic_posts(model: Selection) -> np.ndarray:
    return model.counted.count_by_topic()[0]


@cached
def _merged(model: Selection) -> tuple[Estimates, np.ndarray]:
    return model.edits.merged(model.fit.estimates), fold_topics(model.fit.word_scores, model.edits.into)


@cached
def _automatic_labels(model: Selection) -> dict[int, str]:
    return automatic_labels(model.fit, model.edits.into, leading_words(model, CANDIDATES))


@cached
def leading_words(model: Selection, n: int) -> dict[int, list[str]]:
    # The commonest words come first, and set a bar that few of the others pass.
    scores, words = model.word_scores, model.fit.corpus.vocabulary.words
    bar = np.sort(scores[:_COMMON_WORDS], axis=0)[-min(n, len(scores))]
    word, of_topic = np.divmod(np.flatnonzero(scores >= np.maximum(bar, 1e-30)), scores.shape[1])
    shown = {}
    for topic in model.topic_ids.tolist():
        passed = word[of_topic == topic]
        shown[topic] = words[passed[largest(scores[passed, topic], n)]].tolist()
    return shown

"""Where a post was likely written."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.corpus.corpus import as_handle, utc_times
from stbtm.corpus.observations import Observations
from stbtm.corpus.own_places import is_check_in
from stbtm.corpus.periods import moment
from stbtm.corpus.regions import LEVELS, full_names, names_of, world_regions
from stbtm.corpus.tokens import marks
from stbtm.errors import InputError, advice
from stbtm.locate.gazetteer import Mention
from stbtm.locate.locator import chunks, locator_of, make_queries
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.regions import place_regions
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.progress import Progress, ProgressCallback
from stbtm.reading import BEHAVIORS
from stbtm.reading.every_row import Rows, posts_by_row
from stbtm.roles import Role, with_roles
from stbtm.sampling.estimates import Estimates

METHODS = ("best", "paper")
ANSWER_LEVELS = ("place", *LEVELS)  # the narrowest first
# A text supports an answer that is more likely than not, and a region only if it also doubles its odds:
# "the United States, 99%" says nothing where all posts are from there.
_LIKELY, _RAISED_ODDS = 0.5, 2
_TELLING_NATS = 0.2
_ROWS_AT_ONCE = 100_000
_MOST_WITHIN = 500
_CLOCK = re.compile(r":|\dT\d|\S{8} \d")
_USE_BEST = advice('Use method="best".', command="Use --method best.", page="Go back to the usual method.")
_USE_PLACES = advice(
    'Use level="place".', command="Use --level place.", page="Ask for the model's own places instead."
)


class Answers(NamedTuple):
    """For some of the posts asked about."""

    rows: np.ndarray
    log_chances: np.ndarray  # posts by places
    informative: np.ndarray
    outside: list[str | None]  # a place outside the model's area that the text names


class _Division(NamedTuple):
    """The model's places, grouped at one level."""

    level: str
    table: pd.DataFrame  # place, name, lat, lon
    members: sparse.csr_array | None  # places by rows of the table; None for the places themselves

    def chances(self, of_places: np.ndarray) -> np.ndarray:
        return of_places if self.members is None else np.minimum(of_places @ self.members, 1)


def locate(
    model: Selection, posts: pd.DataFrame, top: int = 10, method: str = "best", level: str = "place"
) -> pd.DataFrame:
    """`top` rows a post, or one for each place or region if there are fewer, in rank order."""
    top = check_whole("top", top, 1)
    check_choice("level", level, (*ANSWER_LEVELS, "auto"))
    return _ranked(model, posts, answer(model, posts, method), top, method, level)


def _ranked(
    model: Selection, posts: pd.DataFrame, parts: Iterable[Answers], top: int, method: str, level: str
) -> pd.DataFrame:
    locator_of(model.fit)
    divisions = _divisions(model.fit, ANSWER_LEVELS if level == "auto" else (level,))
    if not divisions:
        raise InputError(f"The {level} of none of this model's places is known. {_USE_PLACES}")
    top = min(top, max(len(each.table) for each in divisions))
    starts = np.cumsum([0, *(len(each.table) for each in divisions)])
    best, chances = np.full((len(posts), top), -1), np.zeros((len(posts), top))
    informative, outside = np.zeros(len(posts), bool), np.full(len(posts), None)
    usual = [each.chances(_without_a_text(model, method))[0] for each in divisions] if level == "auto" else []
    for answers in parts:
        of_places = np.exp(answers.log_chances, dtype=float)
        by_level = [each.chances(of_places) for each in divisions]
        chosen = _supported_level(by_level, usual) if usual else np.zeros(len(of_places), int)
        for number in np.unique(chosen):
            rows, own = answers.rows[chosen == number], by_level[number][chosen == number]
            leading = _leading(own, min(top, own.shape[1]))
            best[rows, : leading.shape[1]] = starts[number] + leading
            chances[rows, : leading.shape[1]] = np.take_along_axis(own, leading, 1)
        informative[answers.rows], outside[answers.rows] = answers.informative, answers.outside
    if usual:  # a text may settle the state, and yet move no one place by much
        by_stranger = model.fit.corpus.author_names.get_indexer(posts["user"]) < 0
        informative |= (best[:, 0] >= starts[1]) & pd.isna(outside) & by_stranger
    query, rank = np.nonzero(best >= 0)
    named = pd.concat([each.table for each in divisions]).take(best[query, rank]).reset_index(drop=True)
    table = pd.DataFrame({"query": query, "rank": rank + 1}).join(named)
    table = table.assign(probability=chances[query, rank], informative=informative[query])
    table = with_roles(table.assign(outside=pd.array(outside, "str").take(query)), outside=Role.TEXT)
    if level == "place":
        return table
    levels = pd.array([each.level for each in divisions], "str")
    return with_roles(
        table.assign(level=levels.take(starts.searchsorted(best[query, rank], "right") - 1)), level=Role.PLAIN
    )


def _leading(chances: np.ndarray, top: int) -> np.ndarray:
    """Each row's `top` columns, the likeliest first."""
    leading = np.sort(np.argpartition(-chances, top - 1, axis=1)[:, :top], axis=1)
    order = np.argsort(-np.take_along_axis(chances, leading, 1), axis=1, kind="stable")
    return np.take_along_axis(leading, order, 1)


def _supported_level(by_level: list[np.ndarray], usual: list[np.ndarray]) -> np.ndarray:
    """For each post, the narrowest level whose first answer its text supports; the places where none is."""
    supported = [by_level[0].max(axis=1) >= _LIKELY]
    for chances, without in zip(by_level[1:], usual[1:], strict=True):
        first, before = chances.max(axis=1), without[chances.argmax(axis=1)]
        raised = first * (1 - before) >= _RAISED_ODDS * before * (1 - first)
        supported.append((first >= _LIKELY) & raised & (first - before > 0.01))  # beyond rounding, near 100%
    return np.argmax(supported, axis=0)


@cached
def _without_a_text(model: Selection, method: str) -> np.ndarray:
    [nothing] = answer(model, as_queries(model, ""), method)
    return np.exp(nothing.log_chances, dtype=float)


def _divisions(fit: Fit, levels: tuple[str, ...]) -> list[_Division]:
    """Without the levels at which no place is known."""
    return [division for level in levels if len((division := _division(fit, level)).table)]


@cached
def _division(fit: Fit, level: str) -> _Division:
    if level == "place":
        return _Division(level, fit.corpus.places.table, None)
    of_place = place_regions(fit)[:, LEVELS.index(level)]
    known = np.flatnonzero(of_place >= 0)
    column, regions = pd.factorize(of_place[known])
    table = world_regions()[["lat", "lon"]].take(regions).reset_index(drop=True)
    table = pd.DataFrame({"place": full_names(regions), "name": names_of(regions)}).join(table)
    table["name"] = table["name"].mask(
        table["name"].duplicated(keep=False), table["place"].str.removesuffix(f" ({level})")
    )
    return _Division(level, table, marks(known, column, (len(of_place), len(regions))))


class Levels(NamedTuple):
    """Rows of `locate`, for one text."""

    supported: pd.DataFrame  # the first answer under level="auto"
    within: pd.DataFrame  # if that is a region, its likeliest places
    firsts: list[
        pd.DataFrame
    ]  # the likeliest city, state and country, of each of which the model has several


def answer_by_level(model: Selection, text: str, user: str | None, behavior: str | None, time: Any) -> Levels:
    posts, places = as_queries(model, text, user, behavior, time), model.fit.corpus.places.table
    ranked = partial(_ranked, model, posts, list(answer(model, posts)), method="best")
    supported, inside = ranked(top=1, level="auto"), np.zeros(len(places), bool)
    division = _division(model.fit, supported["level"].item())
    if division.members is not None:
        inside = division.members @ (division.table["place"] == supported["place"].item()).to_numpy(float) > 0
    within = ranked(top=len(places), level="place")
    return Levels(
        supported,
        within[inside[pd.Index(places["place"]).get_indexer(within["place"])]].head(_MOST_WITHIN),
        [ranked(top=1, level=each.level) for each in _divisions(model.fit, LEVELS) if len(each.table) > 1],
    )


def locate_in_batches(
    model: Selection, posts: pd.DataFrame, top: int, progress: ProgressCallback, level: str = "place"
) -> pd.DataFrame:
    parts = []
    for start in range(0, len(posts), _ROWS_AT_ONCE):
        progress(Progress("Posts located", start, len(posts)))
        part = locate(model, as_queries(model, posts[start : start + _ROWS_AT_ONCE]), top, level=level)
        parts.append(part.assign(query=part["query"] + start))
    return pd.concat(parts, ignore_index=True)


def places_outside(model: Selection, text: str) -> pd.DataFrame:
    """`name, lat, lon` of the places outside the model's area that a text names, as it writes them."""
    found = [each for each in locator_of(model.fit).gazetteer.find(text) if not each.inside]
    table = pd.DataFrame(
        [(each.written, each.lat, each.lon) for each in found], columns=["name", "lat", "lon"]
    )
    table = table.astype({"name": "str", "lat": float, "lon": float})
    return with_roles(table.drop_duplicates("name", ignore_index=True), name=Role.TEXT)


def posts_by_place(model: Selection) -> np.ndarray:
    return np.bincount(model.posts.place + 1, minlength=model.fit.corpus.sizes.places + 1)[1:]


def beside_rows(located: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """The result of `locate`, after the file's own columns. A row that holds no post gets no place."""
    query = located["query"]
    problem = rows.problems.take(query).reset_index(drop=True)
    answers = located.drop(columns="query").astype({"rank": "Int64", "informative": "boolean"})
    answers = answers.mask(problem.notna(), axis=0).assign(problem=problem)
    own = rows.cells.take(query).reset_index(drop=True)
    for name in own.columns.intersection(["query", *answers.columns]):
        label = f"{name} (original)"
        while label in own:
            label += " (original)"
        own = own.rename(columns={name: label})
    table = pd.concat([query, own, answers], axis=1)
    return table[problem.isna() | ~query.duplicated()].reset_index(drop=True)


def answer(model: Selection, posts: pd.DataFrame, method: str = "best") -> Iterator[Answers]:
    """Every place's chance, for a few posts at a time."""
    check_choice("method", method, METHODS)
    corpus, locator = model.fit.corpus, locator_of(model.fit)
    if method == "paper" and model.settings.kind != "stbtm":
        raise InputError(f"The paper's equation 40 needs a space-time model. {_USE_BEST}")
    texts = posts["text"].tolist()
    mentions = [locator.gazetteer.find(text) for text in texts]
    abroad = [[found for found in each if not found.inside] for each in mentions]
    outside = [each[0].written if each else None for each in abroad]
    # A text that names only places abroad may well have been written there.
    may_be_here = np.array(
        [len(far) == 0 or len(far) < len(all_) for far, all_ in zip(abroad, mentions, strict=True)]
    )

    if method == "paper":
        seen = corpus.encode(posts)
        popularity = posts_by_place(model.unfiltered())
        has_words = seen.tokens.below(corpus.vocabulary.size).lengths > 0
        parts = (
            (
                rows,
                equation_40(model.fit.as_fitted.estimates, popularity, seen.take(rows))[0],
                has_words[rows],
            )
            for rows in chunks(np.arange(len(posts)), len(popularity))
        )
    else:
        # "Tower" points to Manhattan, but not in "Eiffel Tower".
        seen = corpus.encode(posts.assign(text=pd.array(list(map(_without, texts, abroad)), "str")))
        named, time = locator.gazetteer.nearness(mentions), utc_times(posts)
        queries = make_queries(model.fit.as_fitted.inference, seen, corpus.encode_targets(posts), time, named)
        found = locator.log_chances(corpus, queries, is_check_in(posts["text"]))
        parts = ((rows, logs, told >= _TELLING_NATS) for rows, logs, told in found)
    for rows, log_chances, telling in parts:
        yield Answers(rows, log_chances, telling & may_be_here[rows], [outside[row] for row in rows])


def _without(text: str, mentions: list[Mention]) -> str:
    for mention in mentions:
        text = text.replace(mention.written, " ")
    return text


def as_queries(
    model: Selection, text: Any, user: str | None = None, behavior: str | None = None, time: Any = None
) -> pd.DataFrame:
    """A string is a text and a Path is a file. `user`, `behavior` and `time`, where given, hold for every post."""
    if not isinstance(text, pd.DataFrame | os.PathLike):
        text = pd.DataFrame({"text": pd.array([text] if isinstance(text, str) else list(text), "str")})
    posts = posts_by_row(text)
    if user is not None:
        posts["user"] = as_handle(user)
    if behavior is not None:
        known = dict.fromkeys([*model.fit.corpus.behaviors, *BEHAVIORS])
        if behavior.lower() not in known:
            raise InputError(f"There is no behavior {behavior!r}. Use one of: {', '.join(known)}.")
        posts["behavior"] = behavior.lower()
    if time is not None:
        posts["date_only"] = date_only = not _CLOCK.search(str(time))
        posts["time"] = moment(time, "UTC" if date_only else model.fit.corpus.periods.timezone)
    return posts


def equation_40(
    estimates: Estimates, popularity: np.ndarray, posts: Observations
) -> tuple[np.ndarray, np.ndarray]:
    """Qu's p(l) Σ_z θ_lz ψ_zb Π_w φ_zw, with every word taken as topical.

    Gives log-probabilities, as posts by places, and the log of each post's sum before normalising, Qu's s(d).
    A post without a known behavior leaves ψ out.
    """
    tokens = posts.tokens.below(len(estimates.word_topic))
    used, position = np.unique(tokens.words, return_inverse=True)
    uses = tokens._replace(words=position.astype(np.int32)).counts(len(used))
    by_behavior = np.vstack([estimates.behavior_topic, np.ones(estimates.topics)])
    log_given_topic = uses @ np.log(estimates.word_topic[used], dtype=float) + np.log(
        by_behavior[posts.behavior]
    )
    highest = log_given_topic.max(axis=1, keepdims=True)
    weights = np.exp(log_given_topic - highest) @ estimates.place_topic.T * (popularity / popularity.sum())
    total = weights.sum(axis=1, keepdims=True)
    return np.log(weights / total), (np.log(total) + highest)[:, 0]

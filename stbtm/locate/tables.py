"""Where a post was likely written."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import utc_times
from stbtm.errors import InputError
from stbtm.locate.check_ins import is_check_in
from stbtm.locate.equation_40 import equation_40
from stbtm.locate.gazetteer import Mention
from stbtm.locate.locator import chunks, make_queries
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.reading.every_row import Rows

METHODS = ("best", "paper")
_TELLING_NATS = 0.2


class Answers(NamedTuple):
    """For some of the posts asked about."""

    rows: np.ndarray
    log_chances: np.ndarray  # posts by places
    informative: np.ndarray
    outside: list[str | None]  # a place outside the model's area that the text names


def locate(model: Selection, posts: pd.DataFrame, top: int = 10, method: str = "best") -> pd.DataFrame:
    """`top` rows a post, or one for each place if there are fewer, in rank order."""
    places = model.fit.corpus.places.table
    top = min(check_whole("top", top, 1), len(places))
    best, chances = np.zeros((len(posts), top), np.int64), np.zeros((len(posts), top))
    informative, outside = np.zeros(len(posts), bool), np.full(len(posts), None)
    for answers in answer(model, posts, method):
        rows, logs = answers.rows, answers.log_chances
        leading = np.sort(np.argpartition(-logs, top - 1, axis=1)[:, :top], axis=1)
        order = np.argsort(-np.take_along_axis(logs, leading, 1), axis=1, kind="stable")
        best[rows] = np.take_along_axis(leading, order, 1)
        chances[rows] = np.exp(np.take_along_axis(logs, best[rows], 1))
        informative[rows], outside[rows] = answers.informative, answers.outside
    query, rank = np.divmod(np.arange(best.size), top)
    table = pd.DataFrame({"query": query, "rank": rank + 1}).join(
        places.take(best.ravel()).reset_index(drop=True)
    )
    named_outside = pd.array(outside, "str").take(query)
    return table.assign(probability=chances.ravel(), informative=informative[query], outside=named_outside)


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
    corpus, locator = model.fit.corpus, model.require_locator()
    if method == "paper" and model.settings.kind != "stbtm":
        raise InputError(
            f'Equation 40 needs a model of kind "stbtm", not "{model.settings.kind}". Use method="best".'
        )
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
        popularity = np.bincount(corpus.places.of_post + 1)[1:]
        has_words = seen.tokens.below(corpus.vocabulary.size).lengths > 0
        parts = (
            (rows, equation_40(model.unedited.estimates, popularity, seen.take(rows))[0], has_words[rows])
            for rows in chunks(np.arange(len(posts)), len(popularity))
        )
    else:
        # "Tower" points to Manhattan, but not in "Eiffel Tower".
        seen = corpus.encode(posts.assign(text=pd.array(list(map(_without, texts, abroad)), "str")))
        named, time = locator.gazetteer.nearness(mentions), utc_times(posts)
        queries = make_queries(model.fit.inference, seen, corpus.encode_targets(posts), time, named)
        found = locator.log_chances(corpus, queries, is_check_in(posts["text"]))
        parts = ((rows, logs, told >= _TELLING_NATS) for rows, logs, told in found)
    for rows, log_chances, telling in parts:
        yield Answers(rows, log_chances, telling & may_be_here[rows], [outside[row] for row in rows])


def _without(text: str, mentions: list[Mention]) -> str:
    for mention in mentions:
        text = text.replace(mention.written, " ")
    return text

"""Why a text was placed where it was, and texts to try."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import as_handle
from stbtm.corpus.globe import distance_km, unit_vectors
from stbtm.corpus.grouping import largest
from stbtm.corpus.own_places import is_check_in
from stbtm.corpus.repeats import Status
from stbtm.corpus.stop_words import ENGLISH
from stbtm.corpus.tokenizer import tokenize
from stbtm.locate.locator import locator_of
from stbtm.locate.tables import answer, as_queries, locate, posts_by_place
from stbtm.model.cache import cached
from stbtm.model.inference import fold_topics
from stbtm.model.selection import Selection

_MOST_WORDS_TRIED = 80
_LEAST_FACTOR = 1.15
_EXAMPLES, _EXAMPLE_CANDIDATES, _EXAMPLES_AMONG = 8, 800, 150_000
_PULL_OF_AN_EXAMPLE = 10
_LEAST_PROBABILITY = 0.1
_MOST_COVERED = 1500


def pointing_words(model: Selection, text: str, place: str, behavior: str | None = None) -> pd.DataFrame:
    """`word, factor`, strongest first: how many times better the place's odds are with the word than without."""
    chunks = text.split()
    words = list(
        dict.fromkeys(chunk for chunk in chunks if not ENGLISH.issuperset(tokenize(chunk, keep_handles=True)))
    )[:_MOST_WORDS_TRIED]
    texts = [text, *(" ".join(chunk for chunk in chunks if chunk != word) for word in words)]
    chances, column = np.empty(len(texts)), model.fit.corpus.place_id(place)
    for answers in answer(model, as_queries(model, texts, behavior=behavior)):
        chances[answers.rows] = np.exp(answers.log_chances[:, column])
    odds = (chances + 1e-6) / (1 - chances + 1e-6)
    shown = pd.array([word.strip('.,!?:;"()') or word for word in words], "str")
    table = pd.DataFrame({"word": shown, "factor": odds[0] / odds[1:]})
    return table[table["factor"] >= _LEAST_FACTOR].sort_values("factor", ascending=False, ignore_index=True)


def text_topics(model: Selection, text: str, behavior: str | None = None) -> pd.DataFrame:
    """`topic, label, probability` for the topics that a text may well have; none if it has no known word."""
    seen = model.fit.corpus.encode(as_queries(model, text, behavior=behavior))
    chances = fold_topics(model.fit.inference.probabilities(seen), model.edits.into)[0, model.topic_ids]
    chances *= seen.tokens.below(model.fit.corpus.vocabulary.size).lengths > 0
    likely = largest(chances, int((chances >= _LEAST_PROBABILITY).sum()))
    return model.labelled(model.topic_ids[likely]).assign(probability=chances[likely])


@cached
def example_texts(model: Selection) -> list[str]:
    """Ordinary posts of the model's own that point clearly to different places."""
    posts = model.posts.where(np.flatnonzero(model.posts.status == Status.FITTED)[:_EXAMPLES_AMONG])
    tokens, local = (
        model.fit.corpus.written(posts.rows),
        locator_of(model.fit).evidence.term_pulls() > _PULL_OF_AN_EXAMPLE,
    )
    has_local_word = np.bincount(tokens.post_of_word(), local[tokens.words], len(posts)) > 0
    order = np.lexsort((np.random.default_rng(0).random(len(posts)), ~has_local_word))
    texts = posts.where(order[:_EXAMPLE_CANDIDATES]).read(["text"])["text"]
    texts = texts[~is_check_in(texts)].str.replace(r"\s*https?://\S+", "", regex=True)
    texts = texts[~texts.str.contains(r"@|\n") & texts.str.len().between(15, 140)]
    best = locate(model, as_queries(model, texts), top=1).query("informative")
    clearest = best.sort_values("probability", ascending=False).drop_duplicates("place").head(_EXAMPLES)
    return texts.iloc[clearest["query"]].tolist()


def held_out_post(model: Selection, number: int) -> pd.DataFrame:
    """`text` and the place of a post that the locator never saw; no row if there is none.

    No text comes again before all have had their turn.
    """
    posts = _held_out_posts(model)
    return posts.iloc[[number % len(posts)]] if len(posts) else posts


@cached
def _held_out_posts(model: Selection) -> pd.DataFrame:
    posts = model.unfiltered().posts.where(np.sort(locator_of(model.fit).held_out))
    table = model.fit.corpus.places.table.iloc[posts.place].assign(text=posts.read(["text"])["text"].array)
    return table[~is_check_in(table["text"])].drop_duplicates("text").sample(frac=1, random_state=0)


def knows_author(model: Selection, user: str) -> bool:
    return as_handle(user) in model.fit.corpus.author_names


def distance_between(model: Selection, places: Sequence[str]) -> float:
    """Kilometres between two places; NaN if either has no coordinates."""
    both = model.fit.corpus.places.table.iloc[[*map(model.fit.corpus.place_id, places)]]
    return float(distance_km(*unit_vectors(both["lat"].to_numpy(), both["lon"].to_numpy())))


def covered_area(model: Selection) -> pd.DataFrame:
    """The busiest places that the locator can name, with all their `posts`."""
    places = model.fit.corpus.places.table
    return places.assign(posts=posts_by_place(model.unfiltered())).nlargest(_MOST_COVERED, "posts")

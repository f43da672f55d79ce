"""Why a text was placed where it was, and texts to try."""

import numpy as np
import pandas as pd

from stbtm.corpus.globe import distance_km, unit_vectors
from stbtm.corpus.grouping import largest
from stbtm.corpus.repeats import Status
from stbtm.corpus.stop_words import ENGLISH
from stbtm.corpus.tokenizer import tokenize
from stbtm.locate.check_ins import is_check_in
from stbtm.locate.queries import as_queries
from stbtm.locate.tables import answer, locate
from stbtm.model.inference import fold_topics
from stbtm.model.selection import Selection
from stbtm.topics.posts import show_posts

_MOST_WORDS_TRIED = 80
_LEAST_FACTOR = 1.15
_EXAMPLES, _EXAMPLE_CANDIDATES, _EXAMPLES_AMONG = 8, 800, 150_000
_PULL_OF_AN_EXAMPLE = 10


def pointing_words(model: Selection, text: str, place: str, behavior: str | None = None) -> pd.DataFrame:
    """`word, factor`, strongest first: how many times better the place's odds are with the word than without."""
    chunks = text.split()
    words = list(
        dict.fromkeys(chunk for chunk in chunks if not ENGLISH.issuperset(tokenize(chunk, keep_handles=True)))
    )[:_MOST_WORDS_TRIED]
    texts = [text, *(" ".join(chunk for chunk in chunks if chunk != word) for word in words)]
    chances, column = np.empty(len(texts)), model.fit.corpus.place_id(place)
    for answers in answer(model, as_queries(model, texts, None, behavior, None)):
        chances[answers.rows] = np.exp(answers.log_chances[:, column])
    odds = (chances + 1e-6) / (1 - chances + 1e-6)
    shown = pd.array([word.strip('.,!?:;"()') or word for word in words], "str")
    table = pd.DataFrame({"word": shown, "factor": odds[0] / odds[1:]})
    return table[table["factor"] >= _LEAST_FACTOR].sort_values("factor", ascending=False, ignore_index=True)


def text_topics(model: Selection, text: str, behavior: str | None = None, least: float = 0.1) -> pd.DataFrame:
    """`topic, label, probability` for the topics that a text may well have; none if it has no known word."""
    seen = model.fit.corpus.encode(as_queries(model, text, None, behavior, None))
    chances = fold_topics(model.fit.inference.probabilities(seen), model.edits.into)[0, model.topic_ids]
    chances *= seen.tokens.below(model.fit.corpus.vocabulary.size).lengths > 0
    likely = largest(chances, int((chances >= least).sum()))
    return model.labelled(model.topic_ids[likely]).assign(probability=chances[likely])


def example_texts(model: Selection) -> list[str]:
    """Ordinary posts of the model's own that point clearly to different places."""
    corpus = model.fit.corpus
    rows = np.flatnonzero(corpus.status == Status.FITTED)[:_EXAMPLES_AMONG]
    tokens, local = (
        corpus.tokens.take(rows),
        model.require_locator().evidence.term_pulls() > _PULL_OF_AN_EXAMPLE,
    )
    has_local_word = np.bincount(tokens.post_of_word(), local[tokens.words], len(rows)) > 0
    rows = rows[
        np.lexsort((np.random.default_rng(0).random(len(rows)), ~has_local_word))[:_EXAMPLE_CANDIDATES]
    ]
    texts = show_posts(model, rows)["text"]
    texts = texts[
        ~is_check_in(texts) & ~texts.str.contains(r"@|http|\n") & texts.str.len().between(15, 140)
    ].tolist()
    best = locate(model, as_queries(model, texts, None, None, None), top=1).query("informative")
    clearest = best.sort_values("probability", ascending=False).drop_duplicates("place").head(_EXAMPLES)
    return [texts[query] for query in clearest["query"]]


def held_out_post(model: Selection, number: int) -> pd.DataFrame:
    """One of the posts that the locator never saw, and no check-in, as `show_posts` gives it; none if all are."""
    rows = np.random.default_rng(0).permutation(model.require_locator().held_out)
    for row in np.roll(rows, -number):
        post = show_posts(model, np.array([row]))
        if not is_check_in(post["text"])[0]:
            return post
    return show_posts(model, rows[:0])


def distance_between(model: Selection, first: str, second: str) -> float:
    """Kilometres between two places; NaN if either has no coordinates."""
    places = model.fit.corpus.places.table.iloc[
        [model.fit.corpus.place_id(first), model.fit.corpus.place_id(second)]
    ]
    return float(distance_km(*unit_vectors(places["lat"].to_numpy(), places["lon"].to_numpy())))


def covered_area(model: Selection, most: int = 1500) -> pd.DataFrame:
    """The busiest places, with their `posts`."""
    places = model.fit.corpus.places
    posts = np.bincount(places.of_post + 1, minlength=len(places.table) + 1)[1:]
    return places.table.assign(posts=posts).nlargest(most, "posts")

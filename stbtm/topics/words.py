"""A topic's words and phrases, and the words that belong to no topic."""

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokenizer import tokenize
from stbtm.errors import InputError
from stbtm.model.labels import LabelFacts
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole

_CANDIDATES_A_WORD = 5
_POSTS_READ = 20_000
_AUTHORS_OF_A_PHRASE = 2
_LIFT_OF_A_PHRASE = 3  # over the times that the two words would be neighbours by chance
_EXAMPLES = 5


def top_words(
    model: Selection, topic: int, n: int = 10, relevance: float = 1.0, rank: str = "probability"
) -> pd.DataFrame:
    """A topic's words, best first, less those that fill every topic. No filter changes them.

    Parameters
    ----------
    topic, n
        A topic's id, and the most words to give.
    relevance
        Sievert and Shirley's λ. Lowering it toward 0 favors the words that other topics lack.
    rank
        "probability" goes by φ, and "voices" by how many authors use the word, as `topics()` does.

    Returns
    -------
    `word, probability, voices, lift`. `lift` is the probability over that in all topics together.

    Example
    -------
    >>> model.top_words(0, relevance=0.6)
    """
    topic, n = model.check_topic(topic), check_whole("n", n, 1)
    check_choice("rank", rank, ("probability", "voices"))
    if not 0 <= relevance <= 1:
        raise InputError(f"relevance cannot be {relevance!r}. Give a number from 0 to 1.")
    probability, score = model.estimates.word_topic[:, topic], model.word_scores[:, topic]
    overall = model.fit.inference.word_given_topic @ model.fit.inference.topic_shares
    with np.errstate(divide="ignore"):
        weight = np.log(score if rank == "voices" else probability)
    if any(origin.filter for origin in model.settings.origins):
        weight[score == 0] = -np.inf  # or the words that chose the posts would head every topic
    elif model.fit.part(LabelFacts):  # format 1 lists the words that it always did
        weight[(score == 0) & (probability > probability.mean())] = -np.inf  # they fill every topic
    best = largest(weight - (1 - relevance) * np.log(overall), n)
    best = best[np.isfinite(weight[best])]
    lift = probability[best] / overall[best]
    return _word_table(model, best, probability=probability[best], voices=score[best], lift=lift)


def distinctive_words(model: Selection, topic: int, n: int = 10) -> pd.DataFrame:
    """Of the 5n words that most of a topic's authors use, those that other topics use least.

    Parameters
    ----------
    topic, n
        A topic's id, and the most words to give.

    Returns
    -------
    `word, exclusivity`: the topic's part of the word's uses in all topics, as φ and their sizes imply.

    Example
    -------
    >>> model.distinctive_words(0)
    """
    topic, n = model.check_topic(topic), check_whole("n", n, 1)
    scores = model.word_scores[:, topic]
    words = largest(scores, _CANDIDATES_A_WORD * n)
    words = words[scores[words] > 0]
    # Sizes over all posts, since a filter changes no topic's words.
    sizes = np.bincount(model.edits.into, Selection.of(model.fit).topic_posts + 1, model.settings.topics)
    uses = model.estimates.word_topic[words] * sizes
    exclusivity = uses[:, topic] / uses.sum(axis=1)
    best = largest(exclusivity, n)
    return _word_table(model, words[best], exclusivity=exclusivity[best])


def background_words(model: Selection, n: int = 10) -> pd.DataFrame:
    """The commonest words that posts use whatever their topic. Plain LDA has none.

    Parameters
    ----------
    n
        The most words to give.

    Returns
    -------
    `word, probability`.

    Example
    -------
    >>> model.background_words(5)
    """
    background = model.estimates.background
    best = largest(background, check_whole("n", n, 1))
    if model.settings.kind == "lda":
        best = best[:0]
    return _word_table(model, best, probability=background[best])


def phrases(model: Selection, topic: int, n: int = 10) -> pd.DataFrame:
    """The pairs of words, with any stop words between them, that many of a topic's authors write together.

    Copies are left out. Of a topic with more than 20,000 posts, a random 20,000 are read.

    Parameters
    ----------
    topic, n
        A topic's id, and the most phrases to give.

    Returns
    -------
    `phrase, authors`, the most widely used first.

    Example
    -------
    >>> model.phrases(0)
    """
    topic, n = model.check_topic(topic), check_whole("n", n, 1)
    posts, words = model.counted.on_topic(topic), model.fit.corpus.vocabulary.words
    posts = posts.where(posts.status == Status.FITTED)
    if len(posts) > _POSTS_READ:
        posts = posts.where(np.sort(np.random.default_rng(0).choice(len(posts), _POSTS_READ, replace=False)))
    uses = _collocations(posts, len(words)).drop_duplicates(["pair", "author"])
    authors = uses["pair"].value_counts()
    authors = authors[authors >= _AUTHORS_OF_A_PHRASE].head(n)
    examples = uses[uses["pair"].isin(authors.index)].groupby("pair").head(_EXAMPLES)
    texts = posts.where(examples["post"].to_numpy()).read(["text"])["text"]
    cut = (tokenize(text, segmenter=model.fit.corpus.vocabulary.segmenter) for text in texts)
    written = map(_as_written, cut, words[examples["first"]], words[examples["second"]])
    spellings = pd.Series(list(written), examples["pair"], dtype="str")
    usual = [spellings.loc[[pair]].mode()[0] for pair in authors.index]
    return pd.DataFrame({"phrase": pd.Series(usual, dtype="str"), "authors": authors.to_numpy()})


def _collocations(posts: Posts, vocabulary_size: int) -> pd.DataFrame:
    """Each use of two neighbouring words that meet more often than chance would have it."""
    tokens = posts.tokens()
    post, words = tokens.post_of_word(), tokens.words.astype(np.int64)
    at = np.flatnonzero((post[1:] == post[:-1]) & (words[1:] != words[:-1]))
    first, second, post = words[at], words[at + 1], post[at]
    pair = pd.factorize(first * vocabulary_size + second)[0]
    by_chance = np.bincount(first)[first] * np.bincount(second)[second] / max(len(at), 1)
    uses = {"pair": pair, "first": first, "second": second, "post": post, "author": posts.author_group[post]}
    return pd.DataFrame(uses)[np.bincount(pair)[pair] >= _LIFT_OF_A_PHRASE * by_chance]


def _as_written(words: list[str], first: str, second: str) -> str:
    """The shortest run of a text's words from `first` to `second`."""
    runs = [
        words[start : words.index(second, start) + 1]
        for start, word in enumerate(words)
        if word == first and second in words[start:]
    ]
    return min(map(" ".join, runs), key=len, default=f"{first} {second}")


def _word_table(model: Selection, ids: np.ndarray, **measures: np.ndarray) -> pd.DataFrame:
    columns = {name: values.astype(float) for name, values in measures.items()}
    return pd.DataFrame({"word": model.fit.corpus.vocabulary.words[ids], **columns})

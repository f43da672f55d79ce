"""The evaluations on models whose posts have vectors. The posts, embeddings and encoder are synthetic."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from made_up import themed_follows, themed_posts
from planted_topics import word_embeddings
from typer.testing import CliRunner

import stbtm
from stbtm.commands import evaluate as commands
from stbtm.corpus.tokens import Tokens
from stbtm.evaluation import (
    choose_topics,
    evaluate_followees,
    evaluate_locations,
    evaluate_topics,
    topic_stability,
)
from stbtm.evaluation import refit as refitting
from stbtm.evaluation.choosing import without_posts
from stbtm.meaning import embedding
from stbtm.model.cache import Cache


class CountingEncoder:
    name = "synthetic"

    def __init__(self):
        self.posts = 0

    def encode(self, texts, threads, progress, stage):
        self.posts += sum(" " in text for text in texts)
        return word_embeddings(texts)


@pytest.fixture
def encoder(monkeypatch):
    encoder = CountingEncoder()
    monkeypatch.setattr(embedding, "open_encoder", lambda name, progress: encoder)
    return encoder


@pytest.fixture(params=["embeddings", "encoder", "sample"])
def model(request, encoder, monkeypatch):
    posts = themed_posts()
    if request.param == "embeddings":
        return stbtm.fit(posts, topics=3, sweeps=20, embeddings=word_embeddings(posts["text"]))
    if request.param == "sample":
        monkeypatch.setattr(embedding, "MOST_ENCODED", 300)
    return stbtm.fit(posts, topics=3, sweeps=20, encoder="synthetic")


def test_every_evaluation_works_and_encodes_nothing(model, encoder):
    encoded = encoder.posts
    summary = evaluate_topics(model).iloc[0]
    assert summary["perplexity"] < summary["perplexity_without_topics"] / 2
    assert topic_stability(model, refits=1)["stability"].min() > 0.9
    assert choose_topics(model, [2, 3], rounds=2)["recommended"].tolist() == [False, True]
    outcomes = evaluate_locations(model, folds=2, all_folds=True).outcomes
    assert outcomes.loc[outcomes["method"] == "equation_40", "right"].mean() > 0.7
    ranks = evaluate_followees(model, themed_follows(), runs=1, topics=3).methods.set_index("method")["mrr"]
    assert ranks["best"] > ranks["random"]
    assert encoder.posts == encoded


def test_a_filter_is_tested_with_meaning_and_encoded_at_most_once(model, encoder):
    encoded, snow = encoder.posts, model.where(columns={"theme": "snow"})
    choose_topics(snow, [2, 3], rounds=2)
    assert encoder.posts - encoded <= (0 if model.fit.vectors.is_whole else len(snow.posts))
    again = refitting.refit(model.fit, snow.posts)
    assert again.vectors.encoder == model.fit.vectors.encoder
    assert len(again.vectors.own.table) <= len(snow.posts)


def test_held_out_posts_have_no_part_in_the_vectors(model):
    corpus = model.fit.corpus
    held = np.arange(corpus.posts) % 5 == 0
    own = corpus.vectors.own
    table = own.table.copy()
    table[own.row[held & (own.row >= 0)]] *= -1
    words = np.where(held[corpus.tokens.post_of_word()], 0, corpus.tokens.words).astype(np.int32)
    altered = replace(
        corpus,
        tokens=Tokens(corpus.tokens.offsets, words),
        vectors=replace(corpus.vectors, own=own._replace(table=table)),
    )
    ours, theirs = (without_posts(each, held, None).vectors for each in (corpus, altered))
    assert (ours.own.row[held] == -1).all()
    assert np.array_equal(ours.own.table, theirs.own.table) and np.array_equal(ours.words, theirs.words)


def test_a_post_that_fits_no_topic_is_in_no_topics_scores(model):
    topic = model.fit.post_topic.copy()
    topic[::2] = -1
    halved = model.of(replace(model.fit, post_topic=topic, cache=Cache()))
    scores = evaluate_topics(halved, by_topic=True)
    assert scores["posts"].sum() == halved.info["counted_posts"] <= len(topic) / 2


def test_the_command_encodes_once_for_all_counts_or_not_at_all(encoder, tmp_path):
    posts = themed_posts()
    posts.to_csv(tmp_path / "posts.csv", index=False)
    app = typer.Typer()
    app.command()(commands.choose_topics)
    for name, encoded in (("none", 0), ("synthetic", len(posts))):
        options = ["--counts=2,3", "--rounds=2", f"--encoder={name}", "--format=json"]
        result = CliRunner().invoke(app, [str(tmp_path / "posts.csv"), *options], catch_exceptions=False)
        assert pd.DataFrame(json.loads(result.stdout))["recommended"].tolist() == [False, True]
        assert encoder.posts == encoded

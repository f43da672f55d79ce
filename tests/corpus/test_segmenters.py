"""A model cuts new text as its own words were cut, whatever is installed."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import stbtm
from stbtm.corpus import segmenters
from stbtm.corpus.segmenters import Segmenter, best_segmenter
from stbtm.corpus.tokenizer import tokenize
from stbtm.ui.post_list import marked_text

FOOTBALL, PHONE = "イングランドとコスタリカの試合、頑張れ", "スマホの電池が切れた"


def fit(*texts):
    return stbtm.fit([*texts] * 10, topics=2, sweeps=20, keep_repeats=True)


def words_seen(model, text):
    corpus = model.fit.corpus
    posts = stbtm.read_posts(pd.DataFrame({"text": [text]}))
    return corpus.vocabulary.words[corpus.encode(posts).tokens.words].tolist()


@pytest.fixture
def uninstall(monkeypatch):
    def forget():
        best_segmenter.cache_clear()
        segmenters._sudachi.cache_clear()

    def without_sudachi():
        monkeypatch.setattr(segmenters, "find_spec", lambda name: None)
        forget()

    yield without_sudachi
    forget()


def test_a_model_with_the_dictionary_works_without_it(tmp_path, uninstall):
    model = fit(FOOTBALL, PHONE)
    assert model.info["words_note"] == ""
    assert words_seen(model, FOOTBALL) == ["イングランド", "コスタリカ", "試合", "頑張る"]
    model.save(tmp_path / "model.stbtm")
    uninstall()
    opened = stbtm.load(tmp_path / "model.stbtm")
    assert "[japanese]" in opened.info["words_note"]
    with pytest.warns(UserWarning, match="Japanese dictionary"):
        assert words_seen(opened, FOOTBALL) == ["イングランド", "コスタリカ", "試合"]
    assert opened.where(search="コスタリカ").info["posts"] == 10


def test_a_fit_without_the_dictionary_says_so_and_keeps_its_cut(tmp_path, uninstall, monkeypatch):
    uninstall()
    with pytest.warns(UserWarning, match=r"\[japanese\]"):
        model = fit(FOOTBALL, PHONE)
    pieces = words_seen(model, FOOTBALL)
    model.save(tmp_path / "model.stbtm")
    monkeypatch.undo()
    best_segmenter.cache_clear()
    opened = stbtm.load(tmp_path / "model.stbtm")
    assert "グランド" in pieces and words_seen(opened, FOOTBALL) == pieces
    assert opened.info["words_note"].endswith("Fit again.")
    assert "イングランド" in words_seen(opened.refit(topics=2), FOOTBALL)


def test_other_languages_do_not_miss_the_dictionary(uninstall):
    uninstall()
    assert fit("疫情防控还要继续", "big waves at the beach").info["words_note"] == ""


def test_format_1_cut_everything_by_icu():
    vocabulary = replace(fit(FOOTBALL, PHONE).fit.corpus.vocabulary, segmenters=())
    assert tokenize("#地铁#疫情 東京で地震", segmenter=vocabulary.segmenter) == [
        "#地铁",
        "#疫情",
        "東京",
        "地震",
    ]
    assert tokenize("疫情", segmenter=vocabulary.segmenter) == ["疫", "情"]
    assert (
        stbtm.load(Path(__file__).parents[1] / "format_1" / "whole.stbtm").fit.corpus.vocabulary.segmenter
        == Segmenter()
    )


def test_weibo_posts_are_found_by_hashtag_handle_and_word():
    model = fit("#地铁延误#今天又迟到了", "//@小河边的猫:公园的花开了", "小河的水很清")
    found = {query: model.where(search=query).info["posts"] for query in ("#地铁延误#", "#地铁延误", "迟到")}
    assert set(found.values()) == {10}
    assert model.where(search="@小河边的猫").posts.rows[0] == 1
    assert model.where(search="小河").posts.rows[0] == 2


def test_a_very_long_run_is_cut_whole():
    assert tokenize("試合を見た" * 5_000).count("試合") >= 4_990


def test_only_the_word_is_marked_in_a_sentence_without_spaces():
    assert marked_text("今日の試合も頑張れ", ["試合", "頑張る"]) == "今日の<mark>試合</mark>も頑張れ"

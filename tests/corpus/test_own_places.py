import numpy as np
import pandas as pd
import pytest

import stbtm
from stbtm.corpus.corpus import arrow_text
from stbtm.corpus.own_places import _find_phrases, find_place_words, without_place_words
from stbtm.corpus.tokenizer import Tokenizer, tokenize
from stbtm.corpus.tokens import Tokens
from stbtm.meaning import embedding
from stbtm.meaning.encoders import EncoderUnavailable

MANHATTAN, OHIO, KYIV = (
    {"lat": 40.75, "lon": -73.99},
    {"lat": 39.96, "lon": -83.0},
    {"lat": 50.45, "lon": 30.52},
)
LINK = "https://example.org/x"
CASES = [
    ("new phone in New York", MANHATTAN, "new phone in"),
    ("rain #NewYork #nyc NYC-based, USA", MANHATTAN, "rain based"),
    ("peace for Ukraine from Columbus, Ohio", OHIO, "peace for Ukraine from"),
    ("peace for Ukraine from Ohio", KYIV, "peace for from Ohio"),
    ("Houston floods, Texas prays, Dallas helps", {"place": "Houston, TX"}, "floods prays Dallas helps"),
    ("snow in Montreal #montréal", {"place": "Montréal, Québec"}, "snow in"),
    ("stuck in traffic", {"place": "Gary, IN"}, "stuck in traffic"),
    ("the ocean at Ocean City", {"place": "Ocean City, NJ"}, "the ocean at"),
    ("London calling", {}, "London calling"),
    ("sailing to Portugal", {"lat": 38.0, "lon": -15.0}, "sailing to Portugal"),
    (f"first dose @ Perot Museum, Dallas {LINK}", {}, "first dose"),
    (f"iced coffee (@ Café Blue w/ 2 others) {LINK}", {}, "iced coffee"),
    (f"I'm at Retro Gym (Long Branch, NJ) {LINK}", {}, ""),
    (f"I'm at Retro Gym in Long Branch, NJ {LINK}", {}, ""),
    (f"Just posted a photo @ the lake {LINK}", {}, ""),
    (f"I just ousted Al as the mayor of Retro Gym on @app! {LINK}", {}, ""),
    *(
        (text, {}, text)
        for text in (f"look @ this mess {LINK}", "live @ 5 on taxes", f"I'm at the signing {LINK}")
    ),
]


def as_posts(cases):
    return stbtm.read_posts(pd.DataFrame([{"text": text, **where} for text, where, _ in cases]))


@pytest.mark.parametrize("cases", [CASES, *([case] for case in CASES)])
def test_words_and_texts_lose_their_own_place_alone(cases):
    posts, tokenizer = as_posts(cases), Tokenizer()
    tokens = tokenizer.encode(arrow_text(posts["text"]))
    rest = tokens.where(~find_place_words(posts, tokens, tokenizer))
    expected = [tokenize(left) for _, _, left in cases]
    assert [[tokenizer.words[word] for word in rest.of(post)] for post in range(len(posts))] == expected
    assert [tokenize(text) for text in without_place_words(posts)] == expected


def test_phrases_are_found_as_by_plain_comparison():
    random = np.random.default_rng(0)

    def some(count, longest, among):
        lengths = random.integers(0, longest + 1, count)
        return Tokens.from_lengths(lengths, random.integers(among, size=lengths.sum()))

    tokens, phrases, of_area, area = (
        some(500, 9, 5),
        some(30, 4, 5),
        some(8, 5, 30),
        random.integers(-1, 8, 500),
    )
    expected = np.zeros(len(tokens.words), bool)
    for post in np.flatnonzero(area >= 0):
        for phrase in map(phrases.of, of_area.of(area[post])):
            for start in range(tokens.offsets[post], tokens.offsets[post + 1] - len(phrase) + 1):
                span = slice(start, start + len(phrase))
                expected[span] |= np.array_equal(tokens.words[span], phrase)
    assert 0 < expected.mean() < 1
    assert np.array_equal(_find_phrases(tokens, area, of_area, phrases), expected)


@pytest.fixture(scope="module")
def posts():
    random, rows = np.random.default_rng(0), []
    subjects = [
        text.split() for text in ("waves surf sand tide swim shells", "votes ballot senate poll law debate")
    ]
    for number in range(400):
        town, state = [("Houston", "TX"), ("San Diego", "CA")][number % 2]
        first, *rest = random.choice(subjects[number // 2 % 2], 3, replace=False)
        text = f"{first} {town} {' '.join(rest)} Ukraine @ Blue Lantern {LINK}"
        rows.append({"text": text, "place": f"{town}, {state}", "user": f"u{number % 80}"})
    check_in = {"text": f"I'm at Surf Shop (Houston, TX) {LINK}", "place": "Houston, TX", "user": "u0"}
    return pd.DataFrame([*rows, check_in])


@pytest.fixture(scope="module")
def model(posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("own_places") / "model.stbtm"
    stbtm.fit(posts, topics=2, sweeps=20).save(path)
    return stbtm.load(path)


def topic_words(model):
    vocabulary = model.fit.corpus.vocabulary
    return set(vocabulary.words[: vocabulary.size])


def test_own_places_are_no_topic_words_unless_kept(posts, model):
    names = {"houston", "san", "diego", "lantern"}
    assert "ukraine" in topic_words(model)
    assert not names & topic_words(model)
    for options in ({"keep_place_names": True}, {"preset": "paper"}):
        assert names <= topic_words(stbtm.fit(posts, topics=2, sweeps=2, **options))


def test_a_check_in_has_no_usable_word_when_fitted_or_new(posts, model):
    for table in (model.post_topics(), model.transform(posts)):
        assert table["set_aside"].isin(["no usable word"]).tolist() == [False] * 400 + [True]


def test_place_words_go_back_where_they_stood(posts, model):
    corpus, rows = model.fit.corpus, np.array([400, 3, 3, 0])
    as_written = corpus.encode(stbtm.read_posts(posts)).tokens
    assert all(map(np.array_equal, corpus.written(), as_written))
    assert all(map(np.array_equal, corpus.written(rows), as_written.take(rows)))


def test_search_and_locate_still_know_place_words(model):
    assert model.counting("all").search("san diego")["posts"].sum() == 200
    assert model.locate(["diego", "houston"], top=1)["name"].tolist() == ["San Diego, CA", "Houston, TX"]


def test_the_encoder_reads_no_place_words(posts, monkeypatch):
    read = []

    def refuse(setting, texts, progress):
        read.extend(texts)
        raise EncoderUnavailable("None here.")

    monkeypatch.setattr(embedding, "_choose_encoder", refuse)
    stbtm.fit(posts, topics=2, sweeps=1, encoder="any")
    words = set(" ".join(read).split())
    assert "Ukraine" in words
    assert not words & {"Houston", "Diego", "Lantern"}

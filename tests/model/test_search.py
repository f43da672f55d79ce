import html
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
import regex

import stbtm
from stbtm.corpus.tokenizer import every_word
from stbtm.model.search import matches, parse, positive_words
from tests.made_up import themed_embeddings, themed_posts

PIECES = """no|No|NO|power|Power!|power's|powerful|#power|#NoPower|@power|@Power_co|no power|no, power|the|(the)|“the”
|a|I|evacuate|Evacuation.|#evacuate|reevacuate|@evacuate|don't|Don’t|AT&amp;T|at&t|&amp;
|911|covid-19|COVID 19|🌀|🙏🏽|🙏
|Ураган|ураган|УРАГАНЫ|café|CAFÉ|cafe\u0301|台風が来る|大型台風|iPhoneを|𝐧𝐨|ｐｏｗｅｒ|http://t.co/the/power|Denver
|…|too|toooo"""
PIECES = PIECES.replace("\n", "").split("|")
ONCE = ["Evacuatin now", "a zyzzyva", "ÉVACUÉS 🦓", "𝐞𝐯𝐚𝐜𝐮𝐞𝐞", "Шторм", "👩🏽\u200d🚒", "to @only_once"]


@pytest.fixture(scope="module")
def texts():
    random = np.random.default_rng(0)
    return [" ".join(random.choice(PIECES, 5)) for _ in range(1500)] + ONCE


@pytest.fixture(scope="module")
def model(texts):
    posts = pd.DataFrame({"text": texts, "user": np.arange(len(texts)) % 50, "place": "Denver"})
    return stbtm.fit(posts, topics=2, sweeps=2)


def holds(texts, pattern):
    """The twin: one regular expression, on texts without their links."""
    plain = (unicodedata.normalize("NFKC", html.unescape(text)).lower().replace("’", "'") for text in texts)
    whole = regex.compile(rf"(?<![a-z0-9а-яé#@_'&])(?:{pattern})(?![a-z0-9а-яé_&])")
    return np.array([bool(whole.search(re.sub(r"http\S+", "link", text))) for text in plain])


GAP = r"(?:'s)?[\s,.!()“”…&-]+"
TWINS = {
    "power": "power",
    "THE": "the",
    "a": "a",
    "too": "too+",
    "zyzzyva": "zyzzyva",
    "zebra": "zebra",
    "denver": "denver",
    "#power": "#power",
    "@power": "@power",
    "@power*": r"@power\w*",
    "@only_once": "@only_once",
    "evacu*": r"#?evacu\w*",
    "*evacu*": r"#?\w*evacu\w*",
    "*power": r"#?\w*power",
    "#no*": r"#no\w*",
    "don't": "don't",
    "don’t": "don't",
    "at&t": "at&t",
    "911": "911",
    "covid-19": f"covid{GAP}19",
    '"no power"': f"no{GAP}power",
    "“no power”": f"no{GAP}power",
    '"the a"': f"the{GAP}a",
    '"power no"': f"power{GAP}no",
    '"no pow*"': rf"no{GAP}#?pow\w*",
    "🙏": r"\S*🙏\S*",
    "🦓": "🦓",
    "👩\u200d🚒": "👩🏽\u200d🚒",
    "ураган": "ураган",
    "Ураган*": r"ураган\w*",
    "шторм": "шторм",
    "café": "café",
    "évacués": "évacués",
    "台風": r"\w*台風\w*",
    "iphone": "iphone",
}


@pytest.mark.parametrize("query", TWINS)
def test_a_term_finds_what_a_regular_expression_does(model, texts, query):
    expected = holds(texts, TWINS[query])
    assert expected.any() == (query != "zebra")
    np.testing.assert_array_equal(matches(model.fit, query), expected)


def test_terms_combine(model, texts):
    random = np.random.default_rng(0)
    for a, b, c, d in random.choice(list(TWINS), (25, 4)).tolist():
        has = {query: holds(texts, TWINS[query]) for query in (a, b, c, d)}
        for query, expected in {
            f"{a} OR {b} -{c}": (has[a] | has[b]) & ~has[c],
            f"{a} {b} OR {c} OR {d}": has[a] & (has[b] | has[c] | has[d]),
            f"-{a} AND -{b}": ~has[a] & ~has[b],
        }.items():
            np.testing.assert_array_equal(matches(model.fit, query), expected, query)


def test_real_posts_are_found_as_by_reading_each(real_data):
    posts = stbtm.read_posts(real_data / "sandy" / "posts.csv.gz")[:5000]
    fit = stbtm.fit(posts, topics=2, sweeps=1).fit
    read = [f" {' '.join(every_word(text))} " for text in posts["text"]]
    for query in ("the", "i", "new", "york", '"new york"', '"in the"', "*ing", "hurric*", "2", "i'm", "co*"):
        pattern = re.compile(f" {' '.join(word.pattern for word in parse(query).wanted[0][0])} ")
        assert matches(fit, query).tolist() == [bool(pattern.search(text)) for text in read], query


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (" ", "empty"),
        ('"no power', "not closed"),
        ('""', "no word"),
        ("?!", "no word"),
        *((query, "OR needs") for query in ("OR a", "a OR", "a OR OR b", "a OR -b", "-a OR b")),
        ("AND", "AND needs"),
        ("a - b", "must touch"),
        ("a NOT b", "minus"),
        ("(a b) OR c", "brackets"),
        *((query, "start or the end") for query in ("*", "ev*cu", "#*")),
        ("http://t.co/x", "Links"),
        ("a " * 501, "at most"),
    ],
)
def test_a_malformed_search_is_explained(model, query, message):
    with pytest.raises(stbtm.InputError, match=message):
        model.search(query)


def test_positive_words_are_the_known_words_asked_for(model):
    asked = positive_words(model.fit, 'evacu* OR "no power" -café')
    assert set(asked) == {"evacuate", "evacuation", "#evacuate", "power"}
    assert positive_words(model.fit, "-power") == []


def test_similar_posts_share_the_subject_and_are_not_found_by_the_search():
    posts = themed_posts()
    model = stbtm.fit(posts, topics=3, sweeps=10, embeddings=themed_embeddings(posts["theme"]))
    near = model.where(start="2024-03-10").similar_posts("piz* -soup", n=20)
    assert posts["theme"][near.index].tolist() == ["food"] * 20
    assert not near["text"].str.contains("pizza|soup").any()
    assert (near["time"] >= "2024-03-10").all()
    assert model.similar_posts("zebra").empty


def test_a_model_of_words_alone_says_that_it_has_no_similar_posts(themed_model):
    with pytest.raises(stbtm.InputError, match="words alone"):
        themed_model.similar_posts("pizza")


def test_products_are_those_of_each_posts_vector():
    posts = themed_posts(200)
    corpus = stbtm.fit(posts, topics=3, sweeps=1, embeddings=themed_embeddings(posts["theme"])).fit.corpus
    vectors, vector = corpus.vectors, np.random.default_rng(0).standard_normal(128)
    vectors.own.row[::2] = -1
    expected = [
        (vectors.own.table[row] if row >= 0 else vectors.words[corpus.tokens.of(post)].sum(0) / 5**0.5)
        @ vector
        for post, row in enumerate(vectors.own.row)
    ]
    np.testing.assert_allclose(vectors.products(corpus.tokens, vector) * 256, expected, rtol=0.01, atol=0.01)

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from made_up import themed_posts, topic_of
from test_tokens import as_tokens

import stbtm
from stbtm.corpus.repeats import REASONS, Status
from stbtm.corpus.similar_posts import JACCARD_OF_A_FAMILY, find_families


def fit_with(extra, **options):
    """The model of ordinary posts and then these, and the rows of `post_topics` for these."""
    posts = themed_posts(300, words=3)
    extra = pd.DataFrame(extra).assign(time=pd.Timestamp("2024-03-25", tz="UTC"))
    model = stbtm.fit(pd.concat([posts, extra], ignore_index=True), topics=3, sweeps=40, **options)
    return model, model.post_topics()[len(posts) :]


def test_a_template_is_fitted_three_times():
    texts = [f"tide swell reef at gauge{chr(97 + n // 26)}{chr(97 + n % 26)}x" for n in range(80)]
    model, found = fit_with({"user": "gauge", "text": texts})
    assert found["set_aside"].isna().sum() == 3
    assert set(found["set_aside"].dropna()) == {REASONS[Status.OWN_REPEAT]}
    assert set(found["topic"]) == {topic_of(model, "surf")}


def test_a_text_that_many_post_is_fitted_once_and_counted_every_time():
    copies = {
        "user": [f"fan{n}" for n in range(200)],
        "text": "powder sled lodge boots",
        "behavior": "retweet",
    }
    model, found = fit_with(copies)
    snow = topic_of(model, "snow")
    assert model.info["set_aside"][REASONS[Status.COPY]] == 199
    assert set(found["topic"]) == {snow}
    assert model.behaviors()["retweet"][snow] > 0.6
    assert model.behaviors("psi")["retweet"][snow] < 0.1
    assert fit_with(copies, keep_repeats=True)[0].info["fitted_posts"] == 500


def test_a_short_phrase_is_everyones_own():
    _, found = fit_with({"user": [f"fan{n}" for n in range(30)], "text": "icy winter"})
    assert found["set_aside"].isna().all()


def test_a_word_needs_five_authors():
    users = ["loud"] * 30 + [f"few{n}" for n in range(4)] + [f"enough{n}" for n in range(5)]
    model, found = fit_with({"user": users, "text": ["shouting"] * 30 + ["niche"] * 4 + ["shared"] * 5})
    assert found["topic"].notna().tolist() == [False] * 34 + [True] * 5
    assert "niche" in model.fit.corpus.vocabulary.words  # still there for locating


def test_shown_words_go_by_voices_and_not_by_uses():
    model, _ = fit_with({"user": "loud", "text": ["reef " * 400]})
    surf = topic_of(model, "surf")
    words = model.top_words(surf, n=15).set_index("word")
    assert words.index[0] == "reef"
    assert words["probability"].iloc[0] > 10 * words["probability"].iloc[1]
    assert words["voices"]["reef"] < 2 * words["voices"].median()


@given(st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=8), st.integers(1, 3))
def test_families_are_those_of_comparing_every_pair(sets, least_shared):
    group = np.arange(len(sets)) // 5
    family = find_families(as_tokens([sorted(words) for words in sets]), group, least_shared)
    for post, words in enumerate(sets):
        alike = [
            first
            for first in range(post)
            if family[first] == first
            and group[first] == group[post]
            and len(words & sets[first]) >= max(least_shared, JACCARD_OF_A_FAMILY * len(words | sets[first]))
        ]
        assert family[post] in (alike or [post])

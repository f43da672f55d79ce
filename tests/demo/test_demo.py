import random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from made_up import themed_follows

import stbtm
from stbtm.demo import cache, generate
from stbtm.demo.example import EXAMPLE_FILE, example_posts
from stbtm.demo.recipe import expand, read_recipe


def test_a_pattern_yields_exactly_its_alternatives():
    draw = random.Random(0).random
    texts = {expand("a (b|{slot} (e|f)|)!", {"slot": "c|d"}, draw) for _ in range(300)}
    assert texts == {"a b!", "a c e!", "a c f!", "a d e!", "a d f!", "a !"}


def test_the_seed_decides_the_corpus(demo):
    again = generate(0)
    pd.testing.assert_frame_equal(again.posts, demo.posts)
    pd.testing.assert_frame_equal(again.follows, demo.follows)
    assert (generate(1).posts["text"] == demo.posts["text"]).mean() < 0.001


def test_posts_are_finished_and_seldom_repeat(demo):
    text = demo.posts["text"]
    assert not text.str.contains(r"[(){}|]|  | \.").any()
    assert text.str.len().max() <= 280
    assert text.duplicated().mean() < 0.005


def test_each_topic_has_many_words_beyond_the_shared_chatter(demo):
    words = demo.posts["text"].str.replace(r"@\w+", "", regex=True).str.lower().str.split(r"\W+")
    used = demo.truth.assign(word=words).explode("word").drop_duplicates(["topic", "word"])
    particular = used[used.groupby("word")["topic"].transform("size") <= 3]
    assert particular.groupby("topic").size().min() >= 80


def test_the_text_alone_gives_each_posts_behavior(demo):
    from_text = stbtm.read_posts(demo.posts[["text"]])["behavior"]
    assert from_text.tolist() == demo.posts["behavior"].tolist()


def test_posts_name_only_accounts_that_their_author_follows(demo):
    named = demo.posts.assign(friend=demo.posts["text"].str.extract(r"@(\w+)")[0]).dropna()
    follows = set(demo.follows.itertuples(index=False, name=None))
    assert len(named) == (demo.posts["behavior"] != "post").sum()
    assert set(zip(named["user"], named["friend"], strict=True)) <= follows
    assert (demo.follows["follower"] != demo.follows["followee"]).all()


@pytest.mark.parametrize("trait", ["city", "interest"])
def test_authors_follow_those_like_them(demo, trait):
    of_user = demo.authors.set_index("user")[trait]
    alike = demo.follows["follower"].map(of_user) == demo.follows["followee"].map(of_user)
    assert alike.mean() > 3 * (of_user.value_counts(normalize=True) ** 2).sum()


def test_every_city_sleeps_in_its_own_night(demo):
    for city in demo.cities.itertuples():
        hour = demo.posts["time"][demo.truth["city"] == city.name].dt.tz_convert(city.zone).dt.hour
        assert hour.between(1, 4).sum() < hour.between(17, 20).sum() / 3, city.name


def test_local_topics_and_events_keep_to_their_cities_and_dates(demo):
    for topic in demo.topics.itertuples():
        cities = set(demo.truth["city"][demo.truth["topic"] == topic.topic])
        assert cities == set(topic.cities or demo.cities["name"]), topic.topic
    for event in demo.events.itertuples():
        assert demo.posts["time"][demo.truth["topic"] == event.topic].between(event.start, event.end).all()
        assert event.start > demo.posts["time"].min() + pd.Timedelta(days=7)


def test_the_example_upload_is_what_the_recipe_gives(demo):
    columns = ["id", "user", "time", "text", "lat", "lon", "place"]
    expected = example_posts(demo).reset_index(drop=True)
    pd.testing.assert_frame_equal(stbtm.read_posts(EXAMPLE_FILE)[columns], expected[columns])


@pytest.fixture(scope="module")
def found(demo, demo_model):
    """For each planted topic, the fitted topic that holds most of its posts."""
    return pd.crosstab(demo.truth["topic"], demo_model.post_topics()["topic"]).idxmax(axis=1)


def test_the_model_has_twenty_topics_and_is_labelled_synthetic(demo_model):
    assert demo_model.info["topics"] == 20
    assert demo_model.info["synthetic"] is True
    assert demo_model.info["name"] == "Synthetic demo"


def test_every_planted_topic_is_recovered_apart(demo, demo_model, found):
    assert found.is_unique, found[found.duplicated(keep=False)]
    right = (demo_model.post_topics()["topic"] == demo.truth["topic"].map(found)).fillna(False)
    assert right.groupby(demo.truth["topic"]).mean().min() > 0.9


def test_topics_show_their_key_words(demo, demo_model, found):
    shown = demo_model.topics().set_index("topic")["words"]
    for topic in demo.topics.itertuples():
        assert len(set(topic.words) & set(shown[found[topic.topic]])) >= 3, topic.topic


def test_the_planted_behaviors_are_recovered(demo_model, found):
    shares = demo_model.behaviors().set_index("topic")[["post", "retweet", "reply", "mention"]]
    assert shares["reply"].idxmax() == found["advice"]
    assert shares["retweet"].idxmax() == found["science"]
    for topic in read_recipe().topics:
        planted = np.array(topic.behaviors) / sum(topic.behaviors)
        assert shares.loc[found[topic.name]].tolist() == pytest.approx(planted, abs=0.1), topic.name


def test_the_best_bursts_are_the_planted_events(demo, demo_model, found):
    best = demo_model.bursts().head(len(demo.events)).set_index("topic")
    assert set(best.index) == set(found[demo.events["topic"]])
    for event in demo.events.itertuples():
        # A peak is the start of its day.
        assert event.start - pd.Timedelta(days=1) < best.loc[found[event.topic], "peak"] < event.end


def test_local_topics_stand_out_in_their_cities(demo, demo_model, found):
    places = demo_model.place_topics()
    for topic in demo.topics[demo.topics["cities"].map(bool)].itertuples():
        top = places[places["topic"] == found[topic.topic]].nlargest(len(topic.cities), "lift")
        assert set(top["name"]) == set(topic.cities), topic.topic


@pytest.mark.parametrize("method", ["best", "paper"])
@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("surf", "Great waves today, going surfing after work"),
        ("snow", "So much snow this morning, I had to shovel the driveway"),
        ("subway", "The subway is late again and the train is packed"),
    ],
)
def test_an_ordinary_sentence_is_located_where_its_topic_lives(demo, demo_model, topic, text, method):
    cities = demo.topics.set_index("topic").loc[topic, "cities"]
    assert set(demo_model.locate(text, top=3, method=method)["name"]) <= set(cities)


@pytest.mark.parametrize(("spot", "city"), [("Bondi", "Sydney"), ("Waikiki", "Honolulu")])
def test_a_landmark_decides_between_cities(demo_model, spot, city):
    assert demo_model.locate(f"Nice waves at {spot}")["name"].iloc[0] == city


@pytest.fixture
def fits(themed_model, monkeypatch, tmp_path):
    """An empty cache, and the list of the fits asked for since. A small model stands in for the demo's."""
    calls, demo = [], SimpleNamespace(posts=None, topics=[], follows=themed_follows())
    monkeypatch.setenv("STBTM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "generate", lambda: demo)
    monkeypatch.setattr(stbtm, "fit", lambda posts, **settings: calls.append(settings) or themed_model)
    return calls


def test_the_second_call_reads_the_cache(fits):
    assert cache.demo_model().digest == cache.demo_model().digest
    assert len(fits) == 1


def test_a_damaged_cache_is_fitted_again_and_mended(fits):
    cache.demo_model()
    path = cache.cache_path()
    path.write_bytes(path.read_bytes()[:5000])
    cache.demo_model()
    cache.demo_model()
    assert len(fits) == 2


def test_an_unwritable_cache_still_gives_the_model(fits, themed_model, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's way")
    assert cache.demo_model().digest == themed_model.with_follows(themed_follows()).digest


@pytest.mark.parametrize(("folder", "file"), [("RECIPE_FOLDER", "world.toml"), ("PACKAGE_FOLDER", "fit.py")])
def test_an_edit_replaces_the_cached_model_and_no_other_file(fits, monkeypatch, tmp_path, folder, file):
    monkeypatch.setattr(cache, folder, tmp_path)
    (tmp_path / file).write_text("size = 1")
    cache.demo_model()
    own = tmp_path / "cache" / "demo-mine.stbtm"
    own.touch()
    (tmp_path / file).write_text("size = 2")
    cache.demo_model()
    assert len(fits) == 2
    assert set(own.parent.iterdir()) == {own, cache.cache_path()}

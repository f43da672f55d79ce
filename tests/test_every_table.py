"""Every table of a filtered and edited model, against a plain pandas count of the synthetic input.

The count takes two things from the model: `post_topics()` before any edit or filter, and the groups of repeats.
"""

import json
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from made_up import HOMES, THEMES

import stbtm
from stbtm.corpus.repeats import REASONS, Status
from stbtm.model.comparison_models import as_kind

WORDS = [
    *THEMES.values(),
    "guitar drums chorus album concert melody stage lyrics vinyl bass piano singer encore rhythm tour",
    "goal referee league striker stadium penalty coach keeper derby trophy season tackle pitch score fans",
]
TOWNS = {"Honolulu": HOMES["surf"], "Denver": HOMES["snow"], "Chicago": HOMES["food"]}
QUAKE = ["tremor", "shaking", "epicenter", "aftershock", "magnitude", "rumble", "sirens", "rubble"]
BEHAVIORS = ["post", "reply", "retweet"]
REPEATS = [REASONS[Status.OWN_REPEAT], REASONS[Status.COPY]]
TOPICS = 7  # more than there are themes, so that some are split
USER, TOWN, PHRASE = "author1", "Denver", "king of the hill"

# A filter by time or place drops the posts that have none, so the first keeps them. Each has its counting.
FILTERS = {
    "column and behavior": (
        {"columns": {"source": ["web", "phone"]}, "behaviors": ["post", "reply"]},
        "source != 'tablet' and behavior != 'retweet'",
        "all",
    ),
    "dates and places": (
        {"start": "2024-03-03", "end": "2024-03-16", "places": ["Denver", "Chicago"]},
        "3 <= day.dt.day <= 16 and town in ['Denver', 'Chicago']",
        "fitted",
    ),
}

NO_COUNTS = {
    "gives a model, whose tables are checked": """
        where counting filtered unfiltered at_any_time of rename merge hide show undo with_authors with_follows
        without_follows split with_theme without_theme with_labels without_last_label pin unpin""",
    "is about the labels, which tests/themes checks": "to_label coded_posts export_sheet coding",
    "describes the words as fitted, which no filter changes": """
        top_words distinctive_words background_words shown_words word_scores""",
    "comes from the sampler's estimates": "estimates topic_drivers run",
    "answers for new posts": "transform locate",
    "draws or lists figures, whose tables are checked": "plot pins",
    "is a forecast": "labels_needed",
    "ranks accounts by their follows": "recommend behavior_indices",
    "is a name, a setting or a key": """
        labels labelled topic_ids check_topic filters span settings digest cache cache_key
        has_authors has_coordinates has_places has_times is_shared""",
}


def synthetic_posts(count=4000, authors=90, quake=150):
    """Five themes, an earthquake on 11 March, repeats, and posts without words, author, time or place."""
    random = np.random.default_rng(0)
    author, row = random.integers(authors, size=count), np.arange(count)
    theme = np.where(random.random(count) < 0.6, author % 5, random.integers(5, size=count))
    town = random.choice(list(TOWNS), count)
    texts = pd.Series([" ".join(random.choice(WORDS[each].split(), 4)) for each in theme])
    texts[(theme == 1) & (row % 3 == 0)] += f" {PHRASE}"
    texts[(town == TOWN) & (row % 5 == 0)] += " broncos"
    texts[:quake] = [
        f"earthquake {random.choice(QUAKE)} {random.choice(WORDS[1].split())}" for _ in row[:quake]
    ]
    texts[-60:] = np.repeat([" ".join(words.split()[:7]) for words in WORDS], 12)
    day = np.where(row < quake, 10, random.integers(20, size=count))
    seconds = day * 86400 + random.integers(86400, size=count)
    posts = pd.DataFrame(
        {
            "user": [f"author{number}" for number in author],
            "time": pd.Timestamp("2024-03-01", tz="UTC") + pd.to_timedelta(seconds, unit="s"),
            "text": texts.mask(random.random(count) < 0.08, "it is what it is"),
            "behavior": random.choice(BEHAVIORS, count, p=[0.5, 0.3, 0.2]),
            "lat": [TOWNS[name][0] for name in town],
            "lon": [TOWNS[name][1] for name in town],
            "town": town,
            "source": random.choice(["web", "phone", "tablet"], count),
            "row": row.astype(str),
        }
    )
    for columns in (["user"], ["time"], ["lat", "lon", "town"]):
        posts.loc[random.random(count) < 0.05, columns] = None
    return posts


class Case(NamedTuple):
    model: stbtm.Model
    everything: pd.DataFrame  # the input, with each post's topic as edited
    chosen: pd.DataFrame  # the posts that pass the filter
    counted: pd.DataFrame  # those of them that have a topic and, unless all count, are no repeats
    topic: int  # merged and renamed
    hidden: int
    folder: Path


@pytest.fixture(scope="module")
def fitted():
    posts = synthetic_posts()
    model = stbtm.fit(posts, topics=TOPICS, sweeps=40, timezone="UTC")
    return model, posts.join(model.post_topics()).assign(
        group=model.fit.corpus.repeat_group,
        day=posts["time"].dt.floor("D"),
        author=posts["user"].fillna("unsigned " + posts["row"]),
    )


@pytest.fixture(scope="module", params=FILTERS)
def case(request, fitted, tmp_path_factory):
    model, posts = fitted
    topic, merged, hidden = (usual_topic(posts, word) for word in ("earthquake", "pizza", "surf"))
    parts, query, counting = FILTERS[request.param]
    model = model.merge([topic, merged]).hide(hidden).rename(topic, "Mine").where(**parts).counting(counting)
    posts = posts.assign(topic=posts["topic"].replace({merged: topic, hidden: pd.NA}))
    is_repeat = posts["set_aside"].isin(REPEATS) & (posts["behavior"] != "retweet")
    posts["counted"] = posts["topic"].notna() & (~is_repeat | (counting == "all"))
    chosen = posts.query(query)
    counted = chosen[chosen["counted"]].astype({"topic": int})
    return Case(model, posts, chosen, counted, topic, hidden, tmp_path_factory.mktemp("tables"))


def holds(posts, word):
    return posts["text"].str.contains(rf"\b{word}\b")


def usual_topic(posts, word):
    return int(posts["topic"][holds(posts, word)].mode()[0])


def on_topic(case):
    return case.counted[case.counted["topic"] == case.topic]


def sizes(posts, *by):
    return posts.groupby(list(by)).size()


def authors(posts, *by):
    return posts.groupby(list(by))["author"].nunique()


def shares(posts, by):
    return posts[by].value_counts(normalize=True)


def agrees(table, by, whole=True, **expected):
    """Each named column holds the expected values, or 0 where pandas has no group. `whole`: no group is missing."""
    assert len(table) > 0
    found = table.set_index(by)
    for column, values in expected.items():
        if isinstance(values, pd.Series):
            assert not whole or values.index.isin(found.index).all(), f"{column} lacks rows"
            values = values.reindex(found.index, fill_value=0)
        np.testing.assert_allclose(found[column].to_numpy(float), values, atol=1e-9, err_msg=column)


def behaviors_agree(table, posts, by, smoothing=0):
    counts = pd.crosstab(posts[by], posts["behavior"]).reindex(columns=BEHAVIORS, fill_value=0) + smoothing
    expected = counts.div(counts.sum(axis=1), axis=0)
    found = table.set_index(by)[expected.columns]
    np.testing.assert_allclose(found, expected.reindex(found.index), atol=1e-9)


def lists_only(table, posts):
    assert len(table) > 0 and table.index.isin(posts.index).all()
    assert table["text"].tolist() == posts["text"][table.index].tolist()
    assert table["topic"].tolist() == posts["topic"][table.index].tolist()


CHECKS = {}


def checks(*verbs):
    def register(check):
        CHECKS.update(dict.fromkeys(verbs, check))
        return check

    return register


# Topics.


def topics_agree(table, case):
    agrees(table, "topic", posts=sizes(case.counted, "topic"), share=shares(case.counted, "topic"))
    assert case.hidden not in table["topic"].tolist()
    assert table.set_index("topic")["label"][case.topic] == "Mine"


@checks("topics", "topic_map")
def topics(case, verb):
    topics_agree(verb(), case)


@checks("posts")
def posts(case, posts):
    assert posts.rows.tolist() == case.chosen.index.tolist()


@checks("counted")
def counted(case, posts):
    assert posts.rows.tolist() == case.counted.index.tolist()


@checks("topic_posts")
def topic_posts(case, counts):
    assert counts.tolist() == sizes(case.counted, "topic").reindex(range(TOPICS), fill_value=0).tolist()


@checks("info")
def info(case, info):
    assert [info[name] for name in ("all_posts", "posts", "counted_posts")] == [*map(len, case[1:4])]
    assert (info["authors"], info["places"]) == (case.chosen["user"].nunique(), case.chosen["town"].nunique())
    assert info["set_aside"] == {
        reason: (case.chosen["set_aside"] == reason).sum() for reason in REASONS.values()
    }


@checks("post_topics")
def post_topics(case, verb):
    assert len(verb()) == len(case.everything)
    assert verb()["topic"].dropna().to_dict() == case.chosen["topic"].dropna().to_dict()
    assert verb().query("counted").index.tolist() == case.counted.index.tolist()


@checks("column_values")
def column_values(case, verb):
    agrees(verb("source"), "value", posts=sizes(case.chosen, "source"))


@checks("typical_posts", "random_posts")
def posts_of_a_topic(case, verb):
    lists_only(verb(case.topic, n=200), on_topic(case))


@checks("search")
def search(case, verb):
    found = case.counted[holds(case.counted, "broncos")]
    posts = sizes(found, "topic")
    of_topic = (posts / sizes(case.counted, "topic")).dropna()
    agrees(verb("broncos"), "topic", posts=posts, share=shares(found, "topic"), of_topic=of_topic)


@checks("search_posts")
def search_posts(case, verb):
    lists_only(verb("broncos", n=200), case.counted[holds(case.counted, "broncos")])


@checks("similar_posts")
def similar_posts(case, verb):
    if case.model.fit.corpus.vectors is None:
        with pytest.raises(stbtm.InputError, match="words alone"):
            verb("broncos")
    else:
        lists_only(verb("broncos", n=200), case.counted[~holds(case.counted, "broncos")])


@checks("phrases")
def phrases(case, verb):
    topic = usual_topic(case.counted, PHRASE)
    uses = case.counted[holds(case.counted, PHRASE)].query("topic == @topic and set_aside.isna()")
    assert verb(topic).set_index("phrase")["authors"][PHRASE] == uses["author"].nunique()


@checks("compare")
def compare(case, verb):
    table = verb({"behaviors": "reply"})
    for side, query in (("first", "behavior == 'reply'"), ("second", "behavior != 'reply'")):
        posts = case.counted.query(query)
        expected = {
            side: shares(posts, "topic"),
            f"{side}_posts": sizes(posts, "topic"),
            f"{side}_authors": posts["author"].nunique(),
            f"{side}_all_posts": len(case.chosen.query(query)),
        }
        agrees(table, "topic", **expected)


@checks("shares")
def grouped_shares(case, verb):
    posts, table = sizes(case.counted, "source", "day", "topic"), verb(["source", "day"])
    agrees(table, ["source", "day", "topic"], posts=posts)
    agrees(table, ["source", "day"], total=sizes(case.counted, "source", "day"))


@checks("means")
def means(case, verb):
    rows = case.counted.astype({"row": float}).groupby(["source", "topic"])["row"]
    agrees(verb("row", "source").query("posts > 0"), ["source", "topic"], mean=rows.mean())


@checks("effects")
def effects(case, verb):
    table = verb("behavior").query("topic == @case.topic")
    share = (case.counted["topic"] == case.topic).groupby(case.counted["behavior"]).mean()
    np.testing.assert_allclose(
        sorted(table["estimate"]), sorted(share.drop("post") - share["post"]), atol=1e-9
    )


@checks("wording")
def wording(case, verb):
    table, replies = (
        verb({"behaviors": "reply"}, topic=case.topic),
        on_topic(case).query("behavior == 'reply'"),
    )
    writers = {word: replies[holds(replies, word)]["author"].nunique() for word in table["word"]}
    agrees(table, "word", first_authors=pd.Series(writers))


# Themes, whose posts need no topic.


def with_members(case):
    model = case.model.with_theme("Team", search="broncos")
    posts = case.chosen.join(model.theme_posts("Team")["member"])
    is_repeat = posts["set_aside"].isin(REPEATS) & (posts["behavior"] != "retweet")
    return model, posts[~is_repeat | (model.settings.counting == "all")]


@checks("theme_posts")
def theme_posts(case, _):
    members = with_members(case)[0].theme_posts("Team")["member"]
    assert members.tolist() == holds(case.everything, "broncos").tolist()


@checks("themes")
def themes(case, _):
    model, posts = with_members(case)
    agrees(model.themes(), "theme", posts=posts["member"].sum(), share=posts["member"].mean())
    agrees(
        model.timeline("Team"), "time", posts=sizes(posts.query("member"), "day"), total=sizes(posts, "day")
    )


# Repeats, which are listed whether they count or not.


@checks("repeats")
def repeats(case, verb):
    posts = case.chosen.query("group >= 0").sort_values("time", kind="stable")
    groups, table = posts.groupby("group"), verb()
    agrees(
        table, "group", posts=groups.size(), authors=groups["user"].nunique(), counted=groups["counted"].sum()
    )
    expected = groups.agg(text=("text", "first"), start=("time", "min"), end=("time", "max"))
    pd.testing.assert_frame_equal(
        table.set_index("group").sort_index()[expected.columns],
        expected,
        check_dtype=False,
        check_index_type=False,
    )


def largest_group(case):
    group = int(case.chosen.query("group >= 0")["group"].mode()[0])
    return group, case.chosen[case.chosen["group"] == group]


@checks("repeat_timeline")
def repeat_timeline(case, verb):
    group, posts = largest_group(case)
    agrees(verb(group), "time", posts=sizes(posts, "day"))


@checks("repeat_authors")
def repeat_authors(case, verb):
    group, posts = largest_group(case)
    agrees(verb(group), "user", posts=sizes(posts, "user"))


@checks("repeat_posts")
def repeat_posts(case, verb):
    group, posts = largest_group(case)
    lists_only(verb(group, n=200), posts)


# Behavior. Its shares add a hundredth of a post to each count.


@checks("behaviors")
def behaviors(case, verb):
    agrees(verb(), "topic", posts=sizes(case.counted, "topic"))
    behaviors_agree(verb(), case.counted, "topic", smoothing=0.01)


@checks("behavior_topics")
def behavior_topics(case, verb):
    agrees(verb(top=TOPICS), ["behavior", "topic"], posts=sizes(case.counted, "behavior", "topic"))


def kinds_agree(table, case, posts):
    """The same posts, under the topics of each other kind of model."""
    for kind, rows in table.groupby("kind"):
        if kind != "stbtm":
            posts_of_kind = posts.assign(
                topic=stbtm.Model.of(as_kind(case.model.fit, kind)).post_topics()["topic"]
            )
        agrees(rows, "topic", whole=False, posts=sizes(posts if kind == "stbtm" else posts_of_kind, "topic"))


@checks("behavior_entropy")
def behavior_entropy(case, verb):
    table = verb()
    assert table["kind"].nunique() == 4
    kinds_agree(table, case, case.counted)


@checks("behavior_splits")
def behavior_splits(case, verb):
    table = verb()
    assert len(table) > 0
    kinds_agree(table, case, case.counted)


# Time.


@checks("timeline")
def timeline(case, verb):
    table, posts = verb(), sizes(case.counted, "topic", "day")
    share = posts / posts.groupby("day").transform("sum")
    agrees(table, ["topic", "time"], posts=posts, share=share)
    agrees(table, "time", total=sizes(case.counted, "day"), authors=authors(case.counted, "day"))
    assert set(table["time"]) == set(case.chosen["day"].dropna())


def quake(case):
    return case.counted[holds(case.counted, "earthquake") & case.counted["day"].notna()]


def bursts_agree(table, case):
    assert table["label"].tolist() == ["Mine"]
    agrees(table, "topic", posts=len(quake(case)), authors=quake(case)["author"].nunique())


@checks("bursts")
def bursts(case, verb):
    bursts_agree(verb(), case)


@checks("burst_posts")
def burst_posts(case, verb):
    lists_only(verb(0, n=200), quake(case))


@checks("burst_places")
def burst_places(case, verb):
    agrees(verb(0), "name", posts=sizes(quake(case), "town"), authors=authors(quake(case), "town"))


# Places. Their shares are shrunk estimates, which tests/places checks.


def places_agree(table, case):
    posts = case.counted
    agrees(
        table,
        "name",
        posts=sizes(posts, "town"),
        authors=authors(posts, "town"),
        all_posts=sizes(case.chosen, "town"),
    )
    agrees(table, ["name", "topic"], whole=False, topic_posts=sizes(posts, "town", "topic"))
    assert set(table["name"]) == set(posts["town"].dropna())


def in_town(case):
    return case.counted[case.counted["town"] == TOWN]


@checks("place_topics", "leading_places")
def places(case, verb):
    places_agree(verb(), case)


@checks("topic_places")
def topic_places(case, verb):
    places_agree(verb(case.topic), case)


@checks("place_profile")
def place_profile(case, verb):
    agrees(verb(TOWN), "topic", topic_posts=sizes(in_town(case), "topic"))


@checks("place_words")
def place_words(case, verb):
    posts = in_town(case)[in_town(case)["set_aside"] != REASONS[Status.COPY]]
    table = verb(TOWN)
    agrees(table, "word", authors=[posts["author"][holds(posts, word)].nunique() for word in table["word"]])


@checks("place_behaviors")
def place_behaviors(case, verb):
    here, overall = in_town(case), shares(case.counted.dropna(subset="town"), "behavior")
    agrees(
        verb(TOWN), "behavior", posts=sizes(here, "behavior"), share=shares(here, "behavior"), overall=overall
    )


@checks("place_posts")
def place_posts(case, verb):
    lists_only(verb(TOWN, n=200), in_town(case))


@checks("topic_spread")
def topic_spread(case, verb):
    posts, by = on_topic(case), ("day", "town")
    agrees(verb(case.topic), ["time", "name"], posts=sizes(posts, *by), authors=authors(posts, *by))


# People.


def authors_agree(table, posts, whole=True):
    agrees(table, "user", whole, posts=sizes(posts, "user"))
    behaviors_agree(table, posts, "user")


def by_user(case):
    return case.counted[case.counted["user"] == USER]


@checks("authors")
def all_authors(case, verb):
    authors_agree(verb(), case.counted)
    agrees(verb(), "user", all_posts=sizes(case.chosen, "user"))


@checks("similar_authors")
def similar_authors(case, verb):
    authors_agree(verb(USER, min_similarity=0), case.counted, whole=False)


@checks("behavior_authors")
def behavior_authors(case, verb):
    authors_agree(verb("reply"), case.counted, whole=False)


@checks("topic_authors")
def topic_authors(case, verb):
    table, posts = verb(case.topic, top=1000), on_topic(case)
    authors_agree(table, posts)
    agrees(table, "user", of_topic=sizes(posts, "user") / len(posts))


@checks("author_topics", "author_behaviors")
def author_mix(case, verb):
    table, own = verb(USER), by_user(case)
    by = table.columns[0]
    agrees(table, by, posts=sizes(own, by), share=shares(own, by))
    agrees(table, by, whole=False, overall=shares(case.counted, by))


@checks("author_places")
def author_places(case, verb):
    agrees(verb(USER), "name", posts=sizes(by_user(case), "town"), share=shares(by_user(case), "town"))


@checks("author_timeline")
def author_timeline(case, verb):
    agrees(verb(USER, periods=1), ["topic", "time"], posts=sizes(by_user(case), "topic", "day"))


@checks("author_posts")
def author_posts(case, verb):
    lists_only(verb(USER, n=1000), by_user(case))
    assert len(verb(USER, n=1000)) == len(by_user(case))


# What leaves the model.


@checks("export")
def export(case, verb):
    read_xlsx = partial(pd.read_excel, engine="calamine")
    for ending, read in {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": read_xlsx}.items():
        tables = {}
        for name in ("posts", "topics", "bursts", "authors", "places"):
            verb(case.folder / f"{name}.{ending}", name)
            tables[name] = read(case.folder / f"{name}.{ending}")
        posts = tables["posts"].astype({"row": int}).set_index("row")
        assert posts.index.tolist() == case.chosen.index.tolist()
        assert posts["topic"].dropna().to_dict() == case.chosen["topic"].dropna().to_dict()
        assert posts.query("counted").index.tolist() == case.counted.index.tolist()
        topics_agree(tables["topics"], case)
        bursts_agree(tables["bursts"], case)
        authors_agree(tables["authors"], case.counted)
        places_agree(tables["places"], case)
    verb(case.folder / "places.geojson")
    features = json.loads((case.folder / "places.geojson").read_text("utf-8"))["features"]
    places_agree(pd.DataFrame([feature["properties"] for feature in features]), case)


@checks("report")
def report(case, verb):
    verb(case.folder / "report.html")
    page = (case.folder / "report.html").read_text("utf-8")
    assert f"Of {len(case.chosen):,} posts" in page
    for posts in sizes(case.counted, "topic"):
        assert f"<td>{posts:,}</td>" in page
    assert f"{len(case.counted):,} " in page and "Mine" in page


@checks("shareable")
def shareable(case, verb):
    shared = verb()
    topics_agree(shared.topics(), case)
    behaviors_agree(shared.behaviors(), case.counted, "topic", smoothing=0.01)
    agrees(shared.timeline(), ["topic", "time"], posts=sizes(case.counted, "topic", "day"))
    agrees(shared.place_topics(), ["name", "topic"], topic_posts=sizes(case.counted, "town", "topic"))
    assert shared.unfiltered().topics()["posts"].sum() == len(case.counted)
    with pytest.raises(stbtm.InputError):
        shared.show(case.hidden)


@checks("save")
def save(case, verb):
    verb(case.folder / "model.stbtm")
    counted = case.everything.query("counted")
    agrees(stbtm.load(case.folder / "model.stbtm").topics(), "topic", posts=sizes(counted, "topic"))


@checks("checks")
def checked_topics(case, verb):
    labels = case.model.with_labels(case.topic, dict.fromkeys(case.everything.index, True), check=True)
    share = shares(case.counted, "topic")[case.topic]
    agrees(labels.checks(), "subject", used=len(case.counted), share=1, recall=share, uncorrected=share)


@checks("refit")
def refit(case, verb):
    assert verb().posts.read()["row"].tolist() == case.chosen["row"].tolist()


@pytest.mark.parametrize("verb", CHECKS)
def test_a_table_agrees_with_pandas(case, verb):
    CHECKS[verb](case, getattr(case.model, verb))


def test_every_verb_is_checked_or_has_no_counts():
    listed = [*CHECKS, *" ".join(NO_COUNTS.values()).split()]
    assert sorted(name for name in dir(stbtm.Model) if not name.startswith("_")) == sorted(listed)


def test_the_input_has_every_awkward_kind_of_post(fitted):
    _, posts = fitted
    passing = posts.query(FILTERS["column and behavior"][1])
    assert passing[["user", "time", "town", "topic"]].isna().any().all()
    assert passing.dropna(subset="topic")["set_aside"].notna().any()

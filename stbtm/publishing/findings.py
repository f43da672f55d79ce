"""The few plain sentences with which the report opens. Their shares are plain counts of the counted posts."""

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from stbtm.bursts.tables import bursts
from stbtm.charts.wording import counted, moment, percent, period_name, posts_by
from stbtm.corpus.places import Places
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.summary import summarize
from stbtm.places.tables import local_authors
from stbtm.privacy.policy import Policy
from stbtm.privacy.pooling import ELSEWHERE, POOLED
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.themes.tables import themes
from stbtm.topics.tables import topic_table

_MAIN_TOPICS, _MOST_NAMED = 3, 2
_LEAST_LIFT = 1.5
_LEAST_SCORE = 20  # a G statistic; high, as it is the best of many pairs
_AT = {"hour": "on", "day": "on", "week": "in the", "month": "in"}
_BEHAVIORS = {"post": "Plain posts", "retweet": "Retweets", "reply": "Replies", "mention": "Mentions"}


def findings(model: Selection, policy: Policy, pooled: Places) -> list[str]:
    """`pooled` are the places that may be named."""
    topics = policy.redact(topic_table(model)).set_index("topic")
    names = {row.Index: f"“{row.label}”{' (a mixed topic)' * row.mixed}" for row in topics.itertuples()}
    sentences = [
        _size(model),
        _main_topics(topics, names),
        _event(model, policy, names),
        _places(model, policy, names, pooled),
        _behaviors(model, policy, names),
        *_themes(model, policy),
    ]
    return [sentence for sentence in sentences if sentence]


def _size(model: Selection) -> str:
    info, posts, periods = summarize(model), model.posts, model.fit.corpus.periods
    size = posts_by(info["posts"], info["authors"] or np.nan)
    if len(times := posts.time[posts.period >= 0]):
        ends = pd.DatetimeIndex([times.min(), times.max()], tz="UTC").tz_convert(periods.timezone)
        first, last = (
            period_name(end, periods.unit) if model.is_shared else moment(end, True) for end in ends
        )
        size += f", all of {first}" if first == last else f", from {first} to {last}"
    return (
        f"The report is about {size}{', which pass a filter' * bool(model.filters)}. "
        f"{info['counted_posts']:,} of them are counted in {counted(info['topics'], 'topic')}."
    )


def _main_topics(topics: pd.DataFrame, names: dict[int, str]) -> str:
    shares = topics["share"][topics["posts"] > 0].nlargest(_MAIN_TOPICS)
    (largest, share), *others = shares.items()
    following = " and ".join(f"{names[topic]} with {percent(part)}" for topic, part in others)
    lead = f"The largest topic is {names[largest]}, with {percent(share)} of the counted posts."
    return f"{lead} Next {'come' if others[1:] else 'comes'} {following}." if others else lead


def _event(model: Selection, policy: Policy, names: dict[int, str]) -> str:
    if not (model.counted.period >= 0).any():
        return ""
    found = bursts(model)
    found = policy.redact(found[found["authors"] >= LEAST_AUTHORS].head(1))
    return "".join(
        f"The strongest burst, a sudden rise in the use of some words, has {posts_by(row.posts, row.authors)} "
        f"and the words {', '.join(f'“{word}”' for word in row.words)}. It belongs to the topic "
        f"{names[row.topic]}, and peaked {_AT[row.period]} {period_name(row.peak, row.period)}."
        for row in found.itertuples()
    )


def _places(model: Selection, policy: Policy, names: dict[int, str], pooled: Places) -> str:
    posts = model.counted.where(model.counted.of(pooled.of_post) >= 0)
    places, place_of = pooled.table["name"], posts.of(pooled.of_post)
    is_named = ~(places.str.startswith(POOLED) | (places == ELSEWHERE)).to_numpy(bool)
    return " ".join(
        f"The topic {names[topic]} stands out in {policy.redact({'place': places.iloc[place]})['place']}, with "
        f"{percent(inside / in_place)} of its {in_place:,} posts against {percent(on_topic / len(posts))} "
        "in all places."
        for place, topic, inside, in_place, on_topic in _standing_out(posts, place_of, is_named, place_of)
    )


def _behaviors(model: Selection, policy: Policy, names: dict[int, str]) -> str:
    posts, behaviors = model.counted, policy.redact(list(model.fit.corpus.behaviors))
    kinds = [_BEHAVIORS.get(name, f"Posts of the behavior “{name}”") for name in behaviors]
    return " ".join(
        f"{kinds[kind]} make up {percent(inside / on_topic)} of {names[topic]}, against "
        f"{percent(of_kind / len(posts))} of all counted posts."
        for kind, topic, inside, of_kind, on_topic in _standing_out(
            posts, posts.behavior, np.ones(len(kinds), bool), posts.topic
        )
    )


def _standing_out(
    posts: Posts, group: np.ndarray, is_named: np.ndarray, within: np.ndarray
) -> list[tuple[int, ...]]:
    """Groups and topics that go together, each named once, with the posts of both, of the group and of the topic.

    An author has one vote `within` each place or topic, so that no busy account makes a finding alone.
    """
    if len(posts) == 0:
        return []
    counts = posts.count_by_topic(group, len(is_named))
    cell = group.astype(np.int64) * counts.shape[1] + posts.topic
    # A shared copy knows no authors, so there each post has a vote.
    author = posts.author_group if (posts.author >= 0).any() else np.arange(len(posts))
    author = local_authors(author, within, int(within.max()) + 1)[0]
    votes = np.bincount(cell, 1 / np.bincount(author)[author], counts.size).reshape(counts.shape)

    def expected(table: np.ndarray) -> np.ndarray:
        return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()

    score = 2 * (rel_entr(votes, expected(votes)) - votes + expected(votes))
    is_above = (votes > _LEAST_LIFT * expected(votes)) & (counts > _LEAST_LIFT * expected(counts))
    score = np.where(is_above & is_named[:, None] & (votes >= LEAST_AUTHORS), score, 0)
    found: list[tuple[int, ...]] = []
    while len(found) < _MOST_NAMED and score.max() >= _LEAST_SCORE:
        row, topic = map(int, np.unravel_index(score.argmax(), score.shape))
        found.append((row, topic, counts[row, topic], counts[row].sum(), counts[:, topic].sum()))
        score[row], score[:, topic] = 0, 0
    return found


def _themes(model: Selection, policy: Policy) -> list[str]:
    return [
        f"The theme “{row.theme}” makes up {percent(row.share)} of the posts (95% interval {percent(row.low)} to "
        f"{percent(row.high)}), after a check against labelled posts."
        for row in policy.redact(themes(model)).itertuples()
        if row.checked
    ]

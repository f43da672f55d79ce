"""A recommendation's grounds, as facts that a reader can check."""

import numpy as np

from stbtm.model.inference import fold_topics
from stbtm.model.selection import Selection
from stbtm.people.signals import Signals

_ALIKE_INTERESTS = 0.3
_MOST_REASONS = 3


def explain(model: Selection, signals: Signals, user: int, account: int) -> str:
    graph = signals.graph
    follows, followed = ("follows", "followed") if graph.is_follow_list else ("interacts with", "named")
    audience = "followers" if graph.is_follow_list else "correspondents"
    handle, followees, reasons = f"@{graph.accounts[user]}", graph.followees(user), []
    followers = graph.reverse[[account]].indices
    if user in graph.followees(account):
        reasons.append(f"{follows} {handle}")
    elif signals.named_by[user, account]:
        reasons.append(f"has named {handle} in posts")
    if len(followees):
        partner = followees[np.argmax(signals.co_follow[followees] @ signals.co_follow[account])]
        theirs = graph.reverse[[partner]].indices
        if both := len(np.intersect1d(followers, theirs)):
            shared_followee = f"@{graph.accounts[partner]}, whom {handle} {follows}"
            reasons.append(f"{followed} by {both:,} of the {len(theirs):,} {audience} of {shared_followee}")
    mine, theirs = fold_topics(signals.interests[[user, account]], model.edits.into)[:, model.topic_ids]
    if mine @ theirs >= _ALIKE_INTERESTS and (shared := np.minimum(mine, theirs)).max() > 0:
        reasons.append(f"also writes much on “{model.labels[model.topic_ids[shared.argmax()]]}”")
    if len(reasons) < _MOST_REASONS and len(followers):
        reasons.append(f"{followed} by {len(followers):,} in all")
    sentence = "; ".join(reasons) or "among the nearest in topics, though little speaks for anyone"
    return f"{sentence[0].upper()}{sentence[1:]}."

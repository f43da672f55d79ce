from stbtm.behavior.tables import behavior_rule
from stbtm.ui.behavior.models import entropy_view, splits_view
from stbtm.ui.behavior.topics import topics_view
from stbtm.ui.choices import switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.text import note

VIEWS = {
    "shares": "Shares",
    "space": "Topic map",
    "top": "Top topics",
    "entropy": "Entropy by model",
    "splits": "Split topics",
}

model = open_page(
    "What gets posted, retweeted, replied to?",
    "A bar holds the shares p of the behaviors in a topic. Its entropy, −Σ p ln p, is 0 where all of a topic's "
    "posts behave alike and highest where the behaviors are evenly mixed. A Twitter-LDA topic is split where it "
    "is the nearest, by the KL divergence of their words, to two or more topics of a model that sees behavior.",
)
if len(model.fit.corpus.behaviors) < 2:
    missing(
        "All these posts have the same behavior, so there is nothing to compare.",
        "Behavior is read from a column, or from texts that hold `RT @name` or `@name`.",
    )
view = switch("behavior-view", VIEWS, "shares")
if view == "entropy":
    entropy_view(model)
elif view == "splits":
    splits_view(model)
else:
    topics_view(model, view)
note(behavior_rule(model))

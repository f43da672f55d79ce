from stbtm.behavior.tables import behavior_rule, overall_shares
from stbtm.ui.behavior.views import entropy_view, splits_view, topics_view
from stbtm.ui.choices import switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.text import note

VIEWS = {"shares": "Shares", "space": "Topic map", "top": "Top topics"}
WITH_OTHER_MODELS = {"entropy": "Entropy by model", "splits": "Split topics"}

model = open_page(
    "What gets posted, retweeted, replied to?",
    "A bar holds the shares p of the behaviors in a topic. Its entropy, −Σ p ln p, is 0 where all of a topic's "
    "posts behave alike and highest where the behaviors are evenly mixed. A Twitter-LDA topic is split where it "
    "is the nearest, by the KL divergence of their words, to two or more topics of a model that sees behavior.",
)
if (model.ask(overall_shares) > 0).sum() < 2:
    missing(
        "All these posts have the same behavior, so there is nothing to compare.",
        "Widen the filter."
        if model.filters
        else "Behavior is read from a column, or from texts that hold `RT @name` or `@name`.",
    )
# A shared copy has no posts to fit other models to.
view = switch("behavior-view", VIEWS if model.is_shared else VIEWS | WITH_OTHER_MODELS, "shares")
if view == "entropy":
    entropy_view(model)
elif view == "splits":
    splits_view(model)
else:
    topics_view(model, view)
note(model.ask(behavior_rule))

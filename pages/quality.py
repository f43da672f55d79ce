from stbtm.ui.choices import switch
from stbtm.ui.frame import open_page
from stbtm.ui.quality.followees import show_followees
from stbtm.ui.quality.locations import show_locations
from stbtm.ui.quality.topic_counts import show_topic_counts
from stbtm.ui.quality.topics import show_topics

SECTIONS = {
    "topics": ("Topics", show_topics),
    "how-many-topics": ("How many topics", show_topic_counts),
    "locations": ("Locating", show_locations),
    "followees": ("Whom to follow", show_followees),
}

model = open_page(
    "Can I trust this model?",
    "A test fits the model again, with the same settings, on part of all its posts. It then asks about the rest, "
    "and sets the answers beside those of simpler methods. The open model does not change.",
    filtered=False,
    needs_posts=True,
)
section = switch("section", {name: label for name, (label, _) in SECTIONS.items()}, "topics")
SECTIONS[section][1](model)

from stbtm.ui.choices import switch
from stbtm.ui.frame import open_page
from stbtm.ui.quality.followees import show_followees
from stbtm.ui.quality.locations import show_locations
from stbtm.ui.quality.topic_counts import show_topic_counts
from stbtm.ui.quality.topics import show_topics

SECTIONS = {
    "topics": show_topics,
    "how-many-topics": show_topic_counts,
    "locations": show_locations,
    "followees": show_followees,
}

model = open_page(
    "Can I trust this model?",
    "A test fits the model again, with the same settings, on part of all its posts. It then asks about the rest, "
    "and sets the answers beside those of simpler methods. The open model does not change.",
    filtered=False,
    needs_posts=True,
)
section = switch(
    "section", {name: name.replace("-", " ").capitalize() for name in SECTIONS}, next(iter(SECTIONS))
)
SECTIONS[section](model)

from stbtm.ui.choices import switch
from stbtm.ui.frame import open_page
from stbtm.ui.quality.followees import show_followees
from stbtm.ui.quality.locations import show_locations

SECTIONS = {
    "locations": show_locations,
    "followees": show_followees,
}

model = open_page(
    "Can I trust this model?",
    "A test fits the model again, with the same settings, on part of its posts. It then asks about the rest, "
    "and sets the answers beside those of simpler methods. The open model does not change.",
)
section = switch("section", {name: name.capitalize() for name in SECTIONS}, next(iter(SECTIONS)))
SECTIONS[section](model)

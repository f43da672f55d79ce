from stbtm import InputError
from stbtm.ui.choices import switch
from stbtm.ui.compare.effects import effects_view
from stbtm.ui.compare.shares import averages_view, shares_view
from stbtm.ui.compare.two_groups import two_groups_view
from stbtm.ui.compare.wording import wording_view
from stbtm.ui.frame import open_page
from stbtm.ui.text import problem

VIEWS = {
    "shares": ("Shares", shares_view),
    "groups": ("Two groups", two_groups_view),
    "effects": ("Effects", effects_view),
    "wording": ("Wording", wording_view),
    "averages": ("Averages", averages_view),
}

model = open_page(
    "How do groups differ?",
    "**Shares** gives a topic's part of each group's counted posts. **Two groups** sets two against each other, with "
    "their posts. **Effects** is a regression: the difference that goes with a trait when others are held equal. "
    "**Wording** finds the words that tell two groups apart within a topic. **Averages** gives the mean of a column "
    "of numbers. One person's posts resemble each other, so every interval treats authors, not posts, as independent.",
)
view = switch("compare-view", {name: label for name, (label, _) in VIEWS.items()}, "shares")
try:
    VIEWS[view][1](model)
except InputError as error:
    problem(error)

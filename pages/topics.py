from stbtm.ui.choices import switch
from stbtm.ui.frame import open_page
from stbtm.ui.topics.reading import list_view, map_view, profile_view
from stbtm.ui.topics.repeats import repeats_view
from stbtm.ui.topics.search import search_view

VIEWS = {
    "all": ("All topics", list_view),
    "map": ("Map and words", map_view),
    "one": ("One topic", profile_view),
    "search": ("Search", search_view),
    "repeats": ("Repeats", repeats_view),
}

model = open_page(
    "What do people talk about?",
    "A **topic** is a subject that the model found by itself, named after its typical words. A post has at most "
    "one. A topic's **share** is its part of the **counted** posts: those that have a topic and do not just "
    "repeat another post. **Filter** can count the repeats too. **Edit** renames, merges, splits or hides a topic.",
)
view = switch("topics-view", {name: label for name, (label, _) in VIEWS.items()}, "all")
VIEWS[view][1](model)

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
    "A post has at most one topic, and each of its words comes from that topic or from a background of common "
    "words. A topic's share is its part of the counted posts: those with a topic, less repeats unless "
    "**Filter** says to count them. The list prefers words that many "
    "authors use; the word chart shows φ, each word's probability within the topic. A word is marked in a post "
    "where it more likely came from the topic than from the background. Phrases are counted in at most "
    "20,000 random posts of a topic.",
)
view = switch("topics-view", {name: label for name, (label, _) in VIEWS.items()}, "all")
VIEWS[view][1](model)

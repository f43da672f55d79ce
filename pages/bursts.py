from stbtm.ui.bursts.each_topic import bursts_view
from stbtm.ui.bursts.together import together_view
from stbtm.ui.choices import switch
from stbtm.ui.frame import missing, open_page

VIEWS = {"bursts": ("Bursts", bursts_view), "together": ("Topics together", together_view)}

model = open_page(
    "What happened, and when?",
    "A line is a topic over time, scaled to its own peak. A diamond is a burst: far more authors used some "
    "words than their own last seven periods would predict. Hours, days, weeks and months are all searched, and "
    "an event is shown once, at its own time scale. Repeats, copies and words that rise every week "
    "do not count. Qu's score is the topic's rise in posts over the period before. A share is of the "
    "period's counted posts, and has a 95% interval; θₜ is the "
    "model's mix of topics for the posts that the period itself drove. A break in a line is a gap in the "
    "collection, and an open circle is a period that was only partly collected: neither is scored.",
)
if not model.has_times:
    missing("These posts have no times, so they have no timeline.", "Fit a file with a column of times.")
view = switch("bursts-view", {name: label for name, (label, _) in VIEWS.items()}, "bursts")
VIEWS[view][1](model)

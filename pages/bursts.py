from stbtm.ui.bursts.each_topic import bursts_view
from stbtm.ui.bursts.together import together_view
from stbtm.ui.choices import switch
from stbtm.ui.frame import missing, open_page

VIEWS = {"bursts": ("Bursts", bursts_view), "together": ("Topics together", together_view)}

model = open_page(
    "What happened, and when?",
    "Each line is a topic over time, scaled to its own peak. A diamond is a **burst**: far more authors than usual "
    "wrote the same words, over hours, days, weeks or months. Repeated posts and words that rise every week do "
    "not count. A break in a line is a gap in the collection, and an open circle is a time that was only partly "
    "collected.",
)
if not model.has_times:
    missing("These posts have no times, so they have no timeline.", "Fit a file with a column of times.")
view = switch("bursts-view", {name: label for name, (label, _) in VIEWS.items()}, "bursts")
VIEWS[view][1](model)

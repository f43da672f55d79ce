"""The report's methods paragraph, from the settings that the model was fitted with."""

from importlib.metadata import version

from stbtm.charts.wording import counted, left_off, period_name
from stbtm.model.selection import Selection
from stbtm.model.summary import summarize

_KINDS = {
    "stbtm": "ST-BTM, in which each post has one topic, drawn from its author, its place or its period",
    "blda": "B-LDA, in which each post has one topic, drawn from its author, and each topic has its behaviors",
    "tlda": "Twitter-LDA, in which each post has one topic, drawn from its author",
    "lda": "LDA, in which each word has a topic, drawn from its author",
}


def methods(model: Selection) -> str:
    return " ".join([*_data(model), *_fit(model), *_changes(model)])


def _data(model: Selection) -> list[str]:
    info, starts = summarize(model.unfiltered()), model.fit.corpus.periods.starts
    posts = counted(info["posts"], "synthetic post" if info["synthetic"] else "post")
    by = f" by {counted(info['authors'], 'author')}" if model.has_authors else ""
    sentences = [f"The data are {posts}{by}."]
    if model.has_times:
        first, last = (period_name(starts[end], info["period"]) for end in (0, -1))
        sentences.append(
            f"They were grouped by {info['period']} ({info['timezone']}), from {first} to {last}."
        )
    if info["off_timeline"]:
        sentences.append(left_off(info["off_timeline"]))
    if model.has_places:
        scheme = info["place_scheme"]
        kind = "by name" if scheme == "name" else f"as H3 cells of resolution {scheme.removeprefix('h3:')}"
        sentences.append(f"Their {counted(info['places'], 'place')} were taken {kind}.")
    for lead, counts in (
        ("Records left out", "left_out"),
        ("Posts set aside in fitting", "set_aside"),
    ):
        if listed := "; ".join(f"{count:,} ({why})" for why, count in info[counts].items() if count):
            sentences.append(f"{lead}: {listed}.")
    own = len(model.settings.corpus.stop_words)
    stop_words = f"Stop words{f', with {own:,} added by hand,' if own else ''} and rare words were removed"
    return [*sentences, f"{stop_words}, which left a vocabulary of {counted(info['vocabulary'], 'word')}."]


def _fit(model: Selection) -> list[str]:
    settings, run = model.settings, model.fit.run
    if settings.schedule.sweeps is not None:
        ending = "a number fixed beforehand"
    else:
        ending = "stopping at convergence" if run.converged else "stopping at the limit, before convergence"
    unused = () if settings.kind == "stbtm" else ("place", "time", "source")
    priors = ", ".join(
        f"{name} {value:.3g}" for name, value in run.priors._asdict().items() if name not in unused
    )
    return [
        f"The model is {_KINDS[settings.kind]}.",
        f"Gibbs sampling fitted {settings.topics} topics (seed {settings.seed}, preset “{settings.preset}”) in "
        f"{counted(run.sweeps, 'sweep')}, {ending}, and averaged {counted(run.samples, 'sample')}.",
        f"The priors at the end were: {priors}.",
        "Each post with a usable word was then given its likeliest topic.",
    ]


def _changes(model: Selection) -> list[str]:
    changed = {
        "merged into others": model.settings.topics - len(set(model.edits.into.tolist())),
        "hidden": len(model.edits.hidden),
        "named by hand": len(model.edits.names.keys() & model.labels.keys()),
    }
    sentences = []
    if listed := ", ".join(f"{count} {how}" for how, count in changed.items() if count):
        sentences.append(f"Topics changed after fitting: {listed}.")
    if model.filters:
        sentences.append(f"The figures count only the {counted(len(model.posts), 'post')} of a filter.")
    if model.is_shared:
        sentences.append(
            "The report was made from a shared copy of the model, which has fewer words and places than the "
            "fit had, which knows no authors, and in which the posts of quiet places trade periods."
        )
    return [*sentences, f"The report was written by stbtm {version('stbtm')}."]

"""The report's Methods: the data, the fit and the researcher's own steps, in words for a paper."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from stbtm.charts.wording import counted, left_off, percent, period_name, topic_name
from stbtm.meaning.embedding import MOST_ENCODED, OWN
from stbtm.meaning.encoders import ENGLISH, MULTILINGUAL
from stbtm.model.repeats import joined_accounts
from stbtm.model.selection import Selection
from stbtm.model.summary import origin_in_words, summarize
from stbtm.privacy.masker import MASK
from stbtm.privacy.policy import Policy
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.themes.checks import checks, population
from stbtm.themes.theme import themes_of

_KINDS = {
    "stbtm": "the space-time aware behavioral topic model (ST-BTM) of Qu et al. (2015), which builds on the "
    "behavior-topic model (B-LDA) of Qiu et al. (2013). Each post has one topic, drawn from its author, its place "
    "or its period, and each topic has its own words and behaviors",
    "blda": "the behavior-topic model (B-LDA) of Qiu et al. (2013). Each post has one topic, drawn from its "
    "author, and each topic has its own words and behaviors",
    "tlda": "Twitter-LDA (Zhao et al. 2011), a form of latent Dirichlet allocation in which each post has one "
    "topic, drawn from its author",
    "lda": "latent Dirichlet allocation (LDA; Blei et al. 2003), in which each word has a topic, drawn from its "
    "author",
}
_REFERENCES = {
    "Blei et al. 2003": "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet Allocation. Journal of "
    "Machine Learning Research 3, 993–1022.",
    "Qiu et al. 2013": "Qiu, M., Zhu, F. and Jiang, J. (2013). It Is Not Just What We Say, But How We Say Them: "
    "LDA-based Behavior-Topic Model. SIAM International Conference on Data Mining (SDM 2013).",
    "Qu et al. 2015": "Qu, Q., Chen, C., Jensen, C. S. and Skovsgaard, A. (2015). Space-Time Aware Behavioral Topic "
    "Modeling for Microblog Posts. Bulletin of the IEEE Computer Society Technical Committee on Data Engineering.",
    "Reimers and Gurevych 2019": "Reimers, N. and Gurevych, I. (2019). Sentence-BERT: Sentence Embeddings using "
    "Siamese BERT-Networks. Conference on Empirical Methods in Natural Language Processing (EMNLP 2019).",
    "Zhao et al. 2011": "Zhao, W. X., Jiang, J., Weng, J., He, J., Lim, E.-P., Yan, H. and Li, X. (2011). Comparing "
    "Twitter and Traditional Media Using Topic Models. European Conference on Information Retrieval (ECIR), 338–349.",
}
_SHARES = (
    "A group's share of a topic is the part of its counted posts that are on it. The 95% interval is Wilson's, "
    "widened by a design effect, as one author's posts tend to be alike."
)
_OF_FIGURES = {
    "shares": _SHARES,
    "timeline": _SHARES,
    "means": "A mean is over the counted posts that have a number. The 95% interval is Student's, widened by a "
    "design effect, as one author's posts tend to be alike.",
    "effects": "An effect comes from a least-squares regression of whether a post is on the topic, so it is a "
    "difference in shares. Its errors are clustered by author, with Bell and McCaffrey's correction (CR2), and "
    "p-values are corrected for all topics and terms by Benjamini and Hochberg's method.",
    "wording": "A word's score is the gap between two groups' rates of using it, in standard errors, with authors "
    "as the units.",
    "compare": "The intervals of a difference between two groups come from resampling authors.",
}


def methods(model: Selection, offensive: bool = False, figures: Iterable[str] = ()) -> str:
    """In paragraphs. `figures` names those that were pinned."""
    policy = Policy.for_publishing(model, offensive)
    paragraphs = [
        _data(model),
        _fit(model),
        [*_counting(model), *_themes(model, policy), *_checks(model, policy)],
        _figures(figures),
        [*_withheld(offensive), *_changes(model)],
    ]
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs if sentences)


def references(text: str) -> list[str]:
    """The works that it cites."""
    return [work for citation, work in _REFERENCES.items() if citation in text.replace(". (", ". ")]


def _figures(names: Iterable[str]) -> list[str]:
    sentences = [*dict.fromkeys(_OF_FIGURES[name] for name in names if name in _OF_FIGURES)]
    caveat = "These take each post's topic as given, and do not allow for the uncertainty of the fit."
    return sentences and [*sentences, caveat]


def _withheld(offensive: bool) -> list[str]:
    return [
        "To protect the authors, the report leaves out handles, exact coordinates and the words of a single "
        f"author. Places of under {LEAST_AUTHORS} authors are pooled or left out, and no figure names "
        "another group that small.",
        *([] if offensive else [f"Offensive words are cut to a letter and {MASK}."]),
    ]


def _data(model: Selection) -> list[str]:
    info, starts = summarize(model.unfiltered()), model.fit.corpus.periods.starts
    posts = counted(info["posts"], "synthetic post" if info["synthetic"] else "post")
    by = f" by {counted(info['authors'], 'author')}" if model.has_authors else ""
    sentences = [f"The data are {posts}{by}."]
    sentences += origin_in_words([origin.public() for origin in model.settings.origins])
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
    settings, run, topics = model.settings, model.fit.run, model.edits.fitted_topics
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
        f"Collapsed Gibbs sampling fitted {topics} topics (seed {settings.seed}, preset “{settings.preset}”) in "
        f"{counted(run.sweeps, 'sweep')}, {ending}, and averaged {counted(run.samples, 'sample')}.",
        f"The priors at the end were: {priors}.",
        *_meaning(model),
    ]


def _meaning(model: Selection) -> list[str]:
    info = summarize(model.unfiltered())
    if info["encoder"] is None:
        return [
            "The topics go by words alone.",
            "Each post with a usable word was then given its likeliest topic.",
        ]
    # An encoder may be a folder of the user's.
    name = Path(info["encoder"]).name
    source = "supplied with the posts" if info["encoder"] == OWN else f"from the sentence encoder {name}"
    if name in (Path(ENGLISH).name, Path(MULTILINGUAL).name):
        source += ", a Sentence-BERT model (Reimers and Gurevych 2019)"
    return [
        f"Beside its words, each post contributed an embedding of its meaning, {source}.",
        "That is an addition of stbtm's to the published model.",
        *(
            [
                "The encoder read a sample of the posts, and the others' embeddings were estimated from their words."
            ]
            if info["encoder"] != OWN and info["all_posts"] > MOST_ENCODED
            else []
        ),
        "Each post was then given its likeliest topic, unless the cosine of its embedding with that topic's was "
        f"under {model.estimates.least_likeness[0]:.2g}.",
        f"That left {counted(info['fit_no_topic'], 'post')} ({percent(info['fit_no_topic'] / info['posts'])}) "
        "fitting no topic, and shares leave them out.",
    ]


def _counting(model: Selection) -> list[str]:
    if model.settings.counting == "all" or model.settings.corpus.keep_repeats:
        sentences = ["Shares count every post with a topic, repeats and copies too."]
    else:
        repeats = int(model.posts.has_topic.sum()) - len(model.counted)
        sentences = [
            "Shares count a template or a copied text only as often as it was fitted, and retweets in full, "
            f"which leaves out {counted(repeats, 'post')} with a topic."
        ]
    sizes = joined_accounts(model.fit)
    if len(joined := sizes[sizes > 1]):
        sentences.append(
            f"Elsewhere than in the total above, {len(joined):,} accounts that post the same texts count as "
            f"{counted(round((1 / joined).sum()), 'author')}."
        )
    if any(each.automated is False for each in model.filters):
        sentences.append("Accounts that look automated are left out.")
    return sentences


def _themes(model: Selection, policy: Policy) -> list[str]:
    if not (themes := themes_of(model)):
        return []
    sentences = [
        f"A classifier of the posts' {'words and meaning' if model.fit.vectors else 'words alone'} found those of "
        f"{counted(len(themes), 'theme')}, which the researcher defined. Themes may overlap, and their shares are "
        f"of {counted(len(population(model, themes[0].name)), 'post')}, with a topic or without."
    ]
    checked = {check.subject for check in model.coding.checks}
    for theme in themes:
        given = {kind: theme.as_json()[kind] for kind in ("description", "search")}
        start = " and ".join(f"the {kind} “{policy.redact(text)}”" for kind, text in given.items() if text)
        taught = "no labels"
        if answers := [yes for _, yes in theme.labels] + [each.label for each in theme.examples]:
            taught = f"{counted(len(answers), 'label')} ({sum(answers):,} yes)"
        sentences.append(
            f"The theme “{policy.redact(theme.name)}” began with {start}, and {taught} taught it."
        )
        if theme.name not in checked:
            sentences.append(
                "It is unchecked: its errors are unknown, and its share is not corrected for them."
            )
    return sentences


def _checks(model: Selection, policy: Policy) -> list[str]:
    table = checks(model)
    if table.empty:
        return []
    sentences = [
        "For a check, posts were labelled that taught nothing, and are taken as a uniform random sample of all posts.",
        "A corrected share weighs the rates of yes among the posts found and among the others by the sizes of "
        "those two groups, and takes teaching labels as they are.",
        "Brackets hold 95% intervals, which take the labels to be right.",
    ]
    for subject, row in zip(table["subject"], policy.redact(table).itertuples(), strict=True):
        name = (
            f"The theme “{row.subject}”"
            if isinstance(subject, str)
            else f"Topic {topic_name(subject, row.label)}"
        )
        lead = f"{name} was checked on {counted(row.labelled, 'post')}"
        if not row.used:
            sentences.append(f"{lead}, none of which is counted here, so its share is not corrected.")
            continue
        sentences.append(
            f"{lead}{f', {row.used:,} of them counted here' * (row.used < row.labelled)}: "
            f"precision {_estimate(row.precision, row.precision_low, row.precision_high)}, "
            f"recall {_estimate(row.recall, row.recall_low, row.recall_high)}, and a corrected share of "
            f"{_estimate(row.share, row.low, row.high)}, against {percent(row.uncorrected)} uncorrected."
        )
    if len(model.labels.keys() - set(table["subject"])):
        sentences.append("No other topic was checked.")
    return [*sentences, "All other figures are uncorrected."]


def _estimate(value: float, low: float, high: float) -> str:
    return "unknown" if pd.isna(value) else f"{percent(value)} ({percent(low)} to {percent(high)})"


def _changes(model: Selection) -> list[str]:
    changed = {
        "merged into others": model.settings.topics - len(set(model.edits.into.tolist())),
        "hidden": len(model.edits.hidden),
        "named by hand": len(model.edits.names.keys() & model.labels.keys()),
    }
    sentences = [
        f"Topic {step.topics[0]} was split by the same sampler, run on its posts alone, into topics "
        f"{', '.join(map(str, step.topics[:-1]))} and {step.topics[-1]}."
        for step in model.edits.splits
    ]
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

"""The same corpus under another of the four models, for the comparisons that Qiu et al. draw."""

from dataclasses import replace

from stbtm.model.fit import Fit
from stbtm.model.fitting import fit_corpus
from stbtm.model.settings import MOST_TOPICS, check_choice, check_whole, choose_settings
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.sampling.kinds import KINDS


def as_kind(
    fit: Fit,
    kind: str,
    topics: int | None = None,
    progress: ProgressCallback = ignore_progress,
    threads: int | None = None,
) -> Fit:
    """Fitted once while the model lives, with its words, seed, preset and by default its fitted number of topics."""
    check_choice("kind", kind, KINDS)
    if kind == fit.settings.kind and topics is None and not fit.vectors:
        return fit
    fit = fit.as_fitted
    own = fit.settings
    topics = check_whole("topics", own.topics if topics is None else topics, 2, MOST_TOPICS)
    if (kind, topics) == (own.kind, own.topics) and not fit.vectors:
        return fit
    fit.require_posts()
    settings = replace(own, kind=kind, topics=topics, encoder=None)
    if own.preset == "paper":
        published = choose_settings(kind, topics, None, own.seed, own.preset, None, own.corpus)
        settings = replace(settings, priors=published.priors, schedule=published.schedule)

    def report(step: Progress) -> None:
        progress(step._replace(stage=f"{KINDS[kind]}: {step.stage.lower()}"))

    return fit.cache.get(
        (as_kind, kind, topics),
        lambda: fit_corpus(replace(fit.corpus, vectors=None), fit.store, settings, threads, report),
    )

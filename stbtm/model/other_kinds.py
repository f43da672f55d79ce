"""The same corpus under another of the four models, for the comparisons that Qiu et al. draw."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from stbtm.model.fitted import Fitted
from stbtm.model.fitting import fit_corpus
from stbtm.model.post_store import PostStore
from stbtm.model.settings import MOST_TOPICS, check_choice, check_whole, choose_settings
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.sampling.kinds import KINDS

_fitted: WeakKeyDictionary[object, dict[tuple[str, int], Fitted]] = WeakKeyDictionary()


def as_kind(
    model: Fitted,
    kind: str,
    topics: int | None = None,
    progress: ProgressCallback = ignore_progress,
    threads: int | None = None,
) -> Fitted:
    """Fitted once while the model lives, with its words, seed and preset, and by default its number of topics."""
    check_choice("kind", kind, KINDS)
    own = model.settings
    topics = check_whole("topics", own.topics if topics is None else topics, 2, MOST_TOPICS)
    if (kind, topics) == (own.kind, own.topics):
        return model.unedited
    model.require_posts()
    known = _fitted.setdefault(model.posts, {})
    if (kind, topics) not in known:
        settings = replace(own, kind=kind, topics=topics)
        if own.preset == "paper":
            published = choose_settings(kind, topics, None, own.seed, own.preset, None, own.corpus)
            settings = replace(settings, priors=published.priors, schedule=published.schedule)

        def report(step: Progress) -> None:
            progress(step._replace(stage=f"{KINDS[kind]}: {step.stage.lower()}"))

        # A store of its own, or the entry would keep its key alive.
        posts = PostStore(*model.posts.parts)
        known[kind, topics] = fit_corpus(model.corpus, posts, settings, threads, report, locator=False)
    return known[kind, topics]

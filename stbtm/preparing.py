"""The results that would keep a page waiting. A large fit works them out once, and is saved with them."""

from stbtm.bursts.events import KeptEvents
from stbtm.model.fit import Fit
from stbtm.model.regions import PostRegions, post_regions
from stbtm.model.selection import Selection
from stbtm.privacy.words import WordAuthors
from stbtm.progress import Progress, ProgressCallback

PREPARED = (KeptEvents, PostRegions, WordAuthors)
MANY_POSTS = 100_000


def prepared(fit: Fit, progress: ProgressCallback) -> Fit:
    """A fit without these gives the same answers, and only takes longer the first time."""
    if fit.corpus.posts < MANY_POSTS:
        return fit
    model = Selection.of(fit)
    if model.has_times:
        progress(Progress("Finding bursts"))
        fit = fit.with_part(KeptEvents.of(fit))
    if model.has_places:
        progress(Progress("Finding each post's city, state and country"))
        fit = fit.with_part(post_regions(fit))
    progress(Progress("Finding the words that could identify an author"))
    return fit.with_part(WordAuthors.of(fit))

"""What other pages will need, prepared while the visitor reads the first one."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from stbtm import InputError, Model
from stbtm.bursts.tables import bursts
from stbtm.bursts.timeline import timeline
from stbtm.evaluation.topics import quick_scores
from stbtm.locate.reasons import example_texts
from stbtm.model.regions import post_regions
from stbtm.places.profile import word_authors_everywhere
from stbtm.places.tables import leading_places
from stbtm.privacy.policy import Policy

_WORTH_IT = 100_000  # posts
# A head start for the page that is being drawn.
_LEAST_SECONDS, _SECONDS_A_POST = 0.75, 2.5e-7

_one_at_a_time = threading.Lock()  # each pass over a large model takes a gigabyte
_wanted = ""  # the digest of the model last shown


def warm(model: Model) -> None:
    """Each analysis keeps its result, so a page that comes first merely does the work itself."""
    global _wanted
    if model.fit.corpus.posts >= _WORTH_IT:
        _wanted = model.digest
        model.cache.get((warm, model.digest), lambda: _start(model))


def _start(model: Model) -> None:
    passes: list[tuple[bool, Callable[[Model], object]]] = [
        (model.has_times, timeline),
        (model.has_places, leading_places),
        (model.has_places, lambda model: post_regions(model.fit)),
        (True, _prepare_presenting),
        (model.has_times, bursts),
        (model.has_places, word_authors_everywhere),
        (model.has_places, example_texts),
        (not model.is_shared, quick_scores),
    ]
    needed = [work for is_needed, work in passes if is_needed]
    threading.Thread(target=_work, args=(model, needed), name="stbtm-warm", daemon=True).start()


def _prepare_presenting(model: Model) -> None:
    """The first masked word takes a pass over every text."""
    Policy(model, presenting=True).redact(model.labelled())


def _work(model: Model, passes: list[Callable[[Model], object]]) -> None:
    time.sleep(_LEAST_SECONDS + _SECONDS_A_POST * model.fit.corpus.posts)
    for work in passes:
        with _one_at_a_time, suppress(InputError):  # the page that needs it will say what is wrong
            if model.digest == _wanted:  # an edit makes a new model
                work(model)

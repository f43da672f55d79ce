"""What other pages will need, prepared while the visitor reads the first one."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakSet, ref

from stbtm import InputError, Model
from stbtm.analysis.bursts import bursts
from stbtm.analysis.locate_reasons import example_texts
from stbtm.analysis.place_profile import word_voices_everywhere
from stbtm.analysis.places import leading_places
from stbtm.analysis.timeline import timeline
from stbtm.corpus.place_names import populated_places
from stbtm.evaluation.weak_topics import quick_scores
from stbtm.ui.session import ask_later

_WORTH_IT = 100_000  # posts
# A head start for the page that is being drawn.
_LEAST_SECONDS, _SECONDS_A_POST = 0.75, 2.5e-7

_warmed: WeakSet[Model] = WeakSet()
_one_at_a_time = threading.Lock()  # each pass over a large model takes a gigabyte
_latest: list[ref[Model]] = []


def warm(model: Model) -> None:
    """Each analysis keeps its result, so a page that comes first merely does the work itself."""
    if model.corpus.posts < _WORTH_IT or model in _warmed:
        return
    _warmed.add(model)
    _latest[:] = [ref(model)]
    passes: list[tuple[bool, Callable[[Model], object]]] = [
        (model.has_times, timeline),
        (model.has_places, leading_places),
        (model.has_places, lambda _: populated_places()),
        (model.has_times, bursts),
        (model.has_places, word_voices_everywhere),
        (model.has_places, ask_later(example_texts)),
        (not model.is_shared, ask_later(quick_scores)),
    ]
    needed = [work for is_needed, work in passes if is_needed]
    threading.Thread(target=_work, args=(model, needed), name="stbtm-warm", daemon=True).start()


def _work(model: Model, passes: list[Callable[[Model], object]]) -> None:
    time.sleep(_LEAST_SECONDS + _SECONDS_A_POST * model.corpus.posts)
    for work in passes:
        with _one_at_a_time, suppress(InputError):  # the page that needs it will say what is wrong
            if _latest[0]() is model:  # an edit makes a new model
                work(model)

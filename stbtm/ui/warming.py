"""The passes over all posts that pages will need, made while the visitor reads the first one."""

import threading
import time
from contextlib import suppress
from weakref import WeakSet

from stbtm import InputError, Model
from stbtm.analysis.bursts import bursts
from stbtm.analysis.place_profile import place_words
from stbtm.analysis.places import leading_places
from stbtm.corpus.place_names import populated_places

_WORTH_IT = 300_000  # posts
_HEAD_START_SECONDS = 1.0  # for the page that is being drawn

_warmed: WeakSet[Model] = WeakSet()


def warm(model: Model) -> None:
    """Each analysis keeps its result beside the model, so a page that comes first merely does the work itself."""
    if model.corpus.posts >= _WORTH_IT and model not in _warmed:
        _warmed.add(model)
        threading.Thread(target=_work, args=(model,), name="stbtm-warm", daemon=True).start()


def _work(model: Model) -> None:
    time.sleep(_HEAD_START_SECONDS)
    with suppress(InputError):  # the page that needs it will say what is wrong
        if model.has_places:
            populated_places()
            place_words(model, leading_places(model)["place"].iloc[0])
        bursts(model)

"""What other pages will need, prepared while the visitor reads the first one."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module

from stbtm import InputError, Model
from stbtm.bursts.tables import bursts
from stbtm.bursts.timeline import timeline
from stbtm.comparing.groups import ways
from stbtm.evaluation.topics import quick_scores
from stbtm.locate.gazetteer import load_world
from stbtm.locate.reasons import example_texts
from stbtm.locate.tables import answer_by_level
from stbtm.people.recommend import prepare_method
from stbtm.places.profile import word_authors_everywhere
from stbtm.places.tables import leading_places
from stbtm.preparing import MANY_POSTS
from stbtm.privacy.policy import Policy

# A head start for the page that is being drawn.
_LEAST_SECONDS, _SECONDS_A_POST = 0.75, 2.5e-7
# After each call of numpy or Arrow, a page waits for the other thread's turn to end. Python's own turns last 5 ms.
_TURN_SECONDS = 0.0003

_one_at_a_time = threading.Lock()  # each pass over a large model takes a gigabyte
_wanted = ""  # the digest of the model last shown


def warm(model: Model) -> None:
    """Each analysis keeps its result, so a page that comes first merely does the work itself."""
    global _wanted
    if model.fit.corpus.posts >= MANY_POSTS:
        _wanted = model.digest
        model.cache.get((warm, model.digest), lambda: _in_background(lambda: _work(model)))
    elif model.has_places:
        _start_loading_world()


@cache
def _start_loading_world() -> None:
    _in_background(load_world)


def _in_background(work: Callable[[], None]) -> None:
    sys.setswitchinterval(_TURN_SECONDS)
    timer = threading.Timer(_LEAST_SECONDS, work)
    timer.name, timer.daemon = "stbtm-warm", True
    timer.start()


def _work(model: Model) -> None:
    passes: list[tuple[bool, Callable[[Model], object]]] = [
        (model.has_times, timeline),
        (model.has_places, leading_places),
        (model.has_times, bursts),
        (True, ways),
        (model.has_places, _prepare_locating),
        (True, _prepare_presenting),
        (model.has_places, word_authors_everywhere),
        (not model.is_shared, quick_scores),
        (not model.is_shared, _prepare_wording),
        (bool(model.fit.vectors), _prepare_encoder),
        (True, _load_regression),
        (model.has_authors and not model.is_shared, _prepare_following),
    ]
    time.sleep(_SECONDS_A_POST * model.fit.corpus.posts)
    for is_needed, work in passes:
        with _one_at_a_time, suppress(InputError):  # the page that needs it will say what is wrong
            if is_needed and model.digest == _wanted:  # an edit makes a new model
                work(model)


def _prepare_locating(model: Model) -> None:
    example_texts(model)
    answer_by_level(model, "", None, None, None)


def _prepare_wording(model: Model) -> None:
    """The smallest topic will do to load its compiled code."""
    smallest = model.topic_ids[model.topic_posts[model.topic_ids].argmin()]
    model.wording({"topics": smallest}, {"topics": smallest})


def _load_regression(_: Model) -> None:
    import_module("statsmodels.regression.linear_model")


def _prepare_following(model: Model) -> None:
    prepare_method(model, "best")


def _prepare_encoder(model: Model) -> None:
    """A word of the vocabulary is found without reading any text."""
    model.similar_posts(model.fit.corpus.vocabulary.words[0], n=1)


def _prepare_presenting(model: Model) -> None:
    """The first masked word takes a look at the whole vocabulary."""
    Policy(model, presenting=True).redact(model.labelled())

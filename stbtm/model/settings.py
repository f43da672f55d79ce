"""Every choice that goes into a fit."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

from stbtm.corpus.build import CorpusSettings
from stbtm.corpus.periods import check_period_setting, choose_timezone
from stbtm.corpus.places import check_places_setting
from stbtm.errors import CallError, InputError
from stbtm.meaning.embedding import AUTO, OWN
from stbtm.sampling.kinds import KINDS
from stbtm.sampling.priors import Priors, check_priors
from stbtm.sampling.schedule import Schedule

DEFAULT_TOPICS = 20
COUNTINGS = ("fitted", "all")
MOST_TOPICS = 1000
PRESETS = ("default", "paper")

_QIU_TOPICS = 80
_QIU_PRIORS = {"word": 0.01, "background": 0.1, "behavior": 0.01, "switch": 10.0}
_QIU_SCHEDULE = Schedule(sweeps=400, samples=40, thinning=5, random_start=True)
_QU_SCHEDULE = Schedule(sweeps=1000, samples=60, thinning=10, random_start=True)


@dataclass(frozen=True)
class Origin:
    """The model that a refit took its posts from, and the filter that chose them."""

    model: str
    filter: str  # in words; empty where it took them all
    # Masked at the time, as only that model knows the authors who were left out.
    public_model: str
    public_filter: str
    words: tuple[str, ...] = ()  # that its searches asked for

    def public(self) -> "Origin":
        return replace(self, model=self.public_model, filter=self.public_filter, words=())


@dataclass(frozen=True)
class Settings:
    kind: str = "stbtm"
    topics: int = DEFAULT_TOPICS
    seed: int = 0
    preset: str = "default"
    schedule: Schedule = field(default_factory=Schedule)
    priors: dict[str, float | str] = field(default_factory=dict)
    corpus: CorpusSettings = field(default_factory=CorpusSettings)
    encoder: str | None = None  # as asked for; the corpus's vectors say which was used
    counting: str = "fitted"  # see `Selection.counting`; the sampler does not read it
    name: str = ""
    synthetic: bool = False
    behavior_column: str | None = None  # of the source; None where markers and the text told
    source_marks: tuple[str, ...] = field(default=(), compare=False)  # so that no export replaces the source
    left_out: dict[str, int] = field(
        default_factory=dict
    )  # records of the source that were no posts, by fate
    origins: tuple[Origin, ...] = ()  # of a refit: its first ancestor first, and its parent last


def choose_settings(
    kind: str,
    topics: int | None,
    sweeps: int | None,
    seed: int,
    preset: str,
    priors: Mapping[str, float | str] | None,
    corpus: CorpusSettings,
) -> Settings:
    """Check the user's choices before any work is done, and fill the rest from the preset."""
    check_choice("kind", kind, KINDS)
    check_choice("preset", preset, PRESETS)
    check_places_setting(corpus.places)
    check_period_setting(corpus.period)
    choose_timezone([], [], corpus.timezone)
    check_priors(priors or {})
    follows_qiu = preset == "paper" and kind != "stbtm"
    if topics is None:
        topics = _QIU_TOPICS if follows_qiu else DEFAULT_TOPICS
    topics = check_whole("topics", topics, 2, MOST_TOPICS)
    if corpus.min_authors is not None:
        corpus = replace(corpus, min_authors=check_whole("min_authors", corpus.min_authors, 1))

    schedule, preset_priors = Schedule(), {}
    if preset == "paper":
        schedule = _QIU_SCHEDULE if follows_qiu else _QU_SCHEDULE
        preset_priors = _QIU_PRIORS | ({"user": 50 / topics} if follows_qiu else {})
        corpus = replace(
            corpus, keep_repeats=True, keep_place_names=True, min_authors=corpus.min_authors or 1
        )
    if sweeps is not None:
        schedule = schedule._replace(sweeps=check_whole("sweeps", sweeps, 1))
    chosen = {
        name: value if isinstance(value, str) else float(value) for name, value in (priors or {}).items()
    }
    ordered = {name: value for name in Priors._fields if (value := (preset_priors | chosen).get(name))}
    seed, counting = check_whole("seed", seed, 0), "all" if corpus.keep_repeats else "fitted"
    return Settings(kind, topics, seed, preset, schedule, ordered, corpus, counting=counting)


def with_encoder(settings: Settings, encoder: str | os.PathLike | None, has_embeddings: bool) -> Settings:
    """Only our own model has meaning. The published ones, and the paper's settings, go by words alone."""
    if not (encoder is None or (isinstance(encoder, str | os.PathLike) and str(encoder).strip())):
        raise CallError(f'encoder cannot be {encoder!r}. Give "auto", None, an encoder\'s name or a folder.')
    if has_embeddings and encoder != AUTO:
        raise InputError("Give either an encoder or embeddings, not both.")
    name = (
        OWN if has_embeddings else None if encoder is None or str(encoder).lower() == "none" else str(encoder)
    )
    if settings.kind == "stbtm" and settings.preset != "paper":
        return replace(settings, encoder=name)
    if name not in (None, AUTO):
        raise CallError('An encoder or embeddings need the kind "stbtm" and the default preset.')
    return settings


def as_words(words: str | Iterable[str]) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else tuple(words)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} cannot be {value!r}. Use one of: {', '.join(choices)}.")


def check_whole(name: str, value: Any, least: int, most: int | None = None) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or value < least or (most is not None and value > most):
        span = f"from {least} to {most:,}" if most else f"of at least {least}"
        raise InputError(f"{name} cannot be {value!r}. Give a whole number {span}.")
    return int(value)

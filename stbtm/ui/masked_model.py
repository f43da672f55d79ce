"""A model whose every text is masked and whose every number is the real one."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from stbtm import Model
from stbtm.corpus.corpus import Corpus
from stbtm.masking.masker import Masker, stand_ins
from stbtm.model.following.recommender import Recommender
from stbtm.model.post_store import PostStore
from stbtm.publishing.pooling import centres


class MaskedPosts(PostStore):
    """Masks posts as they are read, so the size of the model does not matter."""

    def __init__(self, real: PostStore, masker: Masker) -> None:
        super().__init__(*real.parts)
        self.masker = masker

    def take(self, rows: np.ndarray, columns: list[str] | None = None) -> pd.DataFrame:
        return self.masker.table(super().take(rows, columns))

    def read(self, columns: list[str] | None = None) -> pd.DataFrame:
        return self.masker.table(super().read(columns))

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        return map(self.masker.table, super().batches(columns))


@dataclass(frozen=True, eq=False, repr=False)
class MaskedModel(Model):
    real: Model = field(kw_only=True)

    @property
    def digest(self) -> str:
        return f"masked-{super().digest}"

    def save(self, path: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        self.real.save(path, *args, **kwargs)


_masked_data: WeakKeyDictionary[PostStore, tuple[Corpus, MaskedPosts]] = WeakKeyDictionary()


def masked(model: Model) -> Model:
    """Always the same object for one model, as analyses keep their results beside it."""
    if isinstance(model, MaskedModel):
        return model
    # On the model itself: a weak table would keep it alive through `real`.
    if "_masked" not in vars(model):
        vars(model)["_masked"] = _mask(model)
    return vars(model)["_masked"]


def unmasked(model: Model) -> Model:
    """The real model, under the same filter."""
    if not isinstance(model, MaskedModel):
        return model
    real = model.real
    if model.selected is real.selected:
        return real
    return replace(real, original=real.unedited, selected=model.selected, post_topic=model.post_topic)


def _mask(model: Any) -> MaskedModel:
    if model.posts not in _masked_data:
        masker = Masker.of(model)
        _masked_data[model.posts] = _mask_corpus(model.corpus, masker), MaskedPosts(model.posts, masker)
    corpus, posts = _masked_data[model.posts]
    masker = posts.masker
    parts: dict[str, Any] = {part.name: getattr(model, part.name) for part in fields(model)} | {
        "corpus": corpus,
        "posts": posts,
        "recommender": model.recommender and _mask_accounts(model.recommender, masker),
        "author_table": None if model.author_table is None else masker.table(model.author_table),
        "edits": tuple(edit._replace(label=masker.text(edit.label)) for edit in model.edits),
        "original": model.original and masked(model.original),
    }
    return MaskedModel(**parts, real=model)


def _mask_corpus(corpus: Corpus, masker: Masker) -> Corpus:
    shown, authors = masker.corpus(corpus), len(corpus.author_names)
    handles = stand_ins(np.arange(len(corpus.handles)))
    # The middle of a place's posts may be somebody's front door.
    places = replace(shown.places, table=shown.places.table.assign(**centres(corpus.places.table)))
    return replace(shown, author_names=handles[:authors], other_handles=handles[authors:], places=places)


def _mask_accounts(recommender: Recommender, masker: Masker) -> Recommender:
    """Accounts that only the follow list names are numbered after those of the posts."""
    graph = recommender.signals.graph
    ids = masker.handles.get_indexer(graph.accounts)
    ids = np.where(ids >= 0, ids, len(masker.handles) + np.arange(len(ids)))
    signals = replace(recommender.signals, graph=replace(graph, accounts=stand_ins(ids)))
    return replace(recommender, signals=signals)

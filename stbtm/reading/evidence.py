"""What only many values can tell: the order of day and month or of two coordinates, and what a column means.

Each answer rests on a fixed number of a file's first telling values, so that none depends on the batches.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stbtm.reading.behavior import act_votes
from stbtm.reading.containers import Container
from stbtm.reading.coordinates import lon_first_votes
from stbtm.reading.fields import Match, match_fields
from stbtm.reading.options import ReadOptions
from stbtm.reading.times import day_first_votes

_VOTES = 5_000


class Question(NamedTuple):
    roles: tuple[str, ...]  # of the columns that can tell
    votes: Callable[[pa.Array], np.ndarray]  # for each cell: 1 for yes, -1 for no, 0 if it does not tell
    margin: int  # a rare mistyped value is outvoted, but a real mix proves nothing


DAY_FIRST = Question(("time", "date"), day_first_votes, 20)
LON_FIRST = Question(("coordinates",), lon_first_votes, 10)


class Evidence:
    def __init__(self, whole: Iterable[Container], options: ReadOptions) -> None:
        """`whole` has all the containers of the source, and is gone through only if a question needs it."""
        self._whole, self._options = whole, options
        self._own_answer = cache(self._answer_in)
        self._shared_answer = cache(self._answer_of_all)
        self._names_acts = cache(self._mostly_acts)

    def match(self, records: pa.RecordBatch, container: Container) -> Match:
        return match_fields(records.schema.names, self._options.for_file(container.name), self._names_acts)

    def answer(self, question: Question, container: Container | None) -> bool | None:
        """The file's own answer. In a folder with a file a day only the others may tell, and must agree."""
        own = self._own_answer(question, container) if container else None
        return self._shared_answer(question) if own is None else own

    @cached_property
    def _containers(self) -> list[Container]:
        return list(self._whole)

    def _answer_of_all(self, question: Question) -> bool | None:
        answers = {self._own_answer(question, container) for container in self._containers} - {None}
        return answers.pop() if len(answers) == 1 else None

    def _answer_in(self, question: Question, container: Container) -> bool | None:
        def votes() -> Iterator[np.ndarray]:
            for batch in container.batches():
                found = self.match(batch, container).columns
                if names := {name for role in question.roles for name in found[role][:1]}:
                    yield np.sum([question.votes(batch[name]) for name in names], axis=0)

        return _outcome(votes(), question.margin)

    def _mostly_acts(self, column: str) -> bool:
        batches = (batch for container in self._containers for batch in container.batches())
        return bool(_outcome((act_votes(b[column]) for b in batches if column in b.schema.names), 1))


def _outcome(batches: Iterator[np.ndarray], margin: int) -> bool | None:
    counted = np.zeros(0, np.int64)
    for votes in batches:
        counted = np.append(counted, votes[votes != 0])[:_VOTES]
        if len(counted) == _VOTES:
            break
    yes, no = (counted > 0).sum(), (counted < 0).sum()
    return bool(yes > no) if max(yes, no) > margin * min(yes, no) else None

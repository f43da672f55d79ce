"""Of several files, those with posts. The others, such as a collection's metadata, are passed over and counted.

A file is passed over only if another is more clearly one of posts. So a file alone is read, or refused with the cause.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property, partial
from itertools import chain, groupby, islice
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from stbtm.errors import InputError
from stbtm.reading.containers import Container, Source, containers_of, open_containers, source_files
from stbtm.reading.evidence import Evidence
from stbtm.reading.fields import match_fields
from stbtm.reading.files import File, has_usual_suffix, list_files, without_companions
from stbtm.reading.ledger import Fate, Ledger
from stbtm.reading.options import ReadOptions

_FILES_COMPARED = 100
_File = TypeVar("_File")


class _Holds(IntEnum):
    NO_TEXT = 0
    PROSE = 1  # as a README or a description of the collection does
    POSTS = 2


_REASONS = {_Holds.NO_TEXT: "no column holds posts' text", _Holds.PROSE: "its text seems to be notes"}


@dataclass(frozen=True, eq=False)
class _OneOfSeveral(Container):
    """It is judged by its first batch as that goes by, so that no file of posts is read twice."""

    why_not: Callable[[pa.RecordBatch | InputError], str | None] = field(kw_only=True)

    def judge(
        self, batches: Iterator[pa.RecordBatch], read: Ledger
    ) -> tuple[pa.RecordBatch | None, str | None]:
        """The first batch, and why the file is passed over, if it is. `read` is the ledger that they fill."""
        first = _first(batches)
        if first is None:
            return None, None if read.counts.total() or self.format == "empty" else "it has no rows"
        reason = self.why_not(first)
        if not isinstance(first, InputError):
            return first, reason
        if reason is None:
            raise first
        return None, reason

    def batches(self, ledger: Ledger | None = None) -> Generator[pa.RecordBatch, None, None]:
        own = Ledger()
        try:
            with closing(super().batches(own)) as batches:
                first, reason = self.judge(batches, own)
                if reason is None:
                    yield from () if first is None else (first,)
                    yield from batches
                    return
            own = Ledger()
            own.add(Fate.PASSED_OVER, 1, self.name, [(1, reason)])
        finally:
            if ledger is not None:
                ledger.absorb(own)


class SeveralFiles:
    def __init__(self, files: Sequence[tuple[Path, str]], options: ReadOptions, held: ExitStack) -> None:
        self._files, self._options, self._held = files, options, held
        self._with_posts: set[tuple[str, ...]] = set()  # the columns of files that were found to hold them

    def containers(self, which: slice = slice(None)) -> Iterator[Container]:
        opened = self._opened(which)
        start = list(islice(opened, 2))
        is_alone = len(start) == len(self._files) == 1
        for container in chain(start, opened):
            why_not = partial(self._why_not, container)
            yield container if is_alone else _OneOfSeveral(**vars(container), why_not=why_not)

    def _opened(self, which: slice) -> Iterator[Container]:
        def open_files(files: Iterator[File]) -> Iterator[Container]:
            return containers_of(files, self._options)

        def open_paths(paths: Iterator[tuple[Path, str]]) -> Iterator[Container]:
            return _leniently(open_files, list_files(paths, self._held), attrgetter("name"))

        return _leniently(open_paths, self._files[which], itemgetter(1))

    def _why_not(self, container: Container, first: pa.RecordBatch | InputError) -> str | None:
        holds = self._holds(container, first)
        if holds == _Holds.POSTS or holds >= self._best:
            return None
        if isinstance(first, InputError):
            return str(first)
        # A few rows may not show their text, where those of a file with the same columns do.
        return None if self._holds(container, first) == _Holds.POSTS else _REASONS[holds]

    @cached_property
    def _best(self) -> _Holds:
        best = _Holds.NO_TEXT
        for number, container in enumerate(self._opened(slice(None))):
            if (first := _first(container.batches())) is not None:
                best = max(best, self._holds(container, first))
            if best == _Holds.POSTS and number >= _FILES_COMPARED:
                break
        return best

    def _holds(self, container: Container, first: pa.RecordBatch | InputError) -> _Holds:
        is_usual = has_usual_suffix(container.name) or container.format in ("xlsx", "Parquet")
        if isinstance(first, InputError):
            # A damaged file of posts must stop the reading.
            return _Holds.POSTS if is_usual else _Holds.NO_TEXT
        names, options = tuple(first.schema.names), self._options.for_file(container.name)
        is_like_others = is_usual and options is self._options
        if (is_like_others and names in self._with_posts) or match_fields(names, options).columns["text"]:
            return _Holds.POSTS
        may_be_notes = not is_usual or (len(first) == 1 and not container.fixed_columns)
        match = Evidence([container], self._options).match(first, container)
        found = match.mapping
        if "text" not in (*found, *match.doubts):
            return _Holds.NO_TEXT
        is_chosen = (options.columns or {}).get("text")
        if may_be_notes and not is_chosen and not {*found, *match.doubts} >= {"user", "time"}:
            return _Holds.PROSE
        if is_like_others:
            self._with_posts.add(names)
        return _Holds.POSTS


def _leniently(
    open_all: Callable[[Iterator[_File]], Iterator[Container]],
    files: Iterable[_File],
    name_of: Callable[[_File], str],
) -> Iterator[Container]:
    """A file of an unusual name that does not open keeps its error until it is read, as it may be passed over."""
    for is_usual, run in groupby(files, lambda file: has_usual_suffix(name_of(file))):
        if is_usual:
            yield from open_all(run)
            continue
        for file in run:
            try:
                yield from open_all(iter([file]))
            except InputError as error:
                yield Container(name_of(file), "", partial(_refuse, error))


def _first(batches: Iterator[pa.RecordBatch]) -> pa.RecordBatch | InputError | None:
    try:
        return next(batches, None)
    except InputError as error:
        return error


def _refuse(error: InputError, ledger: Ledger) -> Iterator[pa.RecordBatch]:
    raise error


def post_files(source: Source) -> list[tuple[Path, str]]:
    """Each file on disk that may hold posts, with the name that messages give it."""
    return without_companions(source_files(source))


@contextmanager
def open_posts(source: Source, options: ReadOptions) -> Iterator[Iterator[Container]]:
    """As `open_containers`, but a file that is passed over yields no record."""
    with ExitStack() as held:
        if isinstance(source, pd.DataFrame):
            yield held.enter_context(open_containers(source, options))
        else:
            yield SeveralFiles(post_files(source), options, held).containers()


def first_look(container: Container) -> tuple[pa.RecordBatch | None, str | None]:
    """Its first batch, if it has one, and why it is passed over, if it is."""
    ledger = Ledger()
    batches = by_itself(container).batches(ledger)
    return (
        container.judge(batches, ledger)
        if isinstance(container, _OneOfSeveral)
        else (next(batches, None), None)
    )


def by_itself(container: Container) -> Container:
    """The same container, never passed over."""
    return Container(**{each.name: getattr(container, each.name) for each in fields(Container)})

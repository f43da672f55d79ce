"""The public verbs: read a source whole, in batches, or only its first rows."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NoReturn

import pandas as pd
import pyarrow as pa

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading.behavior import behavior_categories
from stbtm.reading.cells import as_text
from stbtm.reading.containers import Container, Source, no_posts
from stbtm.reading.conversion import Conversion
from stbtm.reading.evidence import Evidence
from stbtm.reading.fields import match_fields
from stbtm.reading.kept_columns import kept_columns
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.options import Columns, Keep, ReadOptions
from stbtm.reading.several_files import by_itself, open_posts
from stbtm.reading.verdicts import refuse_if_misread, warn_of_losses

_PREVIEW_ROWS = 100
# A preview looks this far for a date that tells day from month.
_PREVIEW_RECORDS, _PREVIEW_FILES = 100_000, 40


@dataclass(frozen=True)
class Preview:
    """A source's first rows as they are and as posts.

    `problem` says why `posts` is None, and `question` names the option that would settle it, if one does.
    `reasons` says why each field got its column. `doubt` is the question whole, with any columns to choose from.
    `file` is the name under which `columns` takes choices for this file alone.
    """

    format: str
    available: list[str]
    mapping: dict[str, str]
    raw: pd.DataFrame
    posts: pd.DataFrame | None
    problem: str | None
    question: str | None = None
    reasons: dict[str, str] = field(default_factory=dict)
    doubt: AmbiguousInput | None = None
    file: str = ""


def read_posts(
    source: Source,
    columns: Columns | None = None,
    keep: Keep | None = None,
    *,
    ledger: Ledger | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read posts into a table. Files lose their empty rows, broken lines and repeated posts.

    Parameters
    ----------
    source
        A file, a folder, a list of paths, or a DataFrame, which keeps every row, in order.
    columns
        `{field: column}`, where a column is not recognized. None switches a field off.
        `{"*.csv": {field: column}}` is for the files of that name or pattern alone.
    keep
        Further columns to carry along, or "all".
    ledger
        It is filled with what became of each record, with examples, in place of a warning.
    day_first
        True if 01/02/2024 is 1 February, and False if it is 2 January. It is needed only where no date tells.
    lon_first
        Whether a column of pairs, given as the field "coordinates", starts with the longitude.
    header, encoding
        Whether a table's first row names its columns, and a text file's encoding. By default both are detected.
    source_timezone
        The zone of clock times that are written without one. By default, UTC.

    Returns
    -------
    `id, user, time` (UTC), `text, behavior, lat, lon, place, targets`, then the columns in `keep`.
    `attrs["ledger"]` counts what became of the records.

    Example
    -------
    >>> stbtm.read_posts(pd.DataFrame({"Beitrag": ["RT @ann: big waves"]}), columns={"text": "Beitrag"})
    """
    filled = ledger or Ledger()
    batches = list(read_batches(source, columns, keep, ledger=filled, **options))
    if ledger is None:
        warn_of_losses(filled)
    categories = behavior_categories([name for batch in batches for name in batch["behavior"].cat.categories])
    for batch in batches:
        batch["behavior"] = batch["behavior"].cat.set_categories(categories)
    posts = pd.concat(batches, ignore_index=True)
    posts.attrs["ledger"] = filled.totals()
    return posts


def read_batches(
    source: Source,
    columns: Columns | None = None,
    keep: Keep | None = None,
    *,
    ledger: Ledger | None = None,
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """The rows of `read_posts`, at most 100,000 at a time, without holding the source whole."""
    settings = ReadOptions.from_keywords(columns=columns, keep=keep, **options)
    own = Ledger()  # the caller's may hold other sources, which must not sway the verdict on this one
    try:
        with open_posts(source, settings) as opened:
            containers = list(opened)
            settings.check_files([container.name for container in containers])
            evidence = Evidence(containers, settings)
            kept = kept_columns(containers, settings, evidence)
            yield from Conversion(containers, settings, kept, own, evidence).batches()
    finally:
        if ledger is not None:
            ledger.absorb(own)
    if own.posts == 0 and containers[0].is_file:
        refuse_as_empty(containers, own)
    refuse_if_misread(own)
    if ledger is None:
        warn_of_losses(own)


def preview(
    source: Source,
    columns: Columns | None = None,
    keep: Keep | None = None,
    *,
    files: Collection[str] | None = None,
    **options: Any,
) -> Preview:
    """The first rows of the first file that has any. Raises InputError only if there are no rows to show.

    With `files`, as a `FileLayout` names them, it is of those alone, even if they would be passed over.
    """
    settings, wanted = ReadOptions.from_keywords(columns=columns, keep=keep, **options), set(files or ())
    with open_posts(source, settings) as opened:
        if wanted:
            opened = islice((by_itself(each) for each in opened if each.name in wanted), len(wanted))
        passed, skipped = [], Ledger()
        for container in opened:
            passed.append(container)
            if first := next(filter(len, container.batches(skipped)), None):
                break
        else:
            refuse_as_empty(passed, skipped)
        match = match_fields(first.schema.names, settings)
        posts = problem = doubt = None
        try:
            starts = [_start_of(each) for each in (container, *islice(opened, _PREVIEW_FILES))]
            evidence = Evidence(starts, settings)
            match = evidence.match(first, container)
            posts = _first_posts(starts, settings, evidence)
        except InputError as error:
            problem, doubt = str(error), error if isinstance(error, AmbiguousInput) else None
    shown = first.drop_columns(LINE).slice(0, _PREVIEW_ROWS)
    names = shown.schema.names
    raw = pa.table([as_text(column) for column in shown.columns], names).to_pandas()
    return Preview(
        container.format_of(match),
        names,
        match.mapping,
        raw,
        posts,
        problem,
        question=doubt.option if doubt else None,
        reasons=match.reasons,
        doubt=doubt,
        file=container.name,
    )


def _first_posts(starts: list[Container], settings: ReadOptions, evidence: Evidence) -> pd.DataFrame:
    """A bad start is held against the source only if the rest of `starts` bears it out."""
    ledger = Ledger()
    kept = kept_columns(starts, settings, evidence)
    batches = Conversion(starts, settings, kept, ledger, evidence).batches()
    if (first := next(batches, None)) is None:
        refuse_as_empty(starts, ledger)
    try:
        refuse_if_misread(ledger)
    except InputError:
        deque(batches, maxlen=0)
        refuse_if_misread(ledger)
    return first.head(_PREVIEW_ROWS)


def _start_of(container: Container) -> Container:
    def read(ledger: Ledger) -> Iterator[pa.RecordBatch]:
        records = 0
        for batch in container.read(ledger):
            yield batch
            if (records := records + len(batch)) >= _PREVIEW_RECORDS:
                return

    return replace(container, read=read)


def refuse_as_empty(containers: Sequence[Container], ledger: Ledger) -> NoReturn:
    if cut := ledger.examples[Fate.CUT_OFF]:
        raise InputError(f"{cut[0].file} is cut off before its first post. Export or download it again.")
    refuse_if_misread(ledger)
    raise no_posts(containers[0].name if len(containers) == 1 else f"Each of the {len(containers):,} files")

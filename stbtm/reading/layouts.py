"""A source's files, sorted into those that are laid out alike and so share one mapping of columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import PurePosixPath
from typing import Any

from stbtm.reading.containers import Container, Source
from stbtm.reading.evidence import Evidence
from stbtm.reading.options import Choices, Columns, ReadOptions, names_file
from stbtm.reading.several_files import first_look, open_posts


@dataclass(frozen=True)
class FileLayout:
    """`mapping` and `reasons` are those of its first file. `passed_over` says why its files are not read."""

    mark: str  # the same whichever files have this layout
    files: list[str]
    format: str
    mapping: dict[str, str]
    reasons: dict[str, str]
    is_in_doubt: bool
    passed_over: str | None


def find_layouts(source: Source, **options: Any) -> list[FileLayout]:
    """In the files' order, those that are passed over last. The options and errors are those of `read_posts`."""
    settings = ReadOptions.from_keywords(**options)
    layouts: dict[str, FileLayout] = {}
    with open_posts(source, settings) as opened:
        containers = list(opened)
        evidence = Evidence(containers, settings)
        for container in containers:
            if found := _layout_of(container, evidence):
                layouts.setdefault(found.mark, found).files.append(container.name)
    return sorted(layouts.values(), key=lambda layout: layout.passed_over is not None)


def _layout_of(container: Container, evidence: Evidence) -> FileLayout | None:
    first, passed_over = first_look(container)
    if first is None:
        return FileLayout(passed_over, [], "", {}, {}, False, passed_over) if passed_over else None
    names = tuple(first.schema.names)
    if passed_over:
        kind = names if container.fixed_columns else PurePosixPath(container.name).name
        return FileLayout(_mark(kind, passed_over), [], container.format, {}, {}, False, passed_over)
    match = evidence.match(first, container)
    # JSON files of one layout differ in their keys.
    mark = _mark(names if container.fixed_columns else match.table.name or match.mapping)
    return FileLayout(
        mark, [], container.format_of(match), match.mapping, match.reasons, bool(match.doubts), None
    )


def _mark(*traits: object) -> str:
    return blake2b(repr(traits).encode(), digest_size=8).hexdigest()


def columns_by_layout(layouts: Sequence[FileLayout], choices: Sequence[Choices]) -> Columns:
    """The option `columns` that gives each layout its own choices."""
    if len(layouts) == 1:
        return choices[0]
    columns: dict[str, Mapping[str, str | None]] = {}
    for layout, chosen in zip(layouts, choices, strict=True):
        if chosen:
            others = [name for other in layouts if other is not layout for name in other.files]
            patterns = {f"*{PurePosixPath(name).suffix}" for name in layout.files}
            # Every file is held against every key, so thousands of names would be slow.
            is_apart = not any(names_file(pattern, name) for pattern in patterns for name in others)
            columns |= dict.fromkeys(sorted(patterns) if is_apart else layout.files, chosen)
    return columns

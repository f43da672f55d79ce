"""The source's further columns, settled before reading so that every batch has the same ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from stbtm.errors import InputError
from stbtm.reading.containers import Container
from stbtm.reading.evidence import Evidence
from stbtm.reading.fields import find_column, list_columns
from stbtm.reading.ledger import LINE
from stbtm.reading.options import ReadOptions


@dataclass
class Survey:
    """The columns of some containers, in the order in which they appear."""

    available: dict[str, None] = field(default_factory=dict)
    unused: dict[str, None] = field(default_factory=dict)  # that hold no field of a post
    finished: bool = False  # whether the table is one that stbtm has read before

    def lacks(self, names: Iterable[str]) -> bool:
        return not self.available.keys() >= set(names)

    def absorb(self, later: "Survey") -> None:
        if self.lacks(later.available):
            self.available |= later.available
            self.unused |= later.unused
            self.finished = later.finished

    def kept(self, options: ReadOptions, source_name: str) -> list[str]:
        if options.keep is None:
            return list(self.unused) if self.finished else []
        if options.keep == "all":
            return list(self.unused)
        wanted, available = options.named_to_keep, [*self.available]
        for name in wanted:
            if find_column(name, available) is None:
                raise InputError(f"{source_name} has no column {name!r} to keep. {list_columns(available)}")
        return wanted


def survey(containers: Iterable[Container], options: ReadOptions, evidence: Evidence) -> Survey:
    found, declared = Survey(), False
    for container in containers:
        if options.keep is None and container.is_file:
            break
        if container.stated_columns and not found.lacks(container.stated_columns):
            continue
        for batch in islice(container.batches(), 1 if container.fixed_columns else None):
            records = batch.drop_columns(LINE)
            names = records.schema.names
            if found.lacks(names):
                match = evidence.match(records, container)
                unused = {name: None for name in names if name not in match.used}
                found.absorb(Survey(dict.fromkeys(names), unused, match.table.finished))
                declared = match.is_declared
            if declared:
                break
    return found


def kept_columns(containers: list[Container], options: ReadOptions, evidence: Evidence) -> list[str]:
    return survey(containers, options, evidence).kept(options, containers[0].name)

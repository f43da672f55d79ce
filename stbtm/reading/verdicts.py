"""What the ledger of a whole source leads to: a refusal, a warning or nothing.

A short batch or a small file proves little, so shares are judged only here.
"""

import warnings

from stbtm.errors import InputError
from stbtm.reading.ledger import Fate, Ledger

# One stray value is a bad cell; this share of them is a wrong mapping.
_SWAPPED_SHARE = 0.1
_FEW_TIMES = 3
_WARNINGS = {
    Fate.BROKEN: "Broken lines were skipped",
    Fate.CUT_OFF: "Compressed files are cut off, and were read as far as they go",
    Fate.PASSED_OVER: "Files without posts were passed over",
    Fate.MAYBE_MERGED: "Texts were kept whole that may be several rows between two stray quotes",
    Fate.REJOINED: "Rows had too many cells, which were taken for pieces of a text with commas but no quotes",
    Fate.BAD_BYTES: "Lines hold bytes that are no text in the file's encoding, which were replaced by \ufffd",
    Fate.UNREADABLE_TIME: "Times that cannot be read were left missing",
    Fate.UNREADABLE_PLACE: "Coordinates that cannot be read were left missing",
    Fate.SWAPPED: "Coordinates with a latitude beyond 90 were left missing",
}


def refuse_if_misread(ledger: Ledger) -> None:
    """Raises InputError if most records are broken, most times unreadable, or the coordinates swapped."""
    refuse_if_mostly_broken(ledger, ledger.posts + ledger.counts[Fate.DUPLICATE])
    unreadable, readable = ledger.counts[Fate.UNREADABLE_TIME], ledger.with_time
    if unreadable > readable and (unreadable >= _FEW_TIMES or unreadable == ledger.posts):
        file, line, value = ledger.examples[Fate.UNREADABLE_TIME][0]
        raise InputError(
            f"{file}, line {line}: {value[:80]!r} cannot be read as a time, nor can most of its column. "
            "Write times like 2024-01-31 18:30:00+00:00, or choose another time column or none."
        )
    swapped = ledger.counts[Fate.SWAPPED]
    if swapped > _SWAPPED_SHARE * (swapped + ledger.with_point) and not ledger.with_far_longitude:
        file, line, value = ledger.examples[Fate.SWAPPED][0]
        raise InputError(
            f"{file}, line {line}: the latitude in {value} is not between -90 and 90. The lat and lon columns "
            "seem swapped: choose them the other way round."
        )


def refuse_if_mostly_broken(ledger: Ledger, whole_records: int, name: str = "") -> None:
    broken, whole = ledger.counts[Fate.BROKEN], whole_records + ledger.counts[Fate.NOTICE]
    if broken > whole:
        raise InputError(
            f"{name or 'The input'} is mostly broken: {broken:,} of {broken + whole:,} records cannot be read. "
            f"The first is {ledger.examples[Fate.BROKEN][0]}. "
            "Export the posts again; in a table, put double quotes around each text that holds a comma or a line break."
        )


def warn_of_losses(ledger: Ledger) -> None:
    """One warning, at the line that called the caller."""
    losses = [
        f"{what}: {ledger.counts[fate]:,}. The first is {ledger.examples[fate][0]}"
        for fate, what in _WARNINGS.items()
        if ledger.counts[fate]
    ]
    if losses:
        warnings.warn("\n".join(losses), stacklevel=3)

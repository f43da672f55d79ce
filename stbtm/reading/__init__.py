"""Files and DataFrames → the posts table.

A container (delimited text, JSON, a workbook, Parquet, a DataFrame) yields batches of raw records, a field
table says which columns hold what, and `normalise` turns each batch into posts.
"""

from stbtm.reading.behavior import BEHAVIORS
from stbtm.reading.containers import Source, stated_rows
from stbtm.reading.formats.known import POST_COLUMNS
from stbtm.reading.ledger import Fate, Ledger
from stbtm.reading.options import FIELDS, ReadOptions
from stbtm.reading.reader import Preview, preview, read_batches, read_posts

__all__ = [
    "BEHAVIORS",
    "FIELDS",
    "POST_COLUMNS",
    "Fate",
    "Ledger",
    "Preview",
    "ReadOptions",
    "Source",
    "preview",
    "read_batches",
    "read_posts",
    "stated_rows",
]

"""The largest input that is read. Each is well above what exports hold; docs/reference/formats.md states them."""

from stbtm.errors import InputError

UPLOAD_BYTES = 2 * 2**30  # Streamlit enforces it: maxUploadSize in .streamlit/config.toml
UNPACKED_BYTES = 200 * 2**30  # from one compressed file
UNPACKED_PER_PACKED_BYTE = 200  # once a file has unpacked to _ALWAYS_UNPACKED_BYTES
LINE_BYTES = 64 * 2**20  # one line of a table, or one JSON record or page
NESTING = 100
TEXT_CHARACTERS = 100_000
COLUMNS = 5_000
ARCHIVE_DEPTH = 4  # compressed files inside one another
WORKBOOK_BYTES = 2**30  # unpacked; a sheet is held in memory whole
WORKBOOK_CELLS = 30_000_000  # of one sheet, up to its last row and column

BATCH_BYTES = 128 * 2**20  # long records come in smaller batches, as an Arrow column of text ends at 2 GB

_ALWAYS_UNPACKED_BYTES = 16 * 2**20
_ORDINARY_CELL_BYTES = 200


def check_unpacked(unpacked: int, packed: int, name: str) -> None:
    if unpacked > UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than {UNPACKED_BYTES >> 30} GB. Split it into several files."
        )
    if unpacked > max(_ALWAYS_UNPACKED_BYTES, packed * UNPACKED_PER_PACKED_BYTE):
        raise InputError(
            f"{name} unpacks to more than {UNPACKED_PER_PACKED_BYTE} times its size, which posts do not. "
            "If you trust it, unpack it yourself and read the result."
        )


def check_repeats(spelled_out: int, cells: int, packed: int, name: str) -> None:
    """Workbooks and Parquet store a repeated value once. Short values may repeat as often as they like."""
    beyond_ordinary = spelled_out - cells * _ORDINARY_CELL_BYTES
    if beyond_ordinary > max(_ALWAYS_UNPACKED_BYTES, packed * UNPACKED_PER_PACKED_BYTE):
        raise InputError(
            f"{name} repeats long texts until they fill more than {UNPACKED_PER_PACKED_BYTE} times its size, "
            "which posts do not. If you trust it, save it as CSV and read that."
        )


def check_columns(count: int, name: str) -> None:
    if count > COLUMNS:
        raise InputError(f"{name} has more than {COLUMNS:,} columns. Save only the columns that you need.")

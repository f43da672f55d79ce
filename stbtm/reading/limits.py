"""The largest input that is read. Each is well above what exports hold; docs/your-data.md states them."""

UPLOAD_BYTES = 2_000 * 2**20
UNPACKED_BYTES = 200 * 2**30  # from one compressed file
UNPACKED_PER_PACKED_BYTE = 200  # checked once a file has unpacked to 64 MiB
LINE_BYTES = 64 * 2**20  # one line of a table, or one JSON record or page
NESTING = 100
TEXT_CHARACTERS = 100_000
COLUMNS = 5_000

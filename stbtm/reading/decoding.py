"""A file's bytes as text. Bytes that are no text in its encoding are replaced, and their lines counted."""

import codecs
import io
from collections.abc import Callable, Generator
from itertools import chain
from typing import IO, Any

import chardet
import numpy as np

from stbtm.reading.ledger import Fate, Ledger

SAMPLE_BYTES, _MOST_SAMPLES = 1 << 18, 32
_BLOCK_BYTES = 1 << 16  # one emoji makes a whole string four times as large, so short ones are faster
# No decoder gives half a surrogate pair, whereas posts do hold U+FFFD.
_BAD, _MARK_BAD = "\udfff", "stbtm.mark"
codecs.register_error(_MARK_BAD, lambda error: (_BAD, error.end))  # type: ignore[attr-defined]


def find_encoding(start: bytes, rest: IO[bytes]) -> str | None:
    """None if the bytes are no text. Plain ASCII tells nothing, so the sample is the first part that is not."""
    parts = chain([start], (rest.read(SAMPLE_BYTES) for _ in range(_MOST_SAMPLES)))
    sample = next((part for part in parts if not part.isascii()), start)
    if sample.isascii() and b"\0" not in sample:
        return "utf-8"  # an emoji may come later
    # One bad byte rules UTF-8 out for chardet, and collectors do cut emoji in two.
    sound = sample.decode(errors="ignore").encode()
    if len(sound) - len(sound.decode().encode("ascii", "ignore")) > 2 * (len(sample) - len(sound)):
        sample = sound
    return chardet.detect(sample, max_bytes=SAMPLE_BYTES, prefer_superset=True)["encoding"]


def open_as_utf8(open_bytes: Callable[[], IO[bytes]], encoding: str, name: str, ledger: Ledger) -> IO[bytes]:
    return io.BufferedReader(_BlockFile(_decoded(open_bytes, encoding, name, ledger)))


def _decoded(
    open_bytes: Callable[[], IO[bytes]], encoding: str, name: str, ledger: Ledger
) -> Generator[bytes, None, None]:
    line, counted = 1, 0
    with open_bytes() as stream:
        blocks = iter(lambda: stream.read(_BLOCK_BYTES), b"")
        for text in codecs.iterdecode(blocks, encoding, _MARK_BAD):
            if _BAD in text:
                bad = {
                    n: part for n, part in enumerate(text.split("\n"), line) if _BAD in part and n > counted
                }
                ledger.add(
                    Fate.BAD_BYTES, len(bad), name, zip(bad, map(_around_bad, bad.values()), strict=True)
                )
                text, counted = text.replace(_BAD, "\ufffd"), max(bad, default=counted)
            yield (block := text.encode())
            line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _around_bad(line: str) -> str:
    return line[max(0, line.index(_BAD) - 60) :].replace(_BAD, "\ufffd").strip()


class _BlockFile(io.RawIOBase):
    def __init__(self, blocks: Generator[bytes, None, None]) -> None:
        self._blocks, self._held = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._held.readinto(buffer):
            return size
        self._held = io.BytesIO(next(self._blocks, b""))
        return self._held.readinto(buffer)

    def close(self) -> None:
        self._blocks.close()
        super().close()

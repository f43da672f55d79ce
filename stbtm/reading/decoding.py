"""A file's bytes as text. Bytes that are no text in its encoding are replaced, and their lines counted."""

import codecs
from collections.abc import Callable
from itertools import chain
from typing import IO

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


class Utf8File:
    """A text file in any encoding, read as UTF-8, which Arrow and msgspec need."""

    def __init__(self, open_bytes: Callable[[], IO[bytes]], encoding: str, name: str, ledger: Ledger) -> None:
        self._stream, self._name, self._ledger = open_bytes(), name, ledger
        self._decoder = codecs.getincrementaldecoder(encoding)(_MARK_BAD)
        self._line, self._last_bad = 1, 0

    def read(self, size: int) -> bytes:
        """About so many bytes, and none only at the end."""
        blocks, has_ended = [], False
        while size > 0 and not has_ended:
            has_ended = not (written := self._stream.read(min(size, _BLOCK_BYTES)))
            text = self._decoder.decode(written, has_ended)
            blocks.append((self._replaced(text) if _BAD in text else text).encode())
            self._line += int(np.count_nonzero(np.frombuffer(blocks[-1], np.uint8) == ord("\n")))
            size -= len(blocks[-1])
        return b"".join(blocks)

    def _replaced(self, text: str) -> str:
        for number, line in enumerate(text.split("\n"), self._line):
            if _BAD in line and number > self._last_bad:
                shown = line[max(0, line.index(_BAD) - 60) :].replace(_BAD, "\ufffd").strip()
                self._ledger.add(Fate.BAD_BYTES, 1, self._name, [(number, shown)])
                self._last_bad = number
        return text.replace(_BAD, "\ufffd")

    def close(self) -> None:
        self._stream.close()

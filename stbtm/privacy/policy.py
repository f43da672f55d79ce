"""The one privacy policy: what becomes of each role of column at each door through which data leaves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from stbtm.model.selection import Selection

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Policy:
    """FIRST VERSION: it passes everything. The interface is fixed."""

    model: Selection | None
    presenting: bool = False

    def redact(self, answer: Answer, asked: Mapping[str, Any] | None = None) -> Answer:
        """A table, a text, or a tuple, list, mapping or dataclass of them, as it may be shown."""
        return answer

    def meant(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """An analysis's arguments, with stand-ins and masked keys turned back into what they stand for."""
        return dict(arguments)

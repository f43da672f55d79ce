"""Whether the topics go by meaning, as every page says it."""

from collections.abc import Mapping
from typing import Any

from stbtm.ui.presenting import presented_text
from stbtm.ui.session import is_visitor, without_folders


def basis_of_topics(info: Mapping[str, Any]) -> str:
    """`info` is the model's. Its note may name a folder of the server."""
    remark = presented_text(without_folders(info["encoder_note"]) if is_visitor() else info["encoder_note"])
    if info["encoder"]:
        remark = f"The topics go by the posts' meaning and words. {remark}".strip()
    return f"{remark or 'The topics go by words alone.'} {info['words_note']}".strip()

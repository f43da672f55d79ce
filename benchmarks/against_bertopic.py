"""From file to saved model, beside BERTopic with the same encoder. Run it twice: the first run compiles.

python benchmarks/against_bertopic.py FILE [--tools stbtm BERTopic]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import stbtm
from stbtm.meaning.encoders import ENGLISH


def time_ours(file: Path, folder: Path) -> float:
    fit, started = stbtm.fit, time.perf_counter()
    fit(file).save(folder / "model.stbtm")
    return time.perf_counter() - started


def time_bertopic(file: Path, folder: Path) -> float:
    """As shipped. It also prints the time at its fastest, with the same embeddings."""
    import bertopic_peer

    started = time.perf_counter()
    texts = pd.read_csv(file)["text"].fillna("").tolist()
    embeddings = bertopic_peer.embed(texts, ENGLISH)
    encoding = time.perf_counter() - started
    print(f"BERTopic's embeddings: {encoding:.1f} s")

    def with_encoding(fit: Callable[..., Any], *settings: int | None) -> float:
        started = time.perf_counter()
        fit(texts, embeddings, *settings).save(folder / fit.__name__, "safetensors", False)
        return encoding + time.perf_counter() - started

    print(f"BERTopic at its fastest: {with_encoding(bertopic_peer.at_its_fastest, 20):.1f} s", flush=True)
    return with_encoding(bertopic_peer.as_shipped, None, None)


def main() -> None:
    tools = {"stbtm": time_ours, "BERTopic": time_bertopic}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--tools", nargs="+", choices=tools, default=list(tools))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for tool in options.tools:
            print(f"{tool}: {tools[tool](options.file, Path(folder)):.1f} s", flush=True)


if __name__ == "__main__":
    main()

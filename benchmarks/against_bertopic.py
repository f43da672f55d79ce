"""From file to saved model, beside BERTopic with the same encoder. Run it twice: the first run compiles.

python benchmarks/against_bertopic.py FILE [--tools stbtm BERTopic]
"""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd

import stbtm
from stbtm.meaning.encoders import ENGLISH


def time_ours(file: Path, folder: Path) -> float:
    fit, started = stbtm.fit, time.perf_counter()
    fit(file).save(folder / "model.stbtm")
    return time.perf_counter() - started


def time_bertopic(file: Path, folder: Path) -> float:
    import bertopic_peer

    started = time.perf_counter()
    texts = pd.read_csv(file)["text"].fillna("").tolist()
    embeddings = bertopic_peer.embed(texts, ENGLISH)
    print(f"BERTopic's embeddings: {time.perf_counter() - started:.1f} s")
    bertopic_peer.as_shipped(texts, embeddings, None, None).save(folder / "bertopic", "safetensors", False)
    return time.perf_counter() - started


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

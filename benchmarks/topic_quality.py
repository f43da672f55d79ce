"""Our topics against three peers', all scored on one corpus. docs/validation.md gives the method."""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from topic_peers import PEERS, Ranked

import stbtm
from stbtm.corpus.build import CorpusSettings, build_corpus
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokenizer import tokenize
from stbtm.evaluation.coherence import Coherence, diversity
from stbtm.evaluation.topics import ONE_ACCOUNT_SHARE, largest_account_shares
from stbtm.model.selection import WORDS_SHOWN
from stbtm.progress import ignore_progress

CORPORA = ("sandy", "covid", "congress")
TOPICS = 20


@cache
def posts_of(name: str) -> pd.DataFrame:
    return stbtm.read_posts(Path(os.environ["STBTM_DATA"]) / name / "posts.csv.gz")


@cache
def corpus_of(name: str) -> Corpus:
    return build_corpus([posts_of(name)], CorpusSettings(), ignore_progress)


def cleaned_texts(corpus: Corpus) -> list[str]:
    """The very posts and words that our sampler sees."""
    tokens = corpus.tokens.take(np.flatnonzero(corpus.status == Status.FITTED)).below(corpus.vocabulary.size)
    words = corpus.vocabulary.words.to_numpy(object)
    return [" ".join(words[tokens.of(post)]) for post in range(tokens.posts)]


def run(name: str, tool: str, cleaned: bool, seed: int) -> dict[str, Any]:
    if tool in PEERS:
        texts = cleaned_texts(corpus_of(name)) if cleaned else posts_of(name)["text"].fillna("").tolist()
        with threadpool_limits(1):
            return {"ranked": PEERS[tool](texts, cleaned, TOPICS, seed)}
    model = stbtm.fit(posts_of(name), topics=TOPICS, seed=seed)
    return {
        "words": model.topics()["words"].tolist(),
        "one_account": int((largest_account_shares(model) > ONE_ACCOUNT_SHARE).sum()),
    }


class Spellings:
    """A peer's words as our corpus spells them."""

    def __init__(self, corpus: Corpus) -> None:
        words = corpus.vocabulary.words
        posts = np.bincount(corpus.tokens.distinct().words, minlength=len(words))
        self._posts_with = dict(zip(words, posts.tolist(), strict=True))

    def scorable(self, ranked: list[tuple[str, int]]) -> tuple[list[str], int]:
        """A topic's best words that we count too, and how many of the peer's own ten are not among them.

        Stop words and pieces of links, handles or contractions give way to the next word. Such a piece may be
        a rare word of ours as well ("don"), so our spellings must account for half of the peer's posts.
        """
        words: list[str] = []
        skipped = 0
        for rank, (word, posts) in enumerate(ranked):
            spellings = {word, f"#{word}", *tokenize(word)}
            found = {ours: self._posts_with.get(ours, 0) for ours in sorted(spellings)}
            commonest = max(found, key=found.__getitem__)
            if 2 * sum(found.values()) >= posts and commonest not in words:
                words.append(commonest)
            elif rank < WORDS_SHOWN:
                skipped += 1
        return words[:WORDS_SHOWN], skipped


def scores(name: str, results: dict[tuple[str, bool, int], dict[str, Any]]) -> Iterator[dict[str, Any]]:
    coherence, spellings = Coherence(corpus_of(name)), Spellings(corpus_of(name))
    for (tool, cleaned, _), result in results.items():
        ranked: Ranked = result.get("ranked", [])
        mapped = [spellings.scorable(topic) for topic in ranked]
        topics = result.get("words") or [words for words, _ in mapped]
        yield {
            "tool": tool,
            "input": "our cleaning" if cleaned else "as shipped",
            "capped": np.nanmean([coherence.npmi(words) for words in topics]),
            "plain": np.nanmean([coherence.npmi(words, capped=False) for words in topics]),
            "diversity": diversity(topics),
            "skipped": sum(skipped for _, skipped in mapped) / (TOPICS * WORDS_SHOWN),
            "one_account": result.get("one_account", np.nan),
        }


def main() -> None:
    tools = ["stbtm", *PEERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--tools", nargs="+", choices=tools, default=tools)
    parser.add_argument("--cleaned-only", action="store_true", help="give the peers only our cleaned posts")
    parser.add_argument("--cache", type=Path, help="keep each run here, and reuse those already there")
    parser.add_argument("--cached-only", action="store_true", help="score the runs in the cache; fit nothing")
    options = parser.parse_args()
    if "STBTM_DATA" not in os.environ:
        sys.exit("Set STBTM_DATA to the folder that holds sandy/, covid/ and congress/.")

    results: dict[str, dict] = {name: {} for name in CORPORA}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.cache or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed, cleaned, tool, name in product(options.seeds, (False, True), options.tools, CORPORA):
            if not cleaned and (tool not in PEERS or options.cleaned_only):
                continue
            path = folder / f"{name}-{tool}-{'cleaned' if cleaned else 'shipped'}-{seed}.json"
            if not path.exists() and not options.cached_only:
                started = time.perf_counter()
                path.write_text(json.dumps(run(name, tool, cleaned, seed)), "utf-8")
                print(f"{path.stem}: {time.perf_counter() - started:.0f} s", file=sys.stderr, flush=True)
            if path.exists():
                results[name][tool, cleaned, seed] = json.loads(path.read_bytes())

    for name in filter(results.get, CORPORA):
        runs = pd.DataFrame(scores(name, results[name])).groupby(["input", "tool"])
        table = runs.mean().assign(
            one_account=runs["one_account"].max(),
            capped_min=runs["capped"].min(),
            capped_max=runs["capped"].max(),
            seeds=runs.size(),
        )
        print(f"\n{name}\n{table.round(3).to_string(na_rep='')}")


if __name__ == "__main__":
    main()

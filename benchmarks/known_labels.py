"""Topics against known labels, beside BERTopic's. docs/validation.md gives the method.

STBTM_DATA=FOLDER python benchmarks/known_labels.py [--tools stbtm words shipped k-means] [--seeds 1 2 3]
"""

import argparse
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, roc_auc_score

import stbtm
from stbtm.meaning.embedding import meaningful_part
from stbtm.meaning.encoders import ENGLISH, MULTILINGUAL

LABELLED = ("airline", "crises", *(f"everyday_{each}" for each in ("en", "es", "ja", "el")), "stackoverflow")
TOOLS = ("stbtm", "words", "shipped", "k-means")


def sets() -> Iterator[tuple[str, pd.DataFrame]]:
    folder = Path(os.environ["STBTM_DATA"])
    for name in LABELLED:
        yield name, pd.read_csv(folder / "labelled" / f"{name}.csv.gz")
    posts = pd.read_csv(folder / "congress" / "posts.csv.gz")
    yield from by_hidden_hashtag(posts[["user", "created_at", "text"]])


def by_hidden_hashtag(posts: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Posts with just one of the 30 commonest hashtags of 30 authors or more. It is their label, and all go."""
    tags = posts["text"].str.lower().str.findall(r"#\w+").map(set).explode().dropna()
    uses = posts["user"][tags.index].groupby(tags.to_numpy()).agg(["size", "nunique"])
    common = uses[uses["nunique"] >= 30].nlargest(30, "size").index
    tags = tags[tags.isin(common)]
    posts = posts.join(tags[~tags.index.duplicated(keep=False)].rename("label"), how="inner")
    posts = posts.assign(text=posts["text"].str.replace(r"#\w+", "", regex=True)).sample(
        frac=1, random_state=0
    )
    yield (
        "hashtags, small",
        posts[posts["label"].isin(common[1::2])].groupby("label").head(70)[["text", "label"]],
    )
    yield "hashtags, large", posts[posts["label"].isin(common[::2])].groupby("label").head(400)


@cache
def embedded(texts: tuple[str, ...], encoder: str) -> np.ndarray:
    import bertopic_peer

    return bertopic_peer.embed(list(texts), encoder)


def score(name: str, posts: pd.DataFrame, tool: str, seed: int) -> dict[str, float]:
    labels, topics = posts["label"].to_numpy(), posts["label"].nunique()
    if tool in ("shipped", "k-means"):
        import bertopic_peer

        texts = posts["text"].tolist() if tool == "shipped" else [*map(meaningful_part, posts["text"])]
        embeddings = embedded(tuple(texts), MULTILINGUAL if name[-3:] in ("_es", "_ja", "_el") else ENGLISH)
        run = bertopic_peer.as_shipped if tool == "shipped" else bertopic_peer.with_k_means
        return {"AMI": adjusted_mutual_info_score(labels, run(texts, embeddings, topics, seed).topics_)}
    encoder = "auto" if tool == "stbtm" else None
    found = stbtm.fit(posts.drop(columns="label"), topics=topics, seed=seed, encoder=encoder).post_topics()
    members = found.assign(label=labels).dropna(subset="topic")
    agrees = members["label"] == members.groupby("topic")["label"].transform(lambda each: each.mode()[0])
    return {
        "AMI": adjusted_mutual_info_score(labels, found["topic"].fillna(-1)),
        "without a topic": found["topic"].isna().mean(),
        "AUC of probability": roc_auc_score(agrees, members["probability"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()
    runs = pd.DataFrame(
        {"set": name, "tool": tool, **score(name, posts, tool, seed)}
        for name, posts in sets()
        for tool in options.tools
        for seed in options.seeds
    )
    table = runs.groupby(["set", "tool"], sort=False).mean().unstack().dropna(axis="columns", how="all")
    table.loc["mean of the seven"] = table.loc[list(LABELLED)].mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()

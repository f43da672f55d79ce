"""BERTopic as shipped and at its best, given the encoder that stbtm uses for the same posts."""

import numpy as np
from bertopic import BERTopic
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from umap import UMAP

from stbtm.meaning.encoders import open_encoder
from stbtm.progress import ignore_progress


def embed(texts: list[str], encoder: str) -> np.ndarray:
    embeddings = open_encoder(encoder, ignore_progress).encode(texts, None, ignore_progress, "")
    return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)


def as_shipped(texts: list[str], embeddings: np.ndarray, topics: int | None, seed: int | None) -> BERTopic:
    """A seed makes UMAP use one thread, so a timing takes none."""
    model = BERTopic(language="multilingual", nr_topics=topics and topics + 1, umap_model=_umap(seed))
    return model.fit(texts, embeddings)


def with_k_means(texts: list[str], embeddings: np.ndarray, topics: int, seed: int) -> BERTopic:
    clusters = KMeans(topics, n_init=10, random_state=seed)
    return BERTopic(language="multilingual", umap_model=_umap(seed), hdbscan_model=clusters).fit(
        texts, embeddings
    )


def at_its_fastest(texts: list[str], embeddings: np.ndarray, topics: int) -> BERTopic:
    """PCA and k-means in the place of UMAP and HDBSCAN."""
    model = BERTopic(language="multilingual", umap_model=PCA(5), hdbscan_model=KMeans(topics, n_init=1))
    return model.fit(texts, embeddings)


def _umap(seed: int | None) -> UMAP:
    """BERTopic's own settings."""
    return UMAP(
        n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", low_memory=False, random_state=seed
    )

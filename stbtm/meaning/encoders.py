"""Sentence encoders. They run on this machine: only their own files are fetched, and only once."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stbtm.errors import Cancelled, InputError
from stbtm.progress import Progress, ProgressCallback

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INSTALL_THE_EXTRA = 'In the folder of stbtm, run: pip install ".[multilingual]"'

_MOST_PIECES = 96  # of words; a longer post is cut there
_TEXTS_AT_ONCE = 128
_ONNX_NAMES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class _Pinned(NamedTuple):
    repository: str
    revision: str
    checksums: dict[str, str]  # SHA-256, of the network and then of the tokenizer


# The English encoder, in 8 bits.
_ENGLISH_FILES = _Pinned(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
_MULTILINGUAL_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


class EncoderUnavailable(InputError):
    """It is not on this machine, and could not be fetched."""


class Encoder(NamedTuple):
    name: str
    encode_some: Callable[[Sequence[str]], np.ndarray]  # on one thread
    is_reentrant: bool

    def encode(
        self, texts: Sequence[str], threads: int | None, progress: ProgressCallback, stage: str
    ) -> np.ndarray:
        """A row for each text. The texts alone decide what is computed together, so threads change nothing."""
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        batches = [
            distinct[start : start + _TEXTS_AT_ONCE] for start in range(0, len(distinct), _TEXTS_AT_ONCE)
        ]
        done: list[np.ndarray] = []
        pool = ThreadPoolExecutor((threads or os.cpu_count()) if self.is_reentrant else 1)
        try:
            for embeddings in pool.map(self.encode_some, batches):
                done += list(embeddings)
                progress(Progress(stage, len(done), len(distinct)))
        finally:
            pool.shutdown(cancel_futures=True)
        of_text = dict(zip(distinct, done, strict=True))
        return np.array([of_text[text] for text in texts], np.float32)


def open_encoder(name: str, progress: ProgressCallback | None) -> Encoder:
    """`name` is a folder, or a name on Hugging Face. Without `progress`, nothing is fetched."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        network = next((folder / each for each in _ONNX_NAMES if (folder / each).is_file()), None)
        if network and (folder / "tokenizer.json").is_file():
            return _onnx_encoder(name, network, folder / "tokenizer.json")
        return _torch_encoder(name, str(folder), None)
    if name in (ENGLISH, ENGLISH.partition("/")[2], _ENGLISH_FILES.repository):
        return _onnx_encoder(ENGLISH, *(_pinned_file(file, progress) for file in _ENGLISH_FILES.checksums))
    return _torch_encoder(name, name, progress)


def _pinned_file(file: str, progress: ProgressCallback | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, revision, checksums = _ENGLISH_FILES
    path = try_to_load_from_cache(repository, file, revision=revision)
    if not isinstance(path, str):
        if progress is None:
            raise EncoderUnavailable(f"The encoder {ENGLISH} is not on this computer.")
        bar = _download_bar(progress, "Fetching the encoder from huggingface.co, once. No post is sent")
        fetch = partial(hf_hub_download, repository, file, revision=revision, tqdm_class=bar, token=False)
        path = _or_unavailable(ENGLISH, fetch)
    if hashlib.sha256(Path(path).read_bytes()).hexdigest() != checksums[file]:
        raise EncoderUnavailable(
            f"The encoder's file {path} fails its checksum. Delete it, and it is fetched again."
        )
    return Path(path)


def _download_bar(progress: ProgressCallback, stage: str) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(Progress(stage, int(self.n), self.total))

    progress(Progress(stage))
    return Bar


def _or_unavailable(name: str, get: Callable[[], Any]) -> Any:
    try:
        return get()
    except Cancelled:
        raise
    except Exception as error:  # the libraries' errors have no common class
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].split(". ")[0].rstrip(".")
        raise EncoderUnavailable(f"The encoder {name} could not be had ({cause}).") from error


@lru_cache(1)
def _onnx_encoder(name: str, network: Path, vocabulary: Path) -> Encoder:
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    start = partial(onnxruntime.InferenceSession, str(network), options, providers=["CPUExecutionProvider"])
    session, tokenizer = map(
        partial(_or_unavailable, name), (start, partial(Tokenizer.from_file, str(vocabulary)))
    )
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_PIECES)
    wanted = [each.name for each in session.get_inputs()]

    def encode_one(text: str) -> np.ndarray:
        # An 8-bit network scales by all that it is given, so companions would change a text's embedding.
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {each: given[each] for each in wanted})[0][0].mean(axis=0)

    return Encoder(name, lambda texts: np.array([encode_one(text) for text in texts]), True)


def _torch_encoder(name: str, source: str, progress: ProgressCallback | None) -> Encoder:
    if find_spec("sentence_transformers") is None:
        raise EncoderUnavailable(f"The encoder {name} needs sentence-transformers. {INSTALL_THE_EXTRA}")
    try:
        return _loaded_by_torch(name, source, False)
    except EncoderUnavailable:
        if progress is None:
            raise
    progress(Progress(f"Fetching the encoder {name} from huggingface.co, once. No post is sent"))
    return _loaded_by_torch(name, source, True)


@lru_cache(1)
def _loaded_by_torch(name: str, source: str, fetch: bool) -> Encoder:
    from sentence_transformers import SentenceTransformer

    revision = _MULTILINGUAL_REVISION if name == MULTILINGUAL else None
    load = partial(SentenceTransformer, source, device="cpu", revision=revision, local_files_only=not fetch)
    network = _or_unavailable(name, load)
    network.max_seq_length = min(network.max_seq_length or _MOST_PIECES, _MOST_PIECES)
    return Encoder(name, lambda texts: network.encode(list(texts), show_progress_bar=False), False)

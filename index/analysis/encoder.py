"""A sentence encoder, run by ONNX Runtime: the optional extra `encoder`."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import numpy as np
import xxhash

from index.base.arrays import Matrix, Vector, unit_rows
from index.base.disk_cache import DiskCache
from index.base.errors import SearcherError
from index.base.progress import Progress

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""Where a model keeps its graph, the quickest first."""
WINDOW_TOKENS = 256  # what small encoders are trained on; a longer passage is read in windows
TEXTS_AT_ONCE = 256  # between reports of progress
MIN_CACHED = 2  # a lone query is quicker to encode than to look up and store


class Encoder:
    def __init__(self, graph: Path, vocabulary: Path, cache: Path | None) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text on each core beats every core on each text
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = {port.name for port in self._session.get_inputs()}
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.truncation = tokenizer.padding = None  # whatever the file says
        self._tokenizer = tokenizer.compile()
        self._cache = cache
        self.fingerprint = xxhash.xxh3_64_hexdigest(graph.read_bytes())
        self.dimensions = len(self._encode("a trial"))

    @staticmethod
    @lru_cache(maxsize=2)
    def open(model: str, cache: Path | None = None) -> "Encoder":
        """`model` is a folder, or a name on the Hugging Face hub, which is downloaded once."""
        try:
            return Encoder(_find(model, GRAPHS), _find(model, ["tokenizer.json"]), cache)
        except ImportError as error:
            raise SearcherError(
                f"the encoder needs {error.name}. Install the extra, from a clone of searcher: "
                'pip install ".[encoder]"'
            ) from error
        except Exception as error:  # the hub, the runtime and the tokenizer share no base class
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise SearcherError(
                f"cannot load the encoder {model} ({cause}). Give --encoder-model a hub name or "
                "a folder with tokenizer.json and model.onnx, or index with --no-encoder"
            ) from error

    def encode(self, texts: Sequence[str], progress: Progress) -> Matrix:
        """One at a time: a quantised graph scales by its whole input, so company would show."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        keys = [xxhash.xxh3_128_hexdigest(text.encode(errors="replace")) for text in texts]
        cache = DiskCache(self._cache_file(len(texts)))
        with closing(cache), ThreadPoolExecutor(os.cpu_count()) as threads:
            for first in range(0, len(texts), TEXTS_AT_ONCE):
                progress("Encoding", first, len(texts))
                fresh = {}
                for row in range(first, min(first + TEXTS_AT_ONCE, len(texts))):
                    known = cache.get(keys[row])
                    if known is None or len(known) != vectors[row].nbytes:
                        fresh[row] = threads.submit(self._encode, texts[row])
                    else:
                        vectors[row] = np.frombuffer(known, np.float32)
                for row, encoding in fresh.items():
                    vectors[row] = encoding.result()
                    cache.put(keys[row], vectors[row].tobytes())
        return unit_rows(vectors)

    def _encode(self, text: str) -> Vector:
        """The sum of the tokens' states."""
        first, *tokens, last = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        total = np.float32(0)
        for window in np.array_split(np.array(tokens, np.int64), len(tokens) // WINDOW_TOKENS + 1):
            ids = np.concatenate([[first], window, [last]])[None]
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
            total = total + states.reshape(-1, states.shape[-1]).sum(axis=0, dtype=np.float32)
        return np.asarray(total)

    def _cache_file(self, texts: int) -> Path | None:
        if self._cache is None or texts < MIN_CACHED:
            return None
        return self._cache / f"encoder-{self.fingerprint}.sqlite"


def _find(model: str, names: Sequence[str]) -> Path:
    """The first of these files that the model has. The network is the last resort."""
    in_folder = filter(Path.is_file, (Path(model, name) for name in names))
    found = next(in_folder if Path(model).is_dir() else _from_hub(model, names), None)
    if found is None:
        raise FileNotFoundError(f"it has no {Path(names[-1]).name}")
    return found


def _from_hub(model: str, names: Sequence[str]) -> Iterator[Path]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    for name in names:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            yield Path(cached)
    for name in names:
        try:
            yield Path(hf_hub_download(model, name))
        except LocalEntryNotFoundError:
            raise  # the hub is out of reach
        except EntryNotFoundError:
            continue

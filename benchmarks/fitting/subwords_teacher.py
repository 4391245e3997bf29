"""The sentence encoder that the subword table imitates."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import xxhash
from huggingface_hub import hf_hub_download

from index.analysis.encoder.tokens import open_tokenizer
from index.base.arrays import Matrix, places_by_value, unit_rows

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 128
BATCH_TOKENS = 512  # the quickest size on one core


class Teacher:
    """Encodes in batches, unlike the product's encoder: the fit averages their int8 noise away."""

    def __init__(self, keep: Path) -> None:
        graph = hf_hub_download(MODEL, "onnx/model_quantized.onnx", revision=REVISION)
        vocabulary = Path(hf_hub_download(MODEL, "tokenizer.json", revision=REVISION))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options)
        self._encode = open_tokenizer(vocabulary)
        self._keep = keep
        self.pieces: dict[str, int] = json.loads(vocabulary.read_bytes())["model"]["vocab"]

    def encode(self, texts: Sequence[str]) -> Matrix:
        return self._kept(texts, [self._encode(text).ids for text in texts])

    def encode_pieces(self, pieces: Sequence[str]) -> Matrix:
        """Each of its own pieces as a text, even one that cannot start a word."""
        first, last = self.pieces["[CLS]"], self.pieces["[SEP]"]
        return self._kept(pieces, [[first, self.pieces[piece], last] for piece in pieces])

    def _kept(self, texts: Sequence[str], tokens: Sequence[Sequence[int]]) -> Matrix:
        path = self._keep / f"teacher-{xxhash.xxh3_64_hexdigest(json.dumps(texts).encode())}.npy"
        if not path.exists():
            self._keep.mkdir(parents=True, exist_ok=True)
            np.save(path, self._run([list(ids)[:MAX_TOKENS] for ids in tokens]))
        return unit_rows(np.load(path))

    def _run(self, tokens: Sequence[Sequence[int]]) -> Matrix:
        """Texts of one length go together, so nothing is padded."""
        vectors = np.empty((len(tokens), self._session.get_outputs()[0].shape[-1]), np.float16)
        for rows in places_by_value(np.array([len(ids) for ids in tokens])):
            batches = -(-len(rows) * len(tokens[rows[0]]) // BATCH_TOKENS)
            for batch in np.array_split(np.sort(rows), batches):
                ids = np.array([tokens[row] for row in batch], np.int64)
                feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
                vectors[batch] = unit_rows(self._session.run(None, feed)[0].mean(axis=1))
        return vectors

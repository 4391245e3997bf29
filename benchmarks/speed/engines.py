"""searcher and its peers, each on its own fast path, from raw text to the ids of the top ten.

python -m benchmarks.speed.engines ENGINE RECORDS FOLDER builds one, in a process of its own.
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

TOP = 11  # one may be the query itself
TERMS = 25


def records_in(path: Path) -> Iterator[dict]:
    with path.open() as lines:
        yield from map(json.loads, lines)


def top_ids(scores: np.ndarray, ids: list[str]) -> list[str]:
    best = scores.argpartition(-TOP)[-TOP:]
    return [ids[row] for row in best[np.argsort(-scores[best])]]


class Searcher:
    largest = 10**9

    @staticmethod
    def build(records: Path, folder: Path) -> None:
        from searcher import Index

        Index(folder).update(records)

    def __init__(self, folder: Path, ids: list[str]) -> None:
        from searcher import Index

        self._index = Index(folder)

    def search(self, text: str) -> list[str]:
        return [hit.id for hit in self._index.search(text, TOP)]


class Whoosh:
    largest = 100_000

    @staticmethod
    def build(records: Path, folder: Path) -> None:
        from whoosh import analysis, fields, index

        schema = fields.Schema(
            id=fields.STORED,
            text=fields.TEXT(analysis.StemmingAnalyzer(cachesize=-1), phrase=False),
        )
        writer = index.create_in(folder, schema).writer(procs=2, limitmb=512, multisegment=True)
        for record in records_in(records):
            writer.add_document(id=record["id"], text=record["text"])
        writer.commit()

    def __init__(self, folder: Path, ids: list[str]) -> None:
        from whoosh import index

        self._searcher = index.open_dir(folder).searcher()

    def search(self, text: str) -> list[str]:
        """`more_like`, with the matcher that Whoosh would not choose past 5,000 documents."""
        from whoosh.query import Or, Term

        terms = self._searcher.key_terms_from_text("text", text, TERMS, normalize=False)
        query = Or([Term("text", word, boost=weight) for word, weight in terms])
        query.matcher_type = Or.ARRAY_MATCHER
        return [hit["id"] for hit in self._searcher.search(query, limit=TOP)]


class Bm25s:
    largest = 100_000

    @staticmethod
    def build(records: Path, folder: Path) -> None:
        import bm25s
        from Stemmer import Stemmer

        texts = [record["text"] for record in records_in(records)]
        retriever = bm25s.BM25()
        tokens = bm25s.tokenize(texts, stemmer=Stemmer("porter"), show_progress=False)
        retriever.index(tokens, show_progress=False)
        retriever.save(folder, show_progress=False)

    def __init__(self, folder: Path, ids: list[str]) -> None:
        import bm25s
        from Stemmer import Stemmer

        self._retriever, self._ids = bm25s.BM25.load(folder, show_progress=False), ids
        self._tokenize, self._stemmer = bm25s.tokenize, Stemmer("porter")

    def search(self, text: str) -> list[str]:
        rows, _ = self._retriever.retrieve(self._tokens(text), k=TOP, show_progress=False)
        return [self._ids[row] for row in rows[0]]

    def scores(self, text: str) -> np.ndarray:
        return self._retriever.get_scores(self._tokens(text)[0] or [""])

    def _tokens(self, text: str) -> list[list[str]]:
        return self._tokenize(text, stemmer=self._stemmer, return_ids=False, show_progress=False)


class Tantivy:
    largest = 10**9

    @staticmethod
    def build(records: Path, folder: Path) -> None:
        import tantivy

        schema = tantivy.SchemaBuilder()
        schema.add_text_field("id", stored=True, tokenizer_name="raw")
        schema.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
        writer = tantivy.Index(schema.build(), str(folder)).writer()
        for record in records_in(records):
            writer.add_document(tantivy.Document(id=record["id"], text=record["text"]))
        writer.commit()
        writer.wait_merging_threads()

    def __init__(self, folder: Path, ids: list[str]) -> None:
        import tantivy

        index = tantivy.Index.open(str(folder))
        self._like, self._schema = tantivy.Query.more_like_this_document_fields_query, index.schema
        self._searcher = index.searcher()

    def search(self, text: str) -> list[str]:
        query = self._like(
            self._schema,
            {"text": text},
            min_doc_frequency=2,
            min_term_frequency=1,
            max_query_terms=TERMS,
        )
        hits = self._searcher.search(query, TOP, count=False).hits
        return [self._searcher.doc(address)["id"][0] for _, address in hits]


class Embedding:
    """A vector a document, with an exact scan."""

    encoder: Callable[[int], Callable[[str], np.ndarray]]
    """From a number of threads to a function from a text to its unit vector."""

    @classmethod
    def build(cls, records: Path, folder: Path) -> None:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(2) as threads:  # as quick as batches, which need padding
            vectors = threads.map(
                cls.encoder(1), (record["text"] for record in records_in(records))
            )
            np.save(folder / "vectors.npy", np.array([*vectors]))

    def __init__(self, folder: Path, ids: list[str]) -> None:
        self._encode, self._ids = self.encoder(0), ids
        self._vectors = np.load(folder / "vectors.npy")

    def search(self, text: str) -> list[str]:
        return top_ids(self.scores(text), self._ids)

    def scores(self, text: str) -> np.ndarray:
        # Not a matrix product, since BLAS's threads would fight ONNX's.
        return np.einsum("ij,j->i", self._vectors, self._encode(text))


class WordLlama(Embedding):
    """The mean of the tokens' vectors. Its files are read, as its code fails with tokenizers 1."""

    largest = 100_000

    @staticmethod
    def encoder(threads: int):
        from importlib.metadata import distribution

        from safetensors.numpy import load_file

        from index.analysis.encoder.tokens import open_tokenizer

        package = distribution("wordllama").locate_file("wordllama")
        (table,) = load_file(package / "weights" / "l2_supercat_256.safetensors").values()
        table = table.astype(np.float32)
        encode = open_tokenizer(package / "tokenizers" / "l2_supercat_tokenizer_config.json")

        def vector_of(text: str) -> np.ndarray:
            total = table[list(encode(text, add_special_tokens=False).ids)].sum(axis=0)
            return total / (np.linalg.norm(total) or 1)

        return vector_of


class MiniLM(Embedding):
    """int8 ONNX, on each document's first 256 tokens."""

    largest = 20_000

    @staticmethod
    def encoder(threads: int):
        import onnxruntime

        from index.analysis.encoder.files import DEFAULT_MODEL, Model
        from index.analysis.encoder.tokens import open_tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        model = Model.find(DEFAULT_MODEL)
        session = onnxruntime.InferenceSession(model.graph, options)
        encode = open_tokenizer(model.tokenizer)

        def vector_of(text: str) -> np.ndarray:
            *tokens, last = encode(text[:4000]).ids
            ids = np.array([[*tokens[:255], last]])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            total = session.run(None, feed)[0][0].sum(axis=0)
            return total / np.linalg.norm(total)

        return vector_of


class Hybrid:
    """The sum of two engines' standard scores. It has no index but theirs."""

    name, parts = "BM25 + MiniLM", ("bm25s", "MiniLM")

    def __init__(self, engines: dict, ids: list[str]) -> None:
        self._engines, self._ids = [engines[name] for name in self.parts], ids

    def search(self, text: str) -> list[str]:
        each = (engine.scores(text) for engine in self._engines)
        return top_ids(sum(scores / (scores.std() or 1) for scores in each), self._ids)


ENGINES = {
    "searcher": Searcher,
    "Whoosh": Whoosh,
    "bm25s": Bm25s,
    "tantivy": Tantivy,
    "WordLlama": WordLlama,
    "MiniLM": MiniLM,
}

if __name__ == "__main__":
    ENGINES[sys.argv[1]].build(Path(sys.argv[2]), Path(sys.argv[3]))

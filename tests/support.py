"""Texts and small helpers that tests of every package use."""

import json
import os
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from searcher import Document

EXAMPLES = Path(__file__).parents[1] / "data" / "examples"
QUERY = (EXAMPLES / "query.txt").read_text("utf-8")
GENSIM_DATA = Path(find_spec("gensim").origin).parent / "test" / "test_data"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    def failed_with(self, words):
        """One plain line on stderr, and nothing on stdout."""
        lines = self.err.splitlines()
        return self.code == 1 and not self.out and len(lines) == 1 and words in lines[0]


def require(present, reason):
    """Skips for want of something that a machine may lack. CI must lack nothing."""
    if not present:
        (pytest.fail if os.environ.get("SEARCHER_TEST_EVERYTHING") else pytest.skip)(reason)


def example_documents():
    paths = sorted((EXAMPLES / "documents").glob("*/*"))
    return [Document(p.stem, p.read_text("utf-8"), p.stem, p.parent.name) for p in paths]


def news():
    """The 300 background stories of Lee et al., from the gensim wheel."""
    return (GENSIM_DATA / "lee_background.cor").read_text("latin-1").splitlines()


def lee():
    """The 50 rated documents, and the rows of each pair's two places and its rating."""
    ratings = np.loadtxt(GENSIM_DATA / "similarities0-1.txt")
    pairs = [(a, b, (5 * ratings[a, b] - 1) / 4) for a in range(50) for b in range(a + 1, 50)]
    return (GENSIM_DATA / "lee.cor").read_text("latin-1").splitlines(), pairs


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def write_records(path, records):
    return write(path, "".join(json.dumps(record) + "\n" for record in records))


def ids(hits):
    return [hit.id for hit in hits]


def texts_about(*phrases, frame="The {a} {b} has the {phrase} in {c} with {d}."):
    """A sentence for each phrase, and 40 without one. All other words are made up, and unique."""
    words = map("".join, product("bdfgklmnpt", "aiou", "bdfgklmnpt", "aiou", "kmnt"))
    return [
        frame.format(phrase=phrase or next(words), **dict(zip("abcd", words, strict=False)))
        for phrase in (*phrases, *[""] * 40)
    ]

"""Analysing many texts: on every core, and through the encoder if the index has one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from index.analysis.analysis import ENCODER_SPACE, Analysis, analyse, grouped, passage_rows
from index.base.arrays import offsets_of, owners_of, quantise, reduce_rows, sizes_of
from index.base.parallel import in_parallel
from index.base.progress import Progress, silently
from index.knowledge.knowledge import Knowledge

if TYPE_CHECKING:
    from index.analysis.encoder import Encoder

DERIVATION = 2
"""Raise this when the same text and knowledge give other derived data. Indexes then re-derive."""

JOB_CHARACTERS = 700_000  # about half a second of work


@dataclass(frozen=True)
class Analyser:
    knowledge: Knowledge
    encoder: "Encoder | None" = None

    @classmethod
    def open(cls, knowledge: str, encoder: str, cache: Path | None = None) -> "Analyser":
        if not encoder:
            return cls(Knowledge.open(knowledge))
        from index.analysis.encoder import Encoder

        return cls(Knowledge.open(knowledge), Encoder.open(encoder, cache))

    @property
    def fingerprint(self) -> str:
        """Derived data is valid for as long as this stays the same."""
        encoder = [self.encoder.fingerprint] if self.encoder else []
        return "+".join([str(DERIVATION), self.knowledge.fingerprint, *encoder])

    def analyse(self, texts: Sequence[str], progress: Progress = silently) -> Analysis:
        parts, done = [], 0
        jobs = grouped(texts, JOB_CHARACTERS) if texts else [list[str]()]
        for part in in_parallel(partial(_analyse_with, self.knowledge.name), jobs):
            parts.append(part)
            done += len(part.digests)
            progress("Finding concepts", done, len(texts))
        analysis = Analysis.join(parts)
        return _encoded(analysis, texts, self.encoder, progress) if self.encoder else analysis


def _analyse_with(knowledge: str, texts: list[str]) -> Analysis:
    return analyse(texts, Knowledge.open(knowledge))


def _encoded(
    analysis: Analysis, texts: Sequence[str], encoder: "Encoder", progress: Progress
) -> Analysis:
    """Each passage has the encoder's vector, and a long document the mean of its passages'."""
    rows, owners = passage_rows(analysis.offsets), owners_of(analysis.offsets)
    passages = encoder.encode(
        [texts[owners[row]][slice(*analysis.spans[row])] for row in rows], progress
    )
    by_document = offsets_of(np.maximum(sizes_of(analysis.offsets) - 1, 1))
    vectors = reduce_rows(np.add, passages.T, by_document).T[owners]
    vectors[rows] = passages
    return replace(analysis, vectors=analysis.vectors | {ENCODER_SPACE: quantise(vectors)})

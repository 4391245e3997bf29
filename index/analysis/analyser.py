"""The analyser of many documents, which uses every core, and the encoder if there is one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from index.analysis.analysis import ENCODER_SPACE, Analysis, Text, analyse, grouped, passages_of
from index.analysis.profile import Profile
from index.analysis.rows import passage_offsets, passage_rows
from index.base.arrays import entry_rows, quantise, reduce_rows
from index.base.parallel import in_parallel, warm_up
from index.base.progress import Progress, silently
from index.knowledge.knowledge import Knowledge
from index.knowledge.translations import bundled_translations
from index.text.boilerplate import Boilerplate
from index.text.descriptors import Descriptors
from index.text.documents import Document
from index.text.language import ENGLISH

if TYPE_CHECKING:
    from index.analysis.encoder import Encoder

DERIVATION = 5
"""Raise this when the same documents and knowledge give other derived data, as a new subword table
does. Indexes then derive themselves again."""

JOB_CHARACTERS = 700_000  # about half a second of work


@dataclass(frozen=True)
class Analyser:
    knowledge: Knowledge
    encoder: "Encoder | None" = None
    boilerplate: Boilerplate = Boilerplate()  # noqa: RUF009 (frozen)

    @classmethod
    def open(cls, knowledge: str, encoder: str, cache: Path | None = None) -> "Analyser":
        if not encoder:
            return cls(Knowledge.open(knowledge))
        from index.analysis.encoder import Encoder

        return cls(Knowledge.open(knowledge), Encoder.open(encoder, cache))

    @property
    def fingerprint(self) -> str:
        """Return the key of the derived data, which is valid until this or the profile changes."""
        encoder = [self.encoder.fingerprint] if self.encoder else []
        return "+".join([str(DERIVATION), self.knowledge.fingerprint, *encoder])

    @property
    def profile(self) -> Profile:
        return Profile(self.knowledge.languages, self.boilerplate)

    def with_profile(self, profile: Profile) -> "Analyser":
        knowledge = replace(self.knowledge, languages=profile.languages)
        return Analyser(knowledge, self.encoder, profile.boilerplate)

    def analyse(
        self, documents: Sequence[Document | Text | str], progress: Progress = silently
    ) -> Analysis:
        texts = [*map(_as_text, documents)]
        if sum(map(len, texts)) < JOB_CHARACTERS:
            analysis = analyse(texts, self.knowledge, self.boilerplate)
            progress("Finding concepts", len(texts), len(texts))
            return self.encode(analysis, texts, progress)
        parts, done = [], 0
        jobs = grouped(texts, JOB_CHARACTERS, len)
        for part in in_parallel(partial(_analyse_with, self.knowledge.name, self.profile), jobs):
            parts.append(part)
            done += len(part)
            progress("Finding concepts", done, len(texts))
        return self.encode(Analysis.join(parts), texts, progress)

    def job(self, documents: Iterable[Document]) -> Callable[[], Analysis]:
        """Return the documents' analysis, short of `encode`, as work that any process can do."""
        texts = [*map(_as_text, documents)]
        return partial(_analyse_to_store, self.knowledge.name, self.profile, texts)

    def encode(
        self, analysis: Analysis, documents: Iterable[Document | Text], progress: Progress
    ) -> Analysis:
        """Return the documents' analysis with the encoder's vectors, if there is an encoder."""
        if self.encoder is None:
            return analysis
        texts = map(_as_text, documents)
        passages = (each for text in texts for each in passages_of(text, self.boilerplate))
        glosses = _gloss_passages(analysis) if self.encoder.reads_only_english else {}
        own_texts = [passage.own_text.strip() or passage.text for passage in passages]
        encoded = self.encoder.encode(own_texts, progress, glosses)
        # A long document has the mean of its passages' vectors.
        sums = reduce_rows(np.add, encoded.T, passage_offsets(analysis.offsets)).T
        vectors = sums[entry_rows(analysis.offsets)]
        vectors[passage_rows(analysis.offsets)] = encoded
        return replace(analysis, vectors=analysis.vectors | {ENCODER_SPACE: quantise(vectors)})


def _gloss_passages(analysis: Analysis) -> dict[int, str]:
    """Return the passages in other languages, by number, translated word for word into English.

    To an English encoder, any two texts in one foreign language are alike.
    """
    foreign = (analysis.languages[passage_rows(analysis.offsets)] != ENGLISH.number).nonzero()[0]
    pieces, offsets = analysis.pieces.own.values, analysis.pieces.own.offsets
    return {
        row: gloss
        for row in foreign.tolist()
        if (gloss := bundled_translations().gloss_text(pieces[offsets[row] : offsets[row + 1]]))
    }


def _as_text(given: Document | Text | str) -> Text:
    if isinstance(given, Document):
        return Text(given.text, Descriptors.from_document(given))
    return Text(given) if isinstance(given, str) else given


def _analyse_with(knowledge: str, profile: Profile, texts: list[Text]) -> Analysis:
    analyser = Analyser(Knowledge.open(knowledge)).with_profile(profile)
    return analyse(texts, analyser.knowledge, analyser.boilerplate)


def _analyse_to_store(knowledge: str, profile: Profile, texts: list[Text]) -> Analysis:
    """Return the analysis without its cached parts, which would be sent back for nothing."""
    return replace(_analyse_with(knowledge, profile, texts))


def warm_up_workers() -> None:
    """Have workers import what analysis needs, while this process reads the first documents."""
    for _ in range(2):
        warm_up(partial(_as_text, ""))

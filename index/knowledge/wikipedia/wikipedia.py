"""A compiled Wikipedia: a folder of a manifest and memory-mapped array files."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import xxhash

from index.base.arrays import Array, Ints, Matrix, Vector, hash64, locate
from index.base.deflate import deflated
from index.base.errors import DamagedFileError, SearcherError
from index.base.files import ArrayFile, require_format, write_arrays, write_json
from index.base.ragged import Strings
from index.knowledge.system import Mentions
from index.knowledge.term_vectors import TermVectors
from index.knowledge.wikipedia.anchors import Anchors
from index.knowledge.wikipedia.classifier import LinkerModel
from index.knowledge.wikipedia.graph import LinkGraph
from index.knowledge.wikipedia.linker import Linker, Spotter
from index.text.phrases import phrase_keys
from index.text.tokens import UNTELLING, Tokens

FORMAT = 2
"""The current format. Format 1 did not deflate links, and listed the numbers of concept vectors."""
MANIFEST = "wikipedia.json"
FILES = ("concepts", "links", "linker", "word-vectors", "concept-vectors")


def name_key(name: str) -> int:
    return hash64(" ".join(name.replace("_", " ").casefold().split()))


@dataclass(frozen=True)
class Wikipedia:
    titles: Strings
    name_keys: Ints
    """The sorted hashes of every title and redirect."""
    name_concepts: Ints
    read_graph: Callable[[], LinkGraph]
    linker: Linker
    word_idf: Vector
    """The idf of each of `words.terms`."""
    facts: Mapping[str, Any]
    """The manifest's contents: sources, counts and the linker's scores."""

    @classmethod
    def open(cls, folder: Path) -> "Wikipedia":
        try:
            facts = json.loads((folder / MANIFEST).read_bytes())
            require_format(facts.get("format"), FORMAT, f"the knowledge base at {folder}")
            files = {name: ArrayFile.open(folder / f"{name}.arrays") for name in FILES}
            if _fingerprint([file.checksum for file in files.values()]) != facts["fingerprint"]:
                raise DamagedFileError("its files are from different builds")
        except (FileNotFoundError, NotADirectoryError) as error:
            raise SearcherError(
                f"no knowledge base at {folder}",
                "Create one with: searcher kb build DUMP --out DIR",
            ) from error
        except (DamagedFileError, ValueError, KeyError, AttributeError) as error:
            raise SearcherError(
                f"the knowledge base at {folder} is damaged: {error}", "Build or install it again"
            ) from error
        concepts, models, words = files["concepts"], files["linker"], files["word-vectors"]
        vectors = files["concept-vectors"]
        scales = vectors["concepts.scales"]
        spotter = Spotter(
            Anchors.read(models),
            TermVectors.read(words, "words"),
            TermVectors(np.arange(len(scales)), vectors["concepts.directions"], scales),
            concepts["idf"],
        )
        return cls(
            Strings.read(concepts, "titles"),
            concepts["name_keys"],
            concepts["name_concepts"],
            partial(LinkGraph.read, files["links"]),
            Linker(
                spotter,
                LinkerModel.read(models, "disambiguator"),
                LinkerModel.read(models, "pruner"),
            ),
            words["idf"],
            facts,
        )

    def save(self, folder: Path) -> None:
        linker, spotter = self.linker, self.linker.spotter
        contents: list[dict[str, Array]] = [
            self.titles.arrays("titles")
            | {"name_keys": self.name_keys, "name_concepts": self.name_concepts}
            | {"idf": spotter.concept_idf},
            deflated(self.graph.arrays()),
            spotter.anchors.arrays()
            | linker.disambiguator.arrays("disambiguator")
            | linker.pruner.arrays("pruner"),
            spotter.words.arrays("words") | {"idf": self.word_idf},
            {
                "concepts.directions": spotter.concepts.directions,
                "concepts.scales": spotter.concepts.scales,
            },
        ]
        checksums = [
            write_arrays(folder / f"{name}.arrays", arrays)
            for name, arrays in zip(FILES, contents, strict=True)
        ]
        identity = {"format": FORMAT, "fingerprint": _fingerprint(checksums)}
        write_json(folder / MANIFEST, {**self.facts, **identity})

    @cached_property
    def graph(self) -> LinkGraph:
        return self.read_graph()

    @property
    def fingerprint(self) -> str:
        return str(self.facts["fingerprint"])

    def __len__(self) -> int:
        return len(self.titles)

    def title(self, concept: int) -> str:
        return self.titles[concept]

    def url(self, concept: int) -> str | None:
        return f"https://en.wikipedia.org/wiki/{quote(self.title(concept).replace(' ', '_'))}"

    def named(self, name: str) -> list[int]:
        """Look up an exact title, else a title or redirect in any case, else an anchor's usual
        sense.
        """
        key = name_key(name)
        first, last = self.name_keys.searchsorted(key), self.name_keys.searchsorted(key, "right")
        if first < last:
            concepts = self.name_concepts[first:last].tolist()
            return [concept for concept in concepts if self.title(concept) == name] or concepts
        anchors, keys = self.linker.spotter.anchors, Tokens.from_texts([name]).keys
        phrase = phrase_keys(keys, np.array([0]), np.array([len(keys) - 1]))
        (anchor,) = locate(anchors.phrases.keys, phrase)
        if anchor < 0:
            return []
        senses = slice(*anchors.sense_offsets[anchor : anchor + 2])
        return [int(anchors.concepts[senses][anchors.commonness[senses, UNTELLING].argmax()])]

    def link(self, tokens: Tokens) -> Mentions:
        return self.linker.link(tokens)

    def relatedness(self, rows: Ints, columns: Ints) -> Matrix:
        return self.graph.relatedness(rows, columns)


def _fingerprint(checksums: list[str]) -> str:
    return xxhash.xxh3_64_hexdigest(" ".join(checksums).encode())

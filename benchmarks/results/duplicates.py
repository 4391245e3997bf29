"""Linking the references of one search in five databases, with more and more fields hidden."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from string import ascii_letters, ascii_lowercase

import networkx

from benchmarks.results.study import Study
from index.readers import read_bytes
from index.text.documents import Document
from searcher.duplicates.citations import Citation
from searcher.duplicates.linking import link_citations
from searcher.duplicates.references import Reference

HIDDEN = {
    "None": (),
    "DOI": ("doi",),
    "DOI, abstract, ISSN": ("doi", "abstract", "issn"),
    "All but title, authors, year": (
        *("doi", "abstract", "issn", "journal", "volume", "issue", "pages", "type"),
    ),
}
MULTIPLES = (8, 32, 128)


def run(study: Study) -> None:
    references = [
        Reference.from_document(each)
        for path in sorted((study.data / "references-gambling").glob("*.ris"))
        for each in read_bytes(path.name, path.read_bytes())
        if isinstance(each, Document)
    ]
    header = ["Hidden fields", "Works", "Pairs with one DOI", "Missed", "Pairs with two, joined"]
    rows = [[name, *count_errors(references, fields)] for name, fields in HIDDEN.items()]
    study.table("linking references", header, rows)
    header = ["Records", "CPU seconds", "Microseconds a record"]
    study.table("linking time", header, [time_linking(references, each) for each in MULTIPLES])


def count_errors(references: Sequence[Reference], hidden: Sequence[str]) -> list[int]:
    """Judge the groups by the DOIs, whether or not the linking saw them."""
    works = group([replace(each, **dict.fromkeys(hidden, "")) for each in references])
    dois = {at: each.doi.lower() for at, each in enumerate(references) if each.doi}
    outcomes = [(dois[a] == dois[b], works[a] == works[b]) for a, b in combinations(dois, 2)]
    same = sum(is_same for is_same, _ in outcomes)
    return [len({*works.values()}), same, *map(outcomes.count, [(True, False), (False, True)])]


def group(references: Sequence[Reference]) -> dict[int, int]:
    """Return the number of each reference's work."""
    matches = link_citations([*map(Citation.from_reference, references)], len(references))
    graph = networkx.empty_graph(len(references))
    graph.add_edges_from((match.a, match.b) for match in matches)
    components = enumerate(networkx.connected_components(graph))
    return {at: number for number, members in components for at in members}


def time_linking(references: Sequence[Reference], multiple: int) -> list[object]:
    """Time a larger library, in which each copy of the search has its letters swapped anew."""
    library = [disguise(each, number) for number in range(multiple) for each in references]
    started = time.process_time()
    group(library)
    seconds = time.process_time() - started
    return [len(library), f"{seconds:.1f}", round(1e6 * seconds / len(library))]


def disguise(reference: Reference, number: int) -> Reference:
    letters = "".join(random.Random(number).sample(ascii_lowercase, len(ascii_lowercase)))
    cipher = str.maketrans(ascii_letters, letters + letters.upper())
    return replace(
        reference,
        title=reference.title.translate(cipher),
        abstract=reference.abstract.translate(cipher),
        authors=tuple(each.translate(cipher) for each in reference.authors),
        doi=reference.doi and f"{reference.doi}.{number}",
        volume=reference.volume and f"{number}{reference.volume}",
    )

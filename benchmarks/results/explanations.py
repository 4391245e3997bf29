"""The senses that `concepts` reports, and the pages that a search reports."""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium

from benchmarks.pages import write_table
from benchmarks.results.study import Study
from index.knowledge.knowledge import Knowledge
from index.text.tokens import plain_words
from searcher import Index, Mention, concepts
from searcher.cli.output import say
from searcher.explanation.shown_concepts import find_mentions

SENTENCES = 100
MIN_WORDS, MAX_WORDS = 8, 40

_SENTENCE = re.compile(r"(?<=[a-z)][.!?]\s)[A-Z](?:[^.!?]|\.(?=\w))+[a-z)]\.(?=\s)")
_SOFT_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's mark for a hyphen at a line's end


def run(study: Study) -> None:
    page = study.docs / "explanations.md"
    header = ["Stories", "Links that", "Linked", "Same title", "Recall", "Same concept", "Recall"]
    write_table(page, "senses", header, _senses(study.data / "el-aquaint"))
    if study.manuals is None:
        say("pages: left as they are. Name a folder of PDFs with --manuals")
        return
    header = ["PDFs", "Pages", "Sentences", "Right page", "Its PDF ranks first"]
    write_table(page, "pages", header, [_pages(study.manuals, study.indexes / "manuals")])


def _senses(folder: Path) -> Iterator[Sequence[object]]:
    with gzip.open(folder / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
        stories = [*map(json.loads, lines)]
    knowledge = Knowledge.open()
    system = knowledge.concepts
    linkers: dict[str, Callable[[str], list[Mention]]] = {
        "Ranking uses": lambda text: find_mentions(text, knowledge),
        "`concepts` reports": concepts,
    }
    for part, some in ("All 50", stories), ("25 held out", stories[1::2]):
        marked = sum(len(story["mentions"]) for story in some)
        for name, link in linkers.items():
            pairs = [pair for story in some for pair in _linked(story, link(story["text"]))]
            same = sum(ours == meant for ours, meant in pairs)
            known = sum(ours in map(system.title, system.named(meant)) for ours, meant in pairs)
            shares = same / len(pairs), same / marked, known / len(pairs), known / marked
            yield part, name, len(pairs), *shares


def _linked(story: dict[str, Any], found: Sequence[Mention]) -> Iterator[tuple[str, str]]:
    """Our concept and the marked one, wherever we link exactly the marked words."""
    ours = {(each.start, each.end): each.concept for each in found}
    for marked in story["mentions"]:
        if concept := ours.get((marked["start"], marked["end"])):
            yield concept, marked["title"]


def _pages(folder: Path, location: Path, seed: int = 0) -> Sequence[object]:
    """The sentences come from each page's own text, as a viewer copies it, not from our reader."""
    pages = {
        (path.name, number): " ".join(
            _SOFT_HYPHEN.sub("", page.get_textpage().get_text_range()).split()
        )
        for path in sorted(folder.glob("*.pdf"))
        for number, page in enumerate(pdfium.PdfDocument(path), 1)
    }
    candidates = [(each, at) for at, text in pages.items() for each in _SENTENCE.findall(text)]
    random.Random(seed).shuffle(candidates)
    everything, counts = plain_words(" ".join(pages.values())), Counter[str]()
    with Index(location) as index:
        index.update(folder)
        for sentence, (name, number) in candidates:
            is_unique = everything.count(plain_words(sentence)) == 1
            if is_unique and MIN_WORDS <= len(sentence.split()) <= MAX_WORDS:
                hits = index.search(sentence)
                found = {Path(hit.id).name: hit.passage and hit.passage.page for hit in hits}
                is_right = found.get(name) == number
                counts.update(drawn=1, first=next(iter(found)) == name, right=is_right)
            if counts["drawn"] == SENTENCES:
                break
        return len(index), len(pages), counts["drawn"], counts["right"], counts["first"]

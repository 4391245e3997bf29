"""Measures OCR on pages of the Debian Reference, drawn as a scanner would give them.

Run `python -m benchmarks.scans DIR`, where DIR holds the unpacked packages debian-reference-en,
-de and -fr. Tesseract must have the three languages.
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from benchmarks.pages import CHECKOUT, write_table
from searcher import Index

PAGE = CHECKOUT / "docs" / "reference" / "scans.md"
LANGUAGES = {"en": "English", "de": "German", "fr": "French"}
DPI, GRAIN, JPEG_QUALITY = 200, 6, 75
TURNS = (0, 1.5, 90, 0, -3, 180, -0.7, 272, 0, 5)  # degrees
FRONT_MATTER = 30  # pages of contents, which have no sentences
DEVELOPMENT_PAGES = {"en": {61, 131}, "de": {83, 151}, "fr": {105, 171}}
"""The pages on which the engine and its settings were chosen. They are never drawn."""
SENTENCES = 40  # for each language

_WORD = re.compile(r"[^\W\d_]{2,}")
_SENTENCE = re.compile(r"(?<=\. )[A-ZÄÖÜÉÀ][\w,’'-]*(?: [\w,’'-]+){7,30}\.")


@dataclass(frozen=True)
class Sample:
    """A scanned file, with the true text of each page."""

    path: Path
    texts: list[str]


def scan_manual(debian: Path, language: str, count: int, folder: Path) -> Sample:
    manual = pdfium.PdfDocument(
        debian / f"usr/share/debian-reference/debian-reference.{language}.pdf"
    )
    allowed = sorted({*range(FRONT_MATTER, len(manual))} - DEVELOPMENT_PAGES[language])
    pages = [manual[at] for at in sorted(random.Random(language).sample(allowed, count))]
    first, *others = map(_scan_page, pages, cycle(TURNS))
    path = folder / f"{language}.pdf"
    first.save(path, save_all=True, append_images=others, resolution=DPI, quality=JPEG_QUALITY)
    texts = (page.get_textpage().get_text_range() for page in pages)
    return Sample(path, [" ".join(re.sub("[\x02\ufffe]", "", text).split()) for text in texts])


def _scan_page(page: pdfium.PdfPage, turn: float) -> Image.Image:
    picture = page.render(DPI / 72, grayscale=True).to_pil()
    grey = np.asarray(picture.rotate(turn, Image.Resampling.BICUBIC, True, fillcolor=255))
    grain = np.random.default_rng(0).normal(0, GRAIN, grey.shape)
    return Image.fromarray((20 + 0.86 * grey + grain).clip(0, 255).astype(np.uint8))


def count_words(index: Index, sample: Sample) -> tuple[int, int]:
    """Return how many words were read exactly and on their own page, and how many there are."""
    (document,) = (each for each in index.documents() if each.id == str(sample.path))
    ends = [*document.page_starts[1:], None]
    found = total = 0
    for truth, start, end in zip(sample.texts, document.page_starts, ends, strict=True):
        true, read = (Counter(_WORD.findall(x.lower())) for x in (truth, document.text[start:end]))
        found, total = found + (true & read).total(), total + true.total()
    return found, total


def count_sentences(index: Index, sample: Sample, every_text: str) -> tuple[int, int]:
    """Return how many sentences have their own page as the first hit, and how many were tried."""
    sentences = [
        (number, sentence)
        for number, text in enumerate(sample.texts, 1)
        for sentence in _SENTENCE.findall(text)
        if every_text.count(sentence) == 1
    ]
    tried = random.Random(0).sample(sentences, min(SENTENCES, len(sentences)))
    found = 0
    for number, sentence in tried:
        hit = index.search(sentence, top=1)[0]
        found += (hit.id, hit.passage.page) == (str(sample.path), number)
    return found, len(tried)


def measure(debian: Path, count: int, folder: Path) -> None:
    samples = [scan_manual(debian, language, count, folder) for language in LANGUAGES]
    with Index(folder / "index") as index:
        cpu, clock = sum(os.times()[:4]), time.monotonic()
        index.update(*(sample.path for sample in samples))
        cpu, clock = sum(os.times()[:4]) - cpu, time.monotonic() - clock
        every_text = " ".join(text for sample in samples for text in sample.texts)
        counts = [
            (count, *count_words(index, each), *count_sentences(index, each, every_text))
            for each in samples
        ]
    counts.append(tuple(map(sum, zip(*counts, strict=True))))
    rows = [
        (name, pages, words, read / words, f"{found} of {tried}")
        for name, (pages, read, words, found, tried) in zip(
            [*LANGUAGES.values(), "All"], counts, strict=True
        )
    ]
    header = ["Language", "Pages", "Words", "Share read", "Sentences that find their page"]
    write_table(PAGE, "accuracy", header, rows)
    pages = count * len(samples)
    header = ["CPU seconds a page", "Pages a second of one core"]
    write_table(PAGE, "speed", header, [(f"{cpu / pages:.1f}", f"{pages / cpu:.2f}")])
    print(f"{pages / clock:.2f} pages a second by the clock")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("debian", type=Path)
    parser.add_argument("--pages", type=int, default=10, help="for each language")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.debian, arguments.pages, Path(scratch).resolve())

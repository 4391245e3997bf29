"""The sentences that the subword table is fitted on. None is from a set that we report.

Reuters-21578 and OHSUMED are left out, since their terms allow research only. The technical text
is Debian 12's: data/subwords/README.md says how to get it.
"""

import dataclasses
import gzip
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lxml import html

from benchmarks.fitting.development import own_words, unreported
from index.knowledge.build.dumps import read_pages
from index.knowledge.build.wikitext import read_pieces, redirect_target

MAX_WORDS = 30  # the teacher's time goes by tokens, and short sentences say more about each
MAX_CHARACTERS = 300
MIN_PLAIN_WORDS = 0.6  # the share that tells prose from code and tables
ARTICLE_START = 5_000  # characters of wikitext

_PARAGRAPH_END = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"(?<=[a-z)][.!?])\s+(?=[A-Z])")


@dataclass(frozen=True)
class Corpus:
    samples: dict[str, list[str]]
    """By source: the sentences for the teacher to encode."""
    sentences: set[str]
    """All that were read, to count words in."""


def read_corpus(data: Path, dumps: Sequence[Path], debian: Path) -> Corpus:
    shared = debian / "usr" / "share"
    glosses, examples = _wordnet(shared / "wordnet")
    synopses, descriptions = _packages(debian / "Translation-en")
    dictionary = gzip.decompress((shared / "dictd" / "foldoc.dict.dz").read_bytes()).decode()
    manuals = list(_manuals(shared))
    posts = [s for post in unreported(data, "20newsgroups") for s in _sentences(own_words(post))]
    questions = [sentence for sentence in posts if sentence.endswith("?")]
    entries = _sentences(re.sub(r"<[^>]*>|[{}]", "", dictionary))
    articles, from_articles = _wikipedia(dumps)
    rng = random.Random(0)
    samples = {
        "stsb": _sample(rng, _stsb_train(data / "stsb" / "pairs.tsv"), 12_000),
        "glosses": _sample(rng, glosses, 25_000),
        "examples": _sample(rng, examples, 30_000),
        "synopses": _sample(rng, synopses, 25_000),
        "descriptions": _sample(rng, descriptions, 35_000),
        "foldoc": _sample(rng, entries, 20_000),
        "manuals": _sample(rng, manuals, 30_000),
        "posts": _sample(rng, posts, 40_000) + _sample(rng, questions, 12_000),
        "wikipedia": from_articles,
    }
    sources = (glosses, examples, synopses, descriptions, entries, manuals, posts, articles)
    return Corpus(samples, set().union(*sources))


def _sample(rng: random.Random, texts: Iterable[str], count: int) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return rng.sample(distinct, min(count, len(distinct)))


def _sentences(text: str, min_words: int = 4) -> list[str]:
    found = []
    for paragraph in _PARAGRAPH_END.split(text):
        for sentence in _SENTENCE_END.split(paragraph):
            words = sentence.split()
            fits = min_words <= len(words) <= MAX_WORDS and len(sentence) < MAX_CHARACTERS
            if fits and sum(map(str.isalpha, words)) >= MIN_PLAIN_WORDS * len(words):
                found.append(" ".join(words))
    return found


def _stsb_train(pairs: Path) -> list[str]:
    """Without the sentences that also occur in the other splits."""
    rows = [line.split("\t") for line in pairs.read_text("utf-8").splitlines()[1:]]
    held_out = {text for *texts, _, split in rows if split != "train" for text in texts}
    return [text for *texts, _, _ in rows for text in texts if text not in held_out]


def _wordnet(folder: Path) -> tuple[list[str], list[str]]:
    """Each synset's first word with its definition, and the examples of use."""
    glosses, examples = [], []
    for part in ("noun", "verb", "adj", "adv"):
        for line in (folder / f"data.{part}").read_text("utf-8").splitlines():
            if not line.startswith(" "):  # the licence is indented
                synset, _, gloss = line.partition(" | ")
                word = synset.split()[4].partition("(")[0].replace("_", " ")
                glosses.append(f"{word} {gloss.partition(';')[0].strip()}")
                examples += [use for use in re.findall('"([^"]+)"', gloss) if use.count(" ") > 1]
    return glosses, examples


def _packages(translations: Path) -> tuple[list[str], list[str]]:
    """Each package's synopsis, and the sentences of its long description."""
    synopses, sentences = [], []
    for stanza in translations.read_text("utf-8").split("\n\n"):
        if description := stanza.partition("Description-en: ")[2]:
            synopsis, _, body = description.partition("\n")
            synopses.append(synopsis)
            sentences += _sentences(body.replace("\n .\n", "\n\n"))
    return synopses, sentences


def _manuals(folder: Path) -> Iterator[str]:
    for page in sorted(folder.rglob("*.html")):
        parts = page.relative_to(folder).parts
        translated = "apache2-doc" in parts and "en" not in parts
        if page.is_file() and not translated:
            for element in html.parse(page).iter("p", "h1", "h2", "h3"):
                yield from _sentences(element.text_content().replace("¶", ""), min_words=3)


def _wikipedia(dumps: Sequence[Path]) -> tuple[list[str], list[str]]:
    """The sentences that open the articles, and a sample with a few from each."""
    rng = random.Random(0)
    sentences, drawn = [], []
    for dump in sorted(dumps):
        for page in read_pages(dump):
            if not redirect_target(page):
                start = dataclasses.replace(page, wikitext=page.wikitext[:ARTICLE_START])
                found = _sentences("".join(piece.text for piece in read_pieces(start)))
                sentences += found
                drawn += _sample(rng, found, 1 if dump.name.startswith("simple") else 3)
    return sentences, _sample(rng, drawn, 130_000)

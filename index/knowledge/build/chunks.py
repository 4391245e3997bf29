"""The dumps, parsed once and spilled to disk in chunks that every later pass streams over.

Titles are stored as hashes (`hash64`), as words are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from index.base.arrays import Array, Ints, Mask, hash64
from index.base.files import ArrayFile, write_arrays, write_atomically
from index.base.parallel import in_parallel
from index.base.progress import Progress
from index.base.ragged import Strings
from index.knowledge.build import wikitext
from index.knowledge.build.dumps import Page, read_pages
from index.knowledge.build.workspace import name_for
from index.text.tokens import NO_STEM, RECORD, TEXT_END, Tokens, pack
from index.text.words import Shape

CHUNK_CHARACTERS = 6_000_000  # about a million tokens: a pass over one takes some 200 MB


@dataclass(frozen=True)
class Links:
    articles: Ints
    """The article that holds each link, numbered within the chunk."""
    starts: Ints
    """Where each anchor starts in the token stream."""
    ends: Ints
    targets: Ints


class Chunk:
    """A chunk of parsed pages.

    Its file stays open while any view of its arrays lives, so a pass must keep only copies.
    """

    def __init__(self, path: Path) -> None:
        self.file = file = ArrayFile.open(path)
        self.articles: Ints = file["articles"]
        self.offsets: Ints = file["offsets"]
        self.distinct_stems: Ints = np.where(file["shape"] == Shape.NUMBER, NO_STEM, file["stem"])
        """The stem of each distinct token. Numbers get `NO_STEM`, so that they get no vector."""
        self.links = Links(*file["links"].T)
        self.redirects: Ints = file["redirects"]
        """Rows of a title and its target."""
        self.disambiguations: Ints = file["disambiguations"]
        self.no_topics: Ints = file["no_topics"]
        """Titles of lists and dates."""
        self.title_keys: Ints = file["title_keys"]
        self.titles = Strings.read(file, "titles")

    def per_token(self, per_distinct_token: Array) -> Array:
        return per_distinct_token[self.file["tokens"]]

    @cached_property
    def tokens(self) -> Tokens:
        columns = (self.per_token(self.file[name]) for name in ("key", "stem", "shape"))
        return Tokens(self.offsets, *columns)

    @cached_property
    def has_links(self) -> Mask:
        return np.bincount(self.links.articles, minlength=len(self.articles)) > 0

    def is_held_out(self, share: float) -> Mask:
        """Mark the articles left out of the counts, on which the linker is trained and tested."""
        held_out: Mask = self.has_links & (self.articles % 1_000_000 < share * 1_000_000)
        return held_out


def spill(dumps: Sequence[Path], folder: Path, progress: Progress) -> list[Path]:
    """Parse the dumps into chunks in `folder`, reusing any that an earlier run left there."""
    chunks: list[Path] = []

    def missing() -> Iterator[tuple[Path, list[Page]]]:
        for dump in dumps:
            for path, pages in _planned(dump, folder):
                chunks.append(path)
                progress("Reading pages", len(chunks), None)
                if not path.exists():
                    yield path, pages

    for _ in in_parallel(_write_chunk, missing()):
        pass
    return chunks


def _planned(dump: Path, folder: Path) -> Iterator[tuple[Path, list[Page]]]:
    """Yield each chunk's path and pages. If all the chunks exist, the dump is not read."""
    name = f"{name_for([dump])}-{CHUNK_CHARACTERS}"
    counted = folder / f"{name}.count"
    if counted.exists():
        known = [folder / f"{name}-{n}.chunk" for n in range(int(counted.read_bytes()))]
        if all(path.exists() for path in known):
            yield from ((path, []) for path in known)
            return
    chunks = 0
    for pages in _group(dump):
        yield folder / f"{name}-{chunks}.chunk", pages
        chunks += 1
    write_atomically(counted, [b"%d" % chunks])


def _group(dump: Path) -> Iterator[list[Page]]:
    pages, size = list[Page](), 0
    for page in read_pages(dump):
        pages.append(page)
        size += len(page.wikitext) + len(page.title)
        if size >= CHUNK_CHARACTERS:
            yield pages
            pages, size = [], 0
    if pages:
        yield pages


def _write_chunk(job: tuple[Path, list[Page]]) -> Path:
    path, pages = job
    titles: dict[str, int] = {}

    def key(title: str) -> int:
        return titles.setdefault(title, hash64(title))

    articles: list[int] = []
    links, redirects, disambiguations = [], [], []
    stream, offsets = bytearray(), [0]
    for page in pages:
        title = wikitext.normal_title(page.title, page.site)
        if target := wikitext.redirect_target(page):
            redirects.append((key(title), key(target)))
        elif wikitext.is_disambiguation(page):
            disambiguations.append(key(title))
        elif wikitext.is_topic(title):
            for piece in wikitext.read_pieces(page):
                start = len(stream) // RECORD.itemsize
                stream += pack(piece.text)
                if piece.target:
                    end = len(stream) // RECORD.itemsize
                    links.append((len(articles), start, end, key(piece.target)))
            stream += TEXT_END
            offsets.append(len(stream) // RECORD.itemsize)
            articles.append(key(title))
    topics = [title for title in titles if wikitext.is_topic(title)]
    arrays = {
        "articles": np.array(articles, np.int64),
        "offsets": np.array(offsets),
        "links": np.array(links, np.int64).reshape(-1, 4),
        "redirects": np.array(redirects, np.int64).reshape(-1, 2),
        "disambiguations": np.array(disambiguations, np.int64),
        "no_topics": np.array([titles[title] for title in titles.keys() - topics], np.int64),
        "title_keys": np.array([titles[title] for title in topics], np.int64),
    }
    records = np.frombuffer(stream, RECORD)
    write_arrays(path, arrays | Strings.pack(topics).arrays("titles") | _dictionary_coded(records))
    return path


def _dictionary_coded(records: Array) -> dict[str, Array]:
    """Store each distinct record once, and an index for each token.

    That is a quarter of the size.
    """
    distinct, places = np.unique(records["key"] + records["shape"], return_inverse=True)
    table = np.empty(len(distinct), RECORD)
    table[places] = records
    return {name: table[name] for name in ("key", "stem", "shape")} | {
        "tokens": places.astype(np.uint32)
    }

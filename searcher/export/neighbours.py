"""Encodes each document's neighbours as a map for a site's templates, or as a graph."""

import io
import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from index.readers.own_output import GRAPH_CREATOR
from index.sync.sources import is_under
from index.text.documents import Document
from searcher.results import Hit

SCORE_DECIMALS = 3  # so that a site's history shows real changes only
_ADDRESS_KEYS = {"url": "url", "permalink": "url", "slug": "slug"}  # Hugo, Jekyll, Docusaurus
_PLACEHOLDER = re.compile(
    r":[a-z_]|\{[{%]"
)  # as in /:year/:title/, which only a generator can fill
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Page:
    """A document as a site map or a graph shows it."""

    path: str
    title: str | None
    label: str | None
    addresses: Mapping[str, str]
    """The `url` and `slug` of its front matter, unless they are patterns."""

    @classmethod
    def from_document(cls, document: Document, root: str) -> "Page":
        own = {str(key).casefold(): value for key, value in document.metadata.items()}
        addresses = {
            name: own[key]
            for key, name in reversed(_ADDRESS_KEYS.items())
            if own.get(key) and isinstance(own[key], str) and not _PLACEHOLDER.search(own[key])
        }
        path = document.id
        if root and is_under(path, root):
            path = path.removeprefix(root).lstrip(os.sep).replace(os.sep, "/")
        return cls(path, document.title, document.label, addresses)


Neighbours = Mapping[str, Sequence[Hit]]


def common_root(ids: Collection[str], sources: Sequence[str]) -> str:
    """Return the source that has these documents, or the folder that has all of their sources."""
    files = {id.partition("#")[0] for id in ids} | set(ids)  # a record's id may start with its file
    folders = [
        os.path.dirname(source) if source in files else source  # noqa: PTH120 (ids are strings)
        for source in sources
        if source in files or any(is_under(id, source) for id in ids)
    ]
    try:
        return os.path.commonpath(folders)
    except ValueError:  # there is none, or they are on different drives
        return ""


def _site_map(neighbours: Neighbours, pages: Mapping[str, Page]) -> Iterator[bytes]:
    """Yield the map as JSON with one page on each line, so that its diffs are small."""

    def link(hit: Hit) -> dict[str, object]:
        page, score = pages[hit.id], round(hit.score, SCORE_DECIMALS)
        return {"path": page.path, "title": page.title, "score": score, **page.addresses}

    compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    lines = (compact({pages[id].path: [*map(link, hits)]})[1:-1] for id, hits in neighbours.items())
    yield ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _graph(neighbours: Neighbours, pages: Mapping[str, Page]) -> Iterator[bytes]:
    """Yield the graph as GraphML. It is undirected, because scores are symmetric.

    Gephi shows a node's `label`, so that holds the title.
    """
    import networkx

    graph = networkx.Graph(creator=GRAPH_CREATOR)
    for id, page in pages.items():
        facts = {"label": page.title or page.path, "category": page.label, **page.addresses}
        graph.add_node(id, **{name: _as_xml(fact) for name, fact in facts.items() if fact})
    for id, hits in neighbours.items():
        graph.add_weighted_edges_from((id, hit.id, hit.score) for hit in hits)
    named = networkx.relabel_nodes(graph, {id: _as_xml(page.path) for id, page in pages.items()})
    networkx.write_graphml(named, content := io.BytesIO())
    yield content.getvalue()


def _as_xml(text: str) -> str:
    return _NOT_IN_XML.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


NEIGHBOUR_FORMATS: dict[str, Callable[[Neighbours, Mapping[str, Page]], Iterator[bytes]]] = {
    "json": _site_map,
    "graphml": _graph,
}

"""Limits a site map to the published pages of one site, and refills the lists that this cuts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from index.base.errors import SearcherError
from index.readers import id_of, path_of
from index.readers.folders import is_in_vault
from index.sync.sources import folders_above, is_under
from searcher.export.publishing import PAGE_SUFFIXES, Publisher, is_published, opts_in
from searcher.results import Hit
from searcher.search.engine import Engine, read_documents
from searcher.search.ranking import Request
from searcher.search.related import RelatedHits, related_many

_SITE_NAMES = ("site", "website", "www")
_GROWTH = 3  # How many times longer each new request for a short list is.


class Site:
    """The documents of an index that a site publishes."""

    def __init__(
        self, engine: Engine, folder: str | None = None, *, needs_pages: bool = False
    ) -> None:
        """Find the published documents under `folder`, or of the site that the sources imply.

        With `needs_pages`, an index without web pages is not a site, and nothing is left out.
        """
        self._engine = engine
        ids = engine.stored_ids(None)
        files = dict(zip(ids, engine.collection.source_files(ids), strict=True))
        on_disk = [
            each for each in engine.collection.facts()["sources"] if Path(each).is_absolute()
        ]
        pages = [
            id for id, file in files.items() if id == file and id.lower().endswith(PAGE_SUFFIXES)
        ]
        if needs_pages and not pages and folder is None:
            self.sources, self.ids = on_disk, set(ids)
            return
        if folder is None:
            self.sources = _choose_sources(on_disk, pages)
        else:
            self.sources = _sources_in(on_disk, folder if engine.exact_ids else id_of(Path(folder)))
        if self.sources:
            ids = self._published_files(files)
        documents = (each for each in read_documents(engine, ids) if is_published(each.metadata))
        has_opted_in = {each.id: opts_in(each.metadata) for each in documents}
        self.ids = set(has_opted_in)
        # A vault is mostly private. Once some notes ask to be published, the others are not.
        if any(has_opted_in.values()) and any(is_in_vault(path_of(x)) for x in self.sources):
            self.ids = {*compress(has_opted_in, has_opted_in.values())}

    def keep_published(self, neighbours: Mapping[str, list[Hit]]) -> dict[str, list[Hit]]:
        """Return the published pages' lists, with unpublished hits replaced by further ones."""
        lists = {id: self._kept(hits) for id, hits in neighbours.items() if id in self.ids}
        short: dict[tuple[Request, str | None], list[str]] = {}
        for id, kept in lists.items():
            hits = neighbours[id]
            if isinstance(hits, RelatedHits) and len(kept) < len(hits) == hits.request.top:
                short.setdefault((hits.request, hits.measure), []).append(id)
        for (request, measure), ids in short.items():
            lists.update(self._refill(ids, request, measure))
        return lists

    def _refill(
        self, ids: list[str], request: Request, measure: str | None
    ) -> Iterator[tuple[str, list[Hit]]]:
        wanted = request.top
        if len(self.sources) == 1 and path_of(self.sources[0]).is_dir():
            request = replace(
                request, doc_filter=replace(request.doc_filter, under=self.sources[0])
            )
        while ids:
            request, asked, ids = replace(request, top=_GROWTH * request.top), ids, []
            for id, hits in related_many(self._engine, asked, request, measure):
                kept = self._kept(hits)
                if len(kept) < min(wanted, len(self.ids) - 1) and len(hits) == request.top:
                    ids.append(id)
                else:
                    yield id, kept[:wanted]

    def _kept(self, hits: Sequence[Hit]) -> list[Hit]:
        """Drop the unpublished hits. A published copy that was folded into one takes its place."""
        shown = (next((id for id in (hit.id, *hit.copies) if id in self.ids), None) for hit in hits)
        return [replace(hit, id=id) for hit, id in zip(hits, shown, strict=True) if id]

    def _published_files(self, files: Mapping[str, str | None]) -> list[str]:
        """Return the ids that come from the site's files. Beside pages, records are only data."""
        publishers = {source: Publisher(path_of(source)) for source in sorted(self.sources)}
        own = {
            id: (file, publishers[sources[-1]])
            for id, file in files.items()
            if file and (sources := [x for x in (file, *folders_above(file)) if x in publishers])
        }
        has_pages = any(
            id == file and id.lower().endswith(PAGE_SUFFIXES) for id, (file, _) in own.items()
        )
        verdicts = (
            (id == file or not has_pages) and publisher.publishes(path_of(file))
            for id, (file, publisher) in own.items()
        )
        return [*compress(own, verdicts)]


def _sources_in(sources: Sequence[str], folder: str) -> list[str]:
    if any(is_under(folder, source) for source in sources):
        return [folder]
    if inside := [source for source in sources if is_under(source, folder)]:
        return inside
    raise SearcherError(
        f"nothing in {folder} is indexed", "Name the site's folder, or index it first"
    )


def _choose_sources(sources: Sequence[str], pages: Sequence[str]) -> list[str]:
    """Return the sources that make up the site.

    It is the only source that has pages. Of several, it is those in one generator's project, or
    else in one folder that is named as a site.
    """
    holding = {each for page in pages for each in (page, *folders_above(page))}
    candidates = [source for source in sources if source in holding] or list(sources)
    folders = [source for source in candidates if not path_of(source).is_file()]
    if len(candidates) <= 1:
        return candidates
    if len(folders) == 1 and folders[0] in holding:  # Files named apart are not its pages.
        return folders
    for find_root in _project_root, _named_root:
        roots = {source: root for source in candidates if (root := find_root(path_of(source)))}
        if len(set(roots.values())) == 1:
            return [*roots]
    raise SearcherError(
        f"the index has {len(candidates)} sources that may be the site, such as "
        f"{path_of(candidates[0]).name} and {path_of(candidates[1]).name}",
        "Name its folder with --site",
    )


def _project_root(source: Path) -> Path | None:
    project = Publisher(source).find_project(source)
    return project.root if project else None


def _named_root(source: Path) -> Path | None:
    return next(
        (each for each in (source, source.parent) if each.name.lower() in _SITE_NAMES), None
    )

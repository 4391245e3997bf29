"""`cluster` and `duplicates`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from searcher import ClusterRow, Duplicate, Index
from searcher.cli.options import AsJson, Location, MeasureName, Where
from searcher.cli.output import (
    counted,
    progress_bar,
    say,
    shortened,
    shown_path,
    write_json,
    write_table,
)
from searcher.cli.writing import Out, check_out, write_out

SHOWN_MEMBERS = 3
NOTE_WIDTH = 90


def cluster(
    k: Annotated[int | None, Option("--k", min=1, help="How many groups. Default: chosen.")] = None,
    method: Annotated[
        str, Option(metavar="M", help="graph, or the paper's agglomerative or kmeans.")
    ] = "graph",
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="One seed gives one result.")] = 0,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw a map: PNG, SVG or PDF.")
    ] = None,
    where: Where = None,
    measure: MeasureName = None,
    location: Location = None,
    as_json: AsJson = False,
    out: Out = None,
    apply: Annotated[
        bool, Option("--apply", help="Label the unlabelled documents by group.")
    ] = False,
) -> None:
    """Group the index, and name the groups."""
    check_out(out, location, as_json)
    method = method.lower().replace("-", "")
    with progress_bar() as progress, Index(location, progress=progress) as index:
        clusters = index.cluster(k, method=method, seed=seed, where=where, measure=measure)
    with Index(location) as index:
        if plot and clusters:
            index.draw_clusters(clusters, plot)
            say(f"wrote {plot}")
        if out:
            write_out(index, clusters, out)
        # After the files, which may fail, and before printing, which a closed pipe ends.
        labels = index.labels.apply(clusters) if apply else []
        if not clusters:
            say("no document passes the filter")
        elif as_json:
            write_json(ClusterRow.from_clusters(clusters))
        else:
            rows = [(each.number, len(each.ids), each.name) for each in clusters]
            notes = [[_member(index, id) for id in each.ids[:SHOWN_MEMBERS]] for each in clusters]
            write_table(["cluster", "size", "name"], rows, notes)
        if apply and clusters and not labels:
            say("labelled nothing: a person or a source has given each document a label")
        elif labels:
            labelled = counted(len(labels), "document")
            say(f"labelled {labelled}. To rename a label: searcher label --rename OLD --as NEW")


def duplicates(
    reworded: Annotated[
        bool, Option("--reworded", help="In their place, pairs that say the same in other words.")
    ] = False,
    passages: Annotated[
        bool, Option("--passages", help="In their place, sections that different documents share.")
    ] = False,
    min_score: Annotated[
        float, Option(help="The least share of three-word runs in common; if reworded, score.")
    ] = 0.5,
    top: Annotated[int | None, Option("--top", min=1, help="How many pairs. Default: all.")] = None,
    where: Where = None,
    location: Location = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """List the copies and near-copies in the index."""
    check_out(out, location, as_json)
    with progress_bar() as progress, Index(location, progress=progress) as index:
        pairs = index.duplicates(
            min_score=min_score, where=where, reworded=reworded, passages=passages
        )[:top]
    if not pairs:
        say("no shared passages" if passages else f"no {'reworded ' * reworded}duplicates")
    with Index(location) as index:
        if out:
            write_out(index, pairs, out)
        elif as_json:
            write_json(pairs)
        else:
            rows = [(p.margin, p.words, p.score, *map(shown_path, (p.id_a, p.id_b))) for p in pairs]
            notes = [_titles(index, pair) if reworded else _passage_notes(pair) for pair in pairs]
            write_table(["margin", "words", "score", "id_a", "id_b"], rows, notes)


def _titles(index: Index, pair: Duplicate) -> list[str]:
    documents = map(index.get, (pair.id_a, pair.id_b))
    return [shortened(each.title or each.text, NOTE_WIDTH) or "" for each in documents]


def _passage_notes(pair: Duplicate) -> list[str]:
    if not pair.passage_a or not pair.passage_b:
        return []
    pages = {"first": pair.passage_a.page, "second": pair.passage_b.page}
    where = ", ".join(f"page {page} of the {side}" for side, page in pages.items() if page)
    return [*filter(None, [where, shortened(pair.passage_a.text, NOTE_WIDTH)])]


def _member(index: Index, id: str) -> str:
    return f"{shown_path(id)}  {shortened(index.get(id).title) or ''}"

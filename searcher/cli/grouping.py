"""`cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from searcher import ClusterRow, Index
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


def _member(index: Index, id: str) -> str:
    return f"{shown_path(id)}  {shortened(index.get(id).title) or ''}"

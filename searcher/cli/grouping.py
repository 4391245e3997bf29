"""`cluster` and `duplicates`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from searcher.api import Index
from searcher.applications.duplicates import MIN_RESEMBLANCE
from searcher.cli.options import AsJson, Location, MeasureName, Where
from searcher.cli.output import progress_bar, say, shortened, shown_path, write_json, write_table
from searcher.pipeline.engine import Engine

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
) -> None:
    """Group the index, and name the groups."""
    from searcher.applications.clustering import grouping, layout
    from searcher.evaluation.drawing import draw_map

    asked = grouping.Grouping(k, method.lower().replace("-", ""), seed, where)
    with progress_bar() as progress, Engine(location).ranker(measure) as ranker:
        clusters, snapshot = grouping.cluster(ranker, asked, progress), ranker.snapshot
        typical = [snapshot.entries(ranker.doc_ids_of(c.ids[:SHOWN_MEMBERS])) for c in clusters]
        positions = layout.map_positions(snapshot, clusters) if plot else []
    if not clusters:
        say("no document passes the filter")
    elif as_json:
        write_json(
            {"id": id, "cluster": c.number, "name": c.name} for c in clusters for id in c.ids
        )
    else:
        notes = [
            [f"{shown_path(e.id)}  {shortened(e.title) or ''}" for e in own] for own in typical
        ]
        rows = [(each.number, len(each.ids), each.name) for each in clusters]
        write_table(["cluster", "size", "name"], rows, notes)
    if plot and clusters:
        draw_map([each.name for each in clusters], positions, plot)
        say(f"wrote {plot}")


def duplicates(
    min_score: Annotated[
        float, Option(help="The least share of three-word runs in common.")
    ] = MIN_RESEMBLANCE,
    where: Where = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """List the copies and near-copies in the index."""
    with progress_bar() as progress, Index(location, progress=progress) as index:
        pairs = index.duplicates(min_score=min_score, where=where)
    if not pairs:
        say("no duplicates")
    elif as_json:
        write_json(map(asdict, pairs))
    else:
        rows = [(pair.score, shown_path(pair.id_a), shown_path(pair.id_b)) for pair in pairs]
        write_table(["score", "id_a", "id_b"], rows)

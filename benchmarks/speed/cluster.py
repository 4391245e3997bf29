"""The OpenSearch backend on three nodes: its agreement with the embedded one, and losing a node."""

import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import httpx
import numpy as np

from benchmarks.speed.bench import Bench, seconds_of
from index.store.opensearch.client import Client, Json, Refusal
from searcher import Index, SearcherError
from searcher.evaluation.datasets import Dataset, open_index
from searcher.evaluation.judgements import read_topics
from searcher.evaluation.retrieval import compare_rankings

PORTS = (19501, 19502, 19503)
NODES = "http://" + ",".join(f"127.0.0.1:{port}" for port in PORTS)
LAUNCHER = Path(__file__).parents[2] / ".ci" / "opensearch"
QUERIES = 150
DOCUMENTS = 7_500


def run(bench: Bench) -> None:
    with _three_nodes(bench.opensearch) as nodes:
        header = [
            "Backend",
            "Indexed a second",
            "Median query ms",
            "Top 10 in common",
            "CSFCube nDCG@10",
        ]
        bench.table("agreement", header, _agreement(bench))
        bench.table("failure", ["", "Documents"], _losing(bench, nodes[0]))


def _agreement(bench: Bench) -> list[tuple]:
    rows, expected, papers = [], None, Dataset(bench.data / "csfcube")
    for name, place in {
        "Embedded": f"{bench.work}/embedded-{{}}",
        "1 shard": f"{NODES}/one-{{}}?shards=1",
        "4 shards": f"{NODES}/four-{{}}?shards=4",
    }.items():
        index = Index(place.format("reuters"))
        index.update(bench.data / "smallreuters" / "docs.jsonl.gz")
        ids = sorted(document.id for document in index.documents())[::11][:QUERIES]
        found = [{hit.id for hit in index.related(id)} for id in ids]
        expected = expected or found
        common = np.mean([len(a & b) / 10 for a, b in zip(found, expected, strict=True)])
        query = np.median([seconds_of(index.search, index.get(id).text) for id in ids])
        seconds = seconds_of((abstracts := Index(place.format("papers"))).update, papers.documents)
        with open_index(place.format("papers")) as engine:
            ndcg = compare_rankings(engine, papers, read_topics(papers), [None], 10).rows[1][
                "ndcg_at_10"
            ]
        rows.append((name, round(len(abstracts) / seconds), round(1000 * query), common, ndcg))
    return rows


def _losing(bench: Bench, node: subprocess.Popen) -> list[tuple]:
    """The node is killed while a batch of documents is on its way."""
    index, acknowledged, offer = Index(f"{NODES}/losing?shards=4&replicas=1"), set(), Client.offer
    index.add([])
    _await_health("wait_for_status=green")

    def watched(self: Client, actions: Sequence[Json]) -> list[Refusal]:
        records = (each.get("_source", {}) for each in actions)
        ids = {record["entry"]["id"] for record in records if "entry" in record}
        if ids and len(acknowledged) >= DOCUMENTS / 3:
            threading.Timer(0.5, node.kill).start()
        refusals = offer(self, actions)
        acknowledged.update(ids)
        return refusals

    with patch.object(Client, "offer", watched), suppress(SearcherError):
        index.update(bench.collection(DOCUMENTS))
    _await_health("wait_for_status=yellow&wait_for_nodes=2")
    index.add([])  # which refreshes
    lost = acknowledged - {document.id for document in index.documents()}
    index.update(bench.collection(DOCUMENTS))
    return [
        ("In the source", DOCUMENTS),
        ("Acknowledged in the run that lost a node", len(acknowledged)),
        ("Acknowledged, and then missing", len(lost)),
        ("In the index after a second run", len(index)),
    ]


@contextmanager
def _three_nodes(prefix: Path) -> Iterator[list[subprocess.Popen]]:
    names = ",".join(f"node-{port}" for port in PORTS)
    seeds = ",".join(f"127.0.0.1:{port + 100}" for port in PORTS)
    shared = [f"-Ediscovery.seed_hosts={seeds}", f"-Ecluster.initial_cluster_manager_nodes={names}"]
    with ExitStack() as stack:
        nodes = []
        for port in PORTS:
            stack.callback(subprocess.run, ["rm", "-rf", f"{prefix}-node-{port}"])
            command = [LAUNCHER, prefix, str(port), f"-Enode.name=node-{port}", *shared]
            nodes.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL)))
            stack.callback(nodes[-1].kill)
        _await_health("wait_for_nodes=3")
        yield nodes


def _await_health(condition: str) -> None:
    for _ in range(90):
        with suppress(httpx.HTTPError):
            url = f"http://127.0.0.1:{PORTS[-1]}/_cluster/health?timeout=2s&{condition}"
            httpx.get(url, trust_env=False).raise_for_status()
            return
        time.sleep(2)
    raise TimeoutError(f"the cluster did not reach {condition}")

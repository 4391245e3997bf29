"""Makes a release's fixtures. It must run with that release, not with this tree:

    git worktree add ../release 5b8276c
    ln -s data ../release/searcher_data
    PYTHONPATH=../release python tests/release/make_fixtures.py format-2

`format-1` is commit e8ec31f, and `format-2` is 5b8276c. Only the files that are missing are made.
An index stores absolute paths, so the work is done in `ROOT`, which must not exist yet.
SEARCHER_TEST_OPENSEARCH must hold the URL of a server.
"""

import csv
import json
import os
import pickle
import re
import shutil
import sys
import tarfile
from contextlib import chdir, contextmanager
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from xml.sax.saxutils import escape

import httpx
import searcher_data
import surface
from documented import documented
from make_decisions import HAS_LABELS, make_decisions

import searcher
from searcher import Document, DocumentClassifier, DocumentClusterer, Index, Rating
from searcher.cli import main as run

ROOT = Path("/srv/searcher-release")
RELEASE = Path(searcher.__file__).parents[1]
EXAMPLES = RELEASE / "data" / "examples"
PATHS = sorted((EXAMPLES / "documents").glob("*/*"))
TEXTS = {path.stem: path.read_text("utf-8") for path in PATHS}
LABELS = {path.stem: path.parent.name for path in PATHS}
QUERY = (EXAMPLES / "query.txt").read_text("utf-8")
FILED = [path for path in PATHS if path.parent.name in ("health", "space", "sport")]
# Against the shipped model's opinion, so that their effect shows.
RAISED, LOWERED = ("malaria", "tennis"), ("exoplanets", "space-telescopes")
STORED_FACTS = ("documents", "labels", "sources", "knowledge", "encoder", "measure", "ratings")
PROBES = [
    QUERY,
    "Astronomers pointed the telescope at a planet that orbits a distant star.",
    "The striker scored twice, and the team won the football match.",
    "The central bank raised interest rates, and bond prices fell.",
]
ADDED = [
    Document("long", "\n\n".join(list(TEXTS.values())[:6]), "Long", page_starts=(0, 1500, 3000)),
    Document(
        "cométe ☄",
        "Halley's comet passed the Sun in 1986. Zürich's café-goers didn't see it: 彗星.",
        "Comet",
        "space",
        metadata={"year": 1986, "seen": False, "tags": ["ice", "dust"], "by": {"name": None}},
        modified=5e8,
    ),
]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def write_table(path, header, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, "excel-tab" if path.endswith("tsv") else "excel").writerows(
            [header, *rows]
        )


def write_records(path, records):
    write(path, "".join(json.dumps(record) + "\n" for record in records))


def rated(name_of):
    """Pairs score by whether they share a folder, with a little spread."""
    pairs = list(combinations(FILED, 2))[::3]
    return [
        (name_of(a), name_of(b), round(0.1 + 0.6 * (a.parent == b.parent) + n % 3 / 10, 1))
        for n, (a, b) in enumerate(pairs)
    ]


def dump():
    """An article for each example, twice over for length, with links to the others."""
    titles = {stem: stem.replace("-", " ").capitalize() for stem in TEXTS}
    topics = [*titles.values(), "heart", "blood", "Sun", "Earth", "water", "bank", "planet"]
    link = re.compile(rf"\b({'|'.join(topics)})\b", re.IGNORECASE)
    pages = {titles[stem]: link.sub(r"[[\1]]", text) for stem, text in TEXTS.items()}
    see_also = {
        titles[a]: " ".join(f"[[{titles[b]}]]" for b in TEXTS if a != b and LABELS[a] == LABELS[b])
        for a in TEXTS
    }
    pages = {title: f"{text}\n{text}\n{see_also[title]}" for title, text in pages.items()}
    pages["Chest pain"] = "#REDIRECT [[Angina]]"
    body = "".join(
        f"<page><title>{title}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>"
        for title, text in pages.items()
    )
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">{body}</mediawiki>'


def make_inputs():
    def filed(path):
        return f"documents/{path.parent.name}/{path.name}"

    for path in FILED:
        write(filed(path), TEXTS[path.stem])
    write("documents/health/empty.txt", "")
    write("documents/space/notes.draft.txt", "A draft about rockets, which is excluded.")
    write("documents/long.txt", "\n\n".join(list(TEXTS.values())[6:12]))
    write("query.txt", QUERY)
    write("dump.xml", dump())
    records = [
        ("angina-copy", TEXTS["angina"], "health", 2021),
        ("misfiled", "The telescope watched a comet orbit the Sun, far past Mars.", "sport", 2022),
        ("blank", "", "sport", 2023),
    ]
    write_table("records.csv", ["key", "body", "label", "year"], records)
    write_table("pairs.tsv", ["id_a", "id_b", "score"], rated(filed))

    pairs, names = rated(lambda path: path.stem), [path.stem for path in FILED]
    write_records(
        "dataset/docs.jsonl", [{"id": n, "text": TEXTS[n], "label": LABELS[n]} for n in names]
    )
    write_table("dataset/pairs.tsv", ["id_a", "id_b", "score"], pairs)
    each_rater = [(a, b, round(4 * s) + n) for a, b, s in pairs for n in (0, 1, 1, len(a) % 2)]
    write_table("dataset/ratings.tsv", ["id_a", "id_b", "rating"], each_rater)
    write_records("dataset/queries.jsonl", [{"id": f"q{n}", "text": PROBES[n]} for n in range(3)])
    judged = [("q0", "angina", 1), ("q1", "exoplanets", 1), ("q2", "world-cup", 1)]
    write_table("dataset/qrels.tsv", ["query-id", "corpus-id", "score"], judged)
    titles = enumerate(combinations(["Sun", "Moon", "Tennis", "Malaria"], 2))
    concept_pairs = [(a, b, 1 / (n + 1)) for n, (a, b) in titles]
    write_table("concept-pairs/pairs.tsv", ["title_a", "title_b", "score"], concept_pairs)


def id_of(stem):
    return str(next((ROOT / "inputs" / "documents").glob(f"*/{stem}.*")))


def fill(index):
    """Gives an index all that one can hold, and returns what the release reads back from it."""
    index.update("inputs/documents", exclude=["*.draft.txt"])
    index.update("inputs/records.csv", text_field="body", id_field="key")
    index.add([*ADDED, Document("removed", "Walrus tusks.")])
    index.judge("removed", "long", 0.25)
    index.remove("removed")
    for a, b, score in [*rated(lambda path: path.stem)[::4], (*RAISED, 1), (*LOWERED, 0)]:
        index.judge(id_of(a), id_of(b), score)
    index.train(adapt=True, use=True)
    pairs = [(rating.id_a, rating.id_b) for rating in index.ratings()[1:]]
    return {
        "documents": [asdict(document) for document in index.documents()],
        "ratings": [asdict(rating) for rating in index.ratings()],
        "info": {key: value for key, value in index.info().items() if key in STORED_FACTS},
        "info keys": list(index.info()),
        "outcomes": [asdict(outcome) for outcome in index.update()],
        "pairs": pairs,
        "scores": {name: scores(index, pairs, name) for name in ("cosine", "huang", "learned")},
        "default scores": scores(index, pairs, None),
    }


def scores(index, pairs, measure):
    return [each.score for each in index.compare_pairs(pairs, measure=measure)]


def make_models(index, pairs):
    """From reversed ratings, so that a shipped model cannot pass for one of these."""
    reverse = [Rating(id_of(a), id_of(b), 1 - s) for a, b, s in rated(lambda path: path.stem)]
    index.train(reverse, out="huang.json", measure="huang")
    index.train([Rating(r.id_a, r.id_b, 1 - r.score) for r in reverse], out="learned.json")
    index.train(adapt=True, out="adapted.json")
    return {n: scores(index, pairs, n) for n in ("huang.json", "learned.json", "adapted.json")}


@contextmanager
def saved_from_opensearch():
    """Gives the URL of a new index, and then saves the mappings and records of its two indexes."""
    name, saved = f"searcher-test-{os.urandom(6).hex()}", {}
    with httpx.Client(base_url=os.environ["SEARCHER_TEST_OPENSEARCH"], trust_env=False) as server:
        try:
            yield f"{server.base_url.join(name)}?shards=1"
            for suffix in "", "-state":
                server.post(f"{name}{suffix}/_refresh").raise_for_status()
                (definition,) = server.get(f"{name}{suffix}/_mapping").json().values()
                hits = server.get(f"{name}{suffix}/_search?size=1000").json()["hits"]["hits"]
                saved[suffix] = definition | {"records": {h["_id"]: h["_source"] for h in hits}}
        finally:
            server.delete(f"{name},{name}-state?ignore_unavailable=true")
    write("opensearch.json", json.dumps(saved))


def make_knowledge_base():
    try:
        run(["kb", "build", "inputs/dump.xml", "--esa", "--out", "kb"])
    except SystemExit as ending:
        assert not ending.code
    with Index("kb-index") as index:
        index.update("inputs/documents", kb="kb")
        found = {name: index.search(QUERY, 5, measure=name) for name in ("huang", "esa")}
    shutil.rmtree("kb-index")
    return {
        "mentions": [asdict(each) for each in searcher.concepts(QUERY, kb="kb")],
        "scores": {name: [hit.score for hit in hits] for name, hits in found.items()},
    }


def make_pickles():
    sentences = [(s, LABELS[n]) for n, text in TEXTS.items() for s in text.split(". ")]
    for start in range(len(sentences)):  # the first sample on which a discount wins
        chosen = DocumentClassifier().fit(*zip(*sentences[start::2], strict=True))
        if chosen._classifier.rule.discount:
            break
    texts, labels = list(TEXTS.values()), list(LABELS.values())
    plain = DocumentClassifier(3, "cosine").fit(texts, [len(label) for label in labels])
    clusterer = DocumentClusterer(7, random_state=1).fit(texts)
    estimators = {"classifier": chosen, "plain-classifier": plain, "clusterer": clusterer}
    estimators["unfitted"] = DocumentClassifier(k=2)

    Path("pickles").mkdir()
    for name, value in estimators.items():
        Path(f"pickles/{name}.pickle").write_bytes(pickle.dumps(value))
    return {
        "parameters": {name: each.get_params() for name, each in estimators.items()},
        "probes": PROBES,
        "classifier": {
            "k": chosen.k_,
            "classes": chosen.classes_.tolist(),
            "predictions": chosen.predict(PROBES).tolist(),
        },
        "plain-classifier": {
            "shares": plain.predict_proba([*PROBES, ""]).tolist(),
            "predictions": plain.predict(PROBES).tolist(),
        },
        "clusterer": {"labels": clusterer.labels_.tolist(), "names": clusterer.names_},
    }


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def write_inputs():
    Path("inputs").mkdir()
    with chdir("inputs"):
        make_inputs()


def make_stored():
    write_inputs()
    with Index("index") as index:
        outputs = {"root": str(ROOT), "index": fill(index)}
        outputs["models"] = make_models(index, outputs["index"]["pairs"])
        outputs["pickles"] = make_pickles()
    with saved_from_opensearch() as url, Index(url) as index:
        outputs["opensearch"] = fill(index)
    outputs["kb"] = make_knowledge_base()
    return outputs


def make_surface():
    write_inputs()
    lines = surface.COMMAND_LINES + surface.LINES_SINCE_FORMAT_2 * HAS_LABELS
    with chdir("inputs"):
        described = {
            "python": surface.python_names(),
            "flags": surface.command_flags(),
            "json": surface.json_keys(lines),
            "http": surface.http_routes(".searcher"),
        }
    return documented(described, RELEASE)


def save(make, path):
    """Runs `make` in `ROOT`. Saves what it returns, and in an archive also the files it left."""
    ROOT.mkdir()
    try:
        with chdir(ROOT):
            outputs = json.dumps(make(), indent=1) + "\n"
            if path.suffix == ".json":
                write(path, outputs)
                return
            write("outputs.json", outputs)
            with tarfile.open(path, "w:xz") as archive:
                archive.add(".", filter=anonymous)
    finally:
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    out = Path(__file__).resolve().with_name(sys.argv[1])
    assert not out.is_relative_to(RELEASE), "run this with the release: see above"
    assert Path(searcher_data.__file__).is_relative_to(RELEASE), "link its data: see above"
    out.mkdir(exist_ok=True)
    for name, make in {
        "decisions.tar.xz": lambda: make_decisions(saved_from_opensearch),
        "stored.tar.xz": make_stored,
        "surface.json": make_surface,
    }.items():
        if not (out / name).exists():
            save(make, out / name)

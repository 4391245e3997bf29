"""The command-line contract."""

import doctest
import io
import subprocess
import sys
from pathlib import Path

import pytest

import searcher.api.texts
import searcher.estimators
from index.text import prose
from searcher import Document, Index
from searcher.cli import COMMANDS
from tests.support import EXAMPLES, QUERY, write, write_records

HIT_KEYS = {"query", "rank", "id", "score", "title", "label", "path"}
ANGINA, RISK = (EXAMPLES / "documents/health" / n for n in ("angina.txt", "lifestyle-and-risk.txt"))


@pytest.fixture
def indexed(examples, monkeypatch):
    monkeypatch.setenv("SEARCHER_INDEX", examples._collection.location)


def test_the_main_job_from_an_empty_folder(run):
    rows = run("search", EXAMPLES / "query.txt", "--in", EXAMPLES / "documents", "--json").rows
    assert [row["rank"] for row in rows] == list(range(1, 11))
    assert rows[0].keys() >= HIT_KEYS
    assert {row["id"] for row in rows[:2]} == {str(ANGINA), str(RISK)}
    assert Path(".searcher").is_dir()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    assert command in run("--help").out
    assert "Usage" in run(command, "--help").out


def test_each_kind_of_query_is_named(run, indexed, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a comet")))
    write("q.txt", "a goal"), write_records("q.jsonl", [{"id": 7, "text": "a bank"}])
    ran = run(
        "search", "q.txt", "-", "--text", "a gene", "--queries", "q.jsonl", "--top", 1, "--json"
    )
    assert [row["query"] for row in ran.rows] == ["q.txt", "-", "text", "7"]


def test_explanations_name_concepts_links_words_and_evidence(run, indexed):
    (row,) = run("search", "--text", QUERY, "--top", 1, "--explain", "--json").rows
    why = row["explanation"]
    assert "Myocardial infarction" in why["concepts"]
    assert "coronary" in why["words"]
    assert all(link["concept_a"] != link["concept_b"] for link in why["links"])
    assert sum(why["evidence"].values()) == pytest.approx(row["score"], abs=0.005)


def test_no_good_match_is_said_only_of_scores_on_peoples_scale(run, indexed):
    far = "search", "--text", "a recipe for knitted socks"
    assert "no good match" in run(*far).err
    assert "no good match" not in run(*far, "--measure", "cosine").err
    assert "no good match" not in run("search", "--text", QUERY).err


def test_like_and_unlike_steer(run, indexed):
    def first(*steering):
        return run("search", "--text", "a crisis of energy", *steering, "--json").rows[0]

    assert first("--like", EXAMPLES / "documents/finance/bonds.md")["label"] == "finance"
    assert first("--unlike", first()["id"])["id"] != first()["id"]


def test_rows_have_the_keys_of_the_contract(run, indexed):
    write("pairs.tsv", f"id_a\tid_b\n{ANGINA}\t{RISK}\n")
    for arguments, keys in {
        ("related", ANGINA): HIT_KEYS,
        ("related", "--all", "--top", 1): HIT_KEYS,
        ("compare", ANGINA, RISK): {"id_a", "id_b", "score"},
        ("compare", "--pairs", "pairs.tsv"): {"id_a", "id_b", "score"},
        ("concepts", ANGINA): {"concept", "mention", "start", "end"},
        ("classify", ANGINA): {"id", "label", "confidence", "neighbors"},
        ("cluster",): {"id", "cluster", "name"},
        ("info",): {"documents", "format"},
        ("export",): {"id", "text", "title", "label", "path", "metadata"},
        ("kb", "info"): {"concepts"},
    }.items():
        assert run(*arguments, "--json").rows[0].keys() >= keys
        assert run(*arguments).out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["search", "--text", " "], "is empty"),
        (["search", "--text", "the of and"], "only stop words"),
        (["classify", "--text", ""], "is empty"),
        (["search", "absent.txt"], "absent.txt"),
        (["search", "--text", "a", "--index", "nowhere"], "no index at nowhere"),
        (["related", "unknown"], "no document 'unknown'"),
        (["search", "--text", "comet", "--measure", "magic"], "no measure"),
        (["search", "--text", "comet", "--measure", "esa"], "--esa"),
        (["search", "--text", "comet", "--where", "(a"], "cannot use the filter"),
        (["judge", ANGINA, RISK, 5], "out of range"),
        (["cluster", "--k", 41], "cannot make 41 clusters"),
        (["train", "--out", "model.json"], "no ratings"),
    ],
)
def test_a_mistake_gets_one_clear_message(run, indexed, arguments, words):
    ran = run(*arguments)
    assert ran.failed_with(words), ran


def test_wrong_usage_exits_with_2_and_no_match_with_0(run, indexed):
    assert run("search").code == 2
    ran = run("search", "--text", "comet", "--min-score", 0.999)
    assert (ran.code, ran.out, ran.err) == (0, "", "no matches\n")


def test_a_bad_record_is_reported_with_its_line_and_fails_only_a_strict_run(run):
    write("records.jsonl", '{"id": "a", "text": "A comet."}\n{broken\n')
    ran = run("index", "records.jsonl", "--json")
    assert ran.rows[0]["status"] == "added"
    assert ran.rows[0]["reason"].startswith("line 2")
    assert run("index", "--strict").code == 1


def test_a_title_does_nothing_to_the_terminal_and_a_query_is_not_syntax(run):
    write_records(
        "r.jsonl", [{"id": "a\x1b[2J", "title": "\x1b]0;x\x07[bold]T[/]", "text": "comet"}]
    )
    out = run("search", "--text", 'comet AND NOT (label:"', "--in", "r.jsonl").out
    assert "[bold]T[/]" in out
    assert "\x1b" not in out


@pytest.mark.slow
def test_a_closed_pipe_causes_no_traceback(indexed):
    command = [sys.executable, "-m", "searcher", "related", "--all", "--json", "--explain"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


NOT_FOR_A_SEARCH = (
    *("scipy", "sklearn", "networkx", "nltk", "pandas", "loky", "PIL", "rich.console"),
    *("index.sync.refresh", "index.sync.reconcile", "index.sync.moves", "index.sync.removing"),
    *("index.store.embedded.writer", "index.store.opensearch", "whoosh.qparser"),
    *("searcher.explanation.key_phrases", "searcher.feedback.learner", "searcher.clustering"),
    *("searcher.classification", "searcher.duplicates", "searcher.screening", "searcher.web"),
    *("index.retrieval.filters.conditions", "index.text.dates", "index.text.numbers"),
    *("searcher.cli.indexing", "searcher.export.files", "rerank.huang"),
)


def _list_imports(code):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    return set(output.splitlines()[-1].split())


def test_a_search_imports_no_heavy_library_and_no_other_job(indexed):
    write("query.txt", "A comet passed close to the sun.")
    imported = _list_imports("from searcher.cli import main; main(['search', 'query.txt'])")
    assert "rerank.learned.measure" in imported
    assert imported.isdisjoint(NOT_FOR_A_SEARCH), imported.intersection(NOT_FOR_A_SEARCH)


def test_the_command_line_loads_the_engine_only_once_the_collector_is_paused():
    assert "numpy" not in _list_imports("import searcher.cli")


def test_every_public_name_is_listed_and_can_be_imported():
    assert set(searcher.__all__) <= set(dir(searcher))
    assert all(getattr(searcher, name) is not None for name in searcher.__all__)


def test_a_script_that_hides_our_package_is_named():
    write("index.py", "")
    ran = subprocess.run([sys.executable, "-c", "import searcher"], capture_output=True, text=True)
    assert "index.py hides searcher's own package" in ran.stderr


@pytest.mark.parametrize("module", [searcher.api.texts, searcher.estimators, prose])
def test_docstring_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0


def test_no_two_ids_are_spelt_alike_in_a_trec_run(run):
    spelt = {"a b": "a%20b", "a%20b": "a%2520b", "a%2520b": "a%252520b", "50%": "50%"}
    spelt |= {"a\u00a0b": "a%C2%A0b", "a%C2%A0b": "a%25C2%A0b", "caf%C3%A9": "caf%C3%A9"}
    Index().add([Document(id, "The comet passed the Sun.") for id in spelt])
    lines = run("search", "--text", "comet", "--trec").out.splitlines()
    assert sorted(line.split()[2] for line in lines) == sorted(spelt.values())

"""An index that cannot be written serves every search, and refuses changes plainly."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from searcher import Index
from tests.index.analysis.encoder.tiny_models import write_model
from tests.release.stored import unpack
from tests.support import QUERY, Ran, example_documents, require, write


@pytest.fixture
def run_read_only():
    """Runs the command line in a process that may read `folder`, but not write to it."""
    without_privilege = []
    if os.name != "posix" or os.geteuid() == 0:  # root may write anywhere, unless it gives that up
        require(shutil.which("setpriv"), "needs file permissions that hold")
        without_privilege = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]

    def run(folder, *arguments):
        Path("scratch").mkdir(exist_ok=True)
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        ran = subprocess.run(
            [*without_privilege, sys.executable, "-m", "searcher", *arguments, "--index", folder],
            capture_output=True,
            text=True,
            env=os.environ | {"TMPDIR": str(Path("scratch").absolute())},
            timeout=120,
        )
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
        assert not list(Path("scratch").glob("searcher-*"))
        return Ran(ran.returncode, ran.stdout, ran.stderr)

    return run


def make_project(**options):
    for document in example_documents()[:4]:
        write(f"old/docs/{document.id}.txt", document.text)
    with Index("old/index") as index:
        index.update("old/docs", **options)


@pytest.mark.slow
def test_it_searches_a_folder_that_has_not_changed_even_in_a_copy(run_read_only):
    make_project()
    shutil.copytree("old", "new", copy_function=shutil.copy)
    for project in "old", "new":
        search = ["search", "--text", QUERY, "--in", f"{project}/docs", "--json"]
        rows = run_read_only(f"{project}/index", *search).rows
        assert {Path(row["id"]).parent for row in rows} == {Path(project, "docs").resolve()}
    write("new/docs/comet.txt", "A comet.")
    assert run_read_only("new/index", *search).failed_with("read-only, and")


def test_it_takes_a_long_query_with_an_encoder(run_read_only):
    make_project(encoder=str(write_model(Path("model"))))
    with Index("old/index") as index:
        index.use_measure("cosine")
    query = write("query.txt", f"{QUERY}\n\n" * 9)
    ran = run_read_only("old/index", "search", query, "--json")
    assert ran.rows
    assert "Traceback" not in ran.err


@pytest.mark.slow
def test_one_of_the_first_release_is_searched_and_left_as_it_is(run_read_only):
    expected = unpack(".")["index"]
    before = {path: path.read_bytes() for path in Path("index").rglob("*") if path.is_file()}
    rows = run_read_only("index", "search", "inputs/query.txt", "--top", "3", "--json").rows
    assert [row["label"] for row in rows] == ["health"] * 3
    refused = run_read_only("index", "judge", *expected["pairs"][0], "1")
    assert refused.failed_with("index at index is read-only")
    assert {p: p.read_bytes() for p in Path("index").rglob("*") if p.is_file()} == before

"""A program written against a release keeps working."""

import json
from pathlib import Path

import pytest

from searcher.cli.duplicates import PAIR_RESEMBLANCE
from tests.release import surface

pytestmark = pytest.mark.slow

ANNOUNCED = "min_confidence defaults to 0", "--min-confidence defaults to 0"
"""The breaks that CHANGELOG.md gives an upgrade step for."""


def unannounced(breaks):
    return [each for each in breaks if not each.endswith(ANNOUNCED)]


def upgraded(line):
    """Apply the step that CHANGELOG.md gives to programs that need a label for every text."""
    return f"{line} --min-confidence 0" if line.startswith("classify --unlabelled") else line


@pytest.fixture
def promised(release):
    return json.loads((Path(__file__).with_name(release) / "surface.json").read_text("utf-8"))


def test_python_names_keep_their_arguments_and_fields(promised):
    assert unannounced(surface.breaks(promised["python"], surface.python_names())) == []


def test_commands_keep_their_flags(promised):
    flags = surface.command_flags()
    # The command fills this default in by itself, since --groups has another.
    flags["searcher duplicates"]["offers"].append(f"--min-score defaults to {PAIR_RESEMBLANCE}")
    assert unannounced(surface.breaks(promised["flags"], flags)) == []


def test_commands_keep_their_json_keys(promised, outputs, monkeypatch):
    monkeypatch.chdir("inputs")
    lines = {upgraded(line): keys for line, keys in promised["json"].items()}
    assert surface.breaks(lines, surface.json_keys(lines)) == []


def test_routes_keep_their_parameters_and_response_keys(promised, outputs):
    assert unannounced(surface.breaks(promised["http"], surface.http_routes("index"))) == []


@pytest.mark.parametrize(
    ("later", "is_break"),
    [
        (lambda text, top=10, *, where=None, rerank=True: None, False),
        (lambda text="", top=10, where=None: None, False),
        (lambda text, top=10: None, True),
        (lambda query, top=10, *, where=None: None, True),
        (lambda text, top=5, *, where=None: None, True),
        (lambda text, *, top=10, where=None: None, True),
        (lambda text, top=10, *, where=None, rerank: None, True),
    ],
)
def test_an_addition_is_no_break_but_any_other_change_is(later, is_break):
    promised = {"search": surface.signature_of(lambda text, top=10, *, where=None: None)}
    assert bool(surface.breaks(promised, {"search": surface.signature_of(later)})) == is_break

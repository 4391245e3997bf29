"""A program written against the release keeps working."""

import json

import pytest

from tests.release import surface
from tests.release.stored import RELEASE

PROMISED = json.loads((RELEASE / "surface.json").read_text("utf-8"))


def test_python_names_keep_their_arguments_and_fields():
    assert surface.breaks(PROMISED["python"], surface.python_names()) == []


def test_commands_keep_their_flags():
    assert surface.breaks(PROMISED["flags"], surface.command_flags()) == []


def test_commands_keep_their_json_keys(outputs, monkeypatch):
    monkeypatch.chdir("inputs")
    assert surface.breaks(PROMISED["json"], surface.json_keys()) == []


def test_routes_keep_their_parameters_and_response_keys(outputs):
    assert surface.breaks(PROMISED["http"], surface.http_routes("index")) == []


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

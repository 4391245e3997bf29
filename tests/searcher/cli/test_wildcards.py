from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

from searcher.cli import wildcards
from tests.support import write


@pytest.mark.parametrize(
    ("platform", "expected"),
    [("win32", ["[old]/a.txt", "[old]/b.txt", "none*"]), ("linux", ["[old]/*.txt", "none*"])],
)
def test_windows_expands_files_but_no_option(monkeypatch, platform, expected):
    for name in "[old]/a.txt", "[old]/b.txt", "run.log":
        write(name, "Text.")
    monkeypatch.setattr(wildcards, "sys", SimpleNamespace(platform=platform))
    app = typer.Typer()

    @app.command(cls=wildcards.WildcardCommand)
    def index(paths: list[Path], exclude: str = ""):
        return paths, exclude

    given = app(["[old]/*.txt", "none*", "--exclude", "*.log"], standalone_mode=False)
    assert given == ([*map(Path, expected)], "*.log")

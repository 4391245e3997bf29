import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from index.base.kernels import SWITCH, is_compiled, plain
from tests.support import EXAMPLES, require

ROOT = Path(__file__).parents[2]
SOURCES = [
    path.relative_to(ROOT)
    for package in ("index", "rerank", "searcher")
    for path in (ROOT / package).rglob("*.pyx")
]


def test_every_extension_was_built_and_replaces_a_plain_function():
    """The build forgives a compiler's errors, so only this notices them."""
    require(is_compiled(), "the core is not compiled")
    assert SOURCES
    for source in SOURCES:
        module = import_module(".".join([*source.parent.parts, source.stem.removeprefix("_")]))
        extension = import_module(".".join(source.with_suffix("").parts))
        assert Path(extension.__file__).parent == ROOT / source.parent
        own = [each for name, each in vars(module).items() if vars(extension).get(name) is each]
        assert any(callable(each) and plain(each) is not each for each in own), source


@pytest.mark.slow
def test_both_paths_give_the_same_hits_and_info_says_which_is_in_use():
    require(is_compiled(), "the core is not compiled")

    def run(switch, *arguments):
        command = [sys.executable, "-m", "searcher", *arguments, "--json", "--index", switch]
        environment = os.environ | {SWITCH: switch, "PYTHONPATH": str(ROOT)}
        return [*map(json.loads, subprocess.check_output(command, env=environment).splitlines())]

    search = "search", EXAMPLES / "query.txt", "--in", EXAMPLES / "documents"
    slow, fast = run("0", *search), run("1", *search)
    assert [hit["id"] for hit in slow] == [hit["id"] for hit in fast]
    assert all(abs(a["score"] - b["score"]) < 0.002 for a, b in zip(slow, fast, strict=True))
    assert [run(switch, "info")[0]["core"] for switch in "01"] == ["NumPy", "compiled"]

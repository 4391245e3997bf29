import json
import os
import subprocess
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from index.base import kernels
from index.base.kernels import SWITCH, is_compiled, plain
from tests.support import EXAMPLES, require, write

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


def test_an_extension_that_cannot_be_loaded_leaves_the_work_to_numpy(monkeypatch, tmp_path):
    monkeypatch.delenv(SWITCH, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    write(f"half_built/_loops{EXTENSION_SUFFIXES[0]}", "The linker was interrupted.")
    assert kernels._extension_of("half_built.loops") is None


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


ODD_TEXTS = [
    *("a\0b comet\0", "comet 😀 \U0010ffff \uffff 𠀀𠀁", "\u202eחתול\u200b", "İstanbul ǅ ß ﬁ ﷺ"),
    *("a" * 9000, "a." * 900, "1," * 900, "x'" * 900, "学" * 900, "e" + "\u0301" * 900),
    *("¶ ¶ comet", "\x1c\x85\xa0\u2028comet", "bank " * 3000, "the of and", "...", "\0"),
]
SCORE_ODD_TEXTS = """
import json, sys
sys.modules.update(dict.fromkeys(sys.argv[2:]))  # These extensions were not built.
from searcher import Document, Index
from tests.support import example_documents
texts = json.load(sys.stdin)
with Index(sys.argv[1]) as index:
    index.add([*example_documents()[::6], *(Document(str(n), t) for n, t in enumerate(texts))])
    found = [*index.search_many([*texts, "comet \\ud800"]), *dict(index.related_many()).values()]
print(json.dumps([max((hit.score for hit in hits or []), default=0) for hits in found]))
"""


@pytest.mark.slow
def test_odd_texts_score_alike_however_much_of_the_core_was_built():
    require(is_compiled(), "the core is not compiled")

    def scores(folder, missing):
        command = [sys.executable, "-c", SCORE_ODD_TEXTS, folder, *missing]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        texts = json.dumps(ODD_TEXTS).encode()
        return json.loads(subprocess.check_output(command, input=texts, env=environment))

    names = sorted(".".join(source.with_suffix("").parts) for source in SOURCES)
    expected = scores("whole", [])
    assert sum(score > 0.5 for score in expected) >= 10
    for folder, missing in ("none", names), ("odd", names[::2]), ("even", names[1::2]):
        assert scores(folder, missing) == pytest.approx(expected, abs=0.002)

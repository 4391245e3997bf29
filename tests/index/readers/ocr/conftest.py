import os
import sys
from pathlib import Path

import pytest

from index.readers.ocr.tesseract import Tesseract

PROGRAM = """#!/bin/sh
case "$1" in
  --version) echo tesseract 5 ;;
  --list-langs) echo Languages:; printf '%s\\n' {languages} ;;
  *) echo "$*" >> "$0.calls"; cat > /dev/null; {action} ;;
esac
"""


class StandIn:
    """A program called tesseract, which reads the same lines on every page."""

    def __init__(self, path):
        self.path, self.log = path, Path(f"{path}.calls")

    def install(self, lines=None, confidence=95, languages="eng osd", action=None):
        lines = lines or ["Minutes of the parish council on the repair of the old stone bridge"]
        word = "<span title='x_wconf {}'>{}</span>".format
        spans = "".join(
            f"<span title='bbox 9 {40 * at} 900 {40 * at + 30}'>"
            f"{''.join(word(confidence, each) for each in line.split())}</span>"
            for at, line in enumerate(lines)
        )
        action = action or f'echo "<html><p>{spans}</p></html>"'
        self.path.write_text(PROGRAM.format(languages=languages, action=action))
        self.path.chmod(0o755)

    @property
    def calls(self):
        return self.log.read_text().splitlines() if self.log.exists() else []


@pytest.fixture
def engine(tmp_path_factory, monkeypatch):
    """A machine without Tesseract, on which a stand-in can be installed."""
    if sys.platform == "win32":
        pytest.skip("the stand-in is a shell script")
    path = tmp_path_factory.mktemp("bin") / "tesseract"
    monkeypatch.setattr("index.readers.ocr.tesseract.PROGRAM", os.fspath(path))
    monkeypatch.delenv("SEARCHER_OCR")
    return StandIn(path)


@pytest.fixture
def runs(monkeypatch):
    """The arguments of each run of the real Tesseract on a page."""
    calls, run = [], Tesseract.run

    def counted(self, arguments, picture=b""):
        calls.extend([arguments] * bool(picture))
        return run(self, arguments, picture)

    monkeypatch.setattr(Tesseract, "run", counted)
    return calls

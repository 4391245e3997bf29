"""Runs the program Tesseract on one picture, through pipes, so that no page touches the disk."""

import os
import shutil
import signal
import subprocess
from functools import cached_property
from importlib.util import find_spec

from index.readers import limits
from index.readers.skips import SkipKind, UnreadableError

PROGRAM = "tesseract"
SETTING, OFF = "SEARCHER_OCR", "off"
"""The environment variable that names the languages, as `deu+eng`, or turns recognition off."""

_NOT_LANGUAGES = ("osd", "equ", "snum")  # models of scripts, equations and serial numbers
_CRASHES = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGFPE)


def explain_absence() -> str | None:
    """Return what the user must do to have scans read, or None if they are."""
    if _setting().lower() == OFF:
        return f"To read scans, unset {SETTING}"
    needs = {
        "Tesseract (apt install tesseract-ocr, or brew install tesseract)": shutil.which(PROGRAM),
        "the extra 'searcher[ocr]'": find_spec("PIL"),
    }
    missing = [name for name, found in needs.items() if not found]
    return f"To read scans, install {' and '.join(missing)}" if missing else None


def _setting() -> str:
    return os.environ.get(SETTING, "").strip()


class Tesseract:
    """The installed program. Several threads may run it at once."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_stopped = False

    @cached_property
    def version(self) -> str:
        return (self.run(["--version"]) or b"").decode(errors="replace").partition("\n")[0]

    @cached_property
    def models(self) -> list[str]:
        listed = (self.run(["--list-langs"]) or b"").decode(errors="replace")
        return sorted(line.strip() for line in listed.splitlines()[1:])

    @cached_property
    def languages(self) -> list[str]:
        """The languages that the user named, or else all that are installed, English first."""
        installed = [name for name in self.models if name not in _NOT_LANGUAGES]
        named = _setting().replace("+", " ").replace(",", " ").split()
        if unknown := [name for name in named if name not in installed]:
            cause = f"Tesseract has no language {unknown[0]!r}"
            raise _failure(f"{cause}. Set {SETTING} to some of: {'+'.join(installed)}")
        if not installed:
            raise _failure("Tesseract has no language. Install one, such as tesseract-ocr-eng")
        return named or sorted(installed, key=lambda name: name != "eng")

    def run(self, arguments: list[str], picture: bytes = b"") -> bytes | None:
        """Return what the program prints, or None if the picture makes it crash or take too long.

        Raises:
            UnreadableError: The program failed for a reason that may pass.
        """
        # Its own threads gain little, and slow it down badly when every core has a page.
        environment, pipe = {**os.environ, "OMP_THREAD_LIMIT": "1"}, subprocess.PIPE
        with subprocess.Popen(
            [PROGRAM, *arguments], stdin=pipe, stdout=pipe, stderr=pipe, env=environment
        ) as process:
            self._running.add(process)
            try:
                if self._is_stopped:
                    process.kill()
                printed, errors = process.communicate(picture, limits.MAX_OCR_SECONDS)
            except subprocess.TimeoutExpired:
                return None
            finally:
                process.kill()
                self._running.discard(process)
        if process.returncode in _CRASHES:
            return None
        if process.returncode:
            said = " ".join(errors.decode(errors="replace").split())[:200]
            raise _failure(f"Tesseract failed ({said or process.returncode})")
        return printed

    def stop(self) -> None:
        """End the runs that are under way, and any that start later."""
        self._is_stopped = True
        for process in [*self._running]:
            process.kill()


def _failure(cause: str) -> UnreadableError:
    return UnreadableError(SkipKind.UNREADABLE, cause)

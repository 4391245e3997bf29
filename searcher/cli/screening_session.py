"""The dialogue of `screen`: it shows a record, and takes a decision from one key."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle

from rich.console import Console
from rich.text import Text
from typer import getchar

from searcher import Screening, ScreeningDecision, ScreeningProgress, ScreeningRecord, SearcherError
from searcher.cli.output import plain, printable, say, shortened, shown_path, write

DECISIONS = {"i": "include", "y": "include", "e": "exclude", "n": "exclude", "s": "skip"}
UNDO, QUIT, MORE = "u", "q", " "
PROMPT = "[i] include  [e] exclude  [s] skip  [u] undo  [q] quit"
LAST_PROMPT = "[u] undo  [q] quit"
MAX_WIDTH = 100  # Longer lines are hard to read.
MAX_CHARACTERS = 20_000  # of a whole paper: far more than a decision needs
FOOT_LINES = 3  # a gap, the notice and the prompt
STYLES = {"for": "bold green", "against": "underline red"}
DETAILS = ("author", "authors", "year", "publication year", "journal", "source title", "doi")


@dataclass
class Session:
    """Asks for decisions until the user quits. Each is stored before the next record is shown.

    If standard input is no terminal, each of its lines is a key or a decision.
    """

    screening: Screening
    about: str | None
    recall: float
    confidence: float
    notice: str = ""
    """What the last key did."""

    def run(self) -> None:
        if sys.stdin.isatty():  # The first time takes about a second for a thousand records.
            say("ranking the records")
        with suppress(KeyboardInterrupt, EOFError):
            while self._take_turn():
                pass
        progress = self._measure()
        for line in "", summarise(progress), progress.verdict:
            write(line)

    def _take_turn(self) -> bool:
        """Show the next record and act on a key. Return whether to go on."""
        progress = self._measure()
        record = next(iter(self.screening.next(about=self.about)), None)
        answer = self._ask(record, progress)
        if answer == UNDO:
            self.notice = self._undo()
        elif answer == QUIT or record is None:
            return False
        else:
            self.notice = f"Stored {_describe(self.screening.decide(record.id, answer))}"
        return True

    def _undo(self) -> str:
        try:
            undone = self.screening.undo()
        except SearcherError as error:
            return f"Not taken back: {error}"
        return f"Took back {_describe(undone)}" if undone else "Nothing to take back"

    def _measure(self) -> ScreeningProgress:
        return self.screening.progress(recall=self.recall, confidence=self.confidence)

    def _ask(self, record: ScreeningRecord | None, progress: ScreeningProgress) -> str:
        """Return a decision, `UNDO` or `QUIT`. A long text is shown one screen at a time."""
        console = Console(highlight=False, markup=False, emoji=False)
        width = min(console.width, MAX_WIDTH)
        verdict = Text(progress.verdict, "bold reverse" if progress.can_stop else "dim")
        head = [Text(summarise(progress), "dim"), *verdict.wrap(console, width), Text()]
        lines = [*_typeset(record).wrap(console, width)] if record else []
        notice = Text(shortened(self.notice, width) or "", "dim")
        if not sys.stdin.isatty():
            console.print(*head, *lines, Text(), sep="\n")
            answer = input().strip()
            return answer.lower() if answer.lower() in (UNDO, QUIT) else answer
        height = max(console.height - len(head) - FOOT_LINES, 1)
        pages = [lines[start : start + height] for start in range(0, len(lines), height)] or [[]]
        prompt, turning = Text(PROMPT if record else LAST_PROMPT, "bold"), cycle(pages)
        while True:
            page = next(turning)
            console.clear()
            gap = [Text()] * (height - len(page))  # The prompt stays in one place.
            more = "[space] there is more" if page is not pages[-1] else "[space] back to the top"
            gap.append(Text(more * (len(pages) > 1), "reverse"))
            console.print(*head, *page, *gap, notice, prompt, sep="\n", end="")
            while (key := getchar().lower()) != MORE:
                if key in (UNDO, QUIT) or (record and key in DECISIONS):
                    return DECISIONS.get(key, key)


def summarise(progress: ScreeningProgress) -> str:
    share = 100 * progress.read // progress.total
    counts = [f"{progress.included:,} included", f"{progress.excluded:,} excluded"]
    counts += [f"{progress.skipped:,} skipped"] * bool(progress.skipped)
    return f"Read {progress.read:,} of {progress.total:,} ({share}%): {', '.join(counts)}"


def _describe(decided: ScreeningDecision) -> str:
    return f"{decided.decision}: {decided.title or shown_path(decided.id)}"


def _typeset(record: ScreeningRecord) -> Text:
    """Return the record with its title in bold, and the telling words in colour."""
    text = Text(printable(record.text[:MAX_CHARACTERS]))
    if record.title and record.text.startswith(record.title):
        text.stylize("bold", 0, len(record.title))
    for mark in record.marks:
        text.stylize(STYLES[mark.kind], mark.start, mark.end)
    if record.title and not record.text.lstrip("# ").startswith(record.title):
        text = Text.assemble((plain(record.title), "bold"), "\n\n", text)
    details = [
        shortened(", ".join(map(str, value)) if isinstance(value, list) else str(value))
        for name, value in record.metadata.items()
        if name.lower() in DETAILS and value
    ]
    facts = ["skipped before" * record.skipped, *(details or [shown_path(record.id)])]
    return Text.assemble("", (plain(" | ".join(filter(None, facts))), "dim"), "\n", text)

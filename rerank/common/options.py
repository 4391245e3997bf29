"""The words after a measure's name, as in `lsa:log,entropy,100`."""

from collections.abc import Callable, Collection

from index.base.errors import SearcherError


class Options:
    """A measure's options, in any order and case. It takes those it knows, then calls `finish`."""

    def __init__(self, measure: str, text: str = "") -> None:
        self._measure = measure
        self._words = list(dict.fromkeys(text.lower().replace(",", " ").split()))
        self._offered: list[str] = []

    def choice(self, choices: Collection[str], default: str) -> str:
        return self.matching(choices.__contains__, " | ".join(choices), default)

    def flag(self, word: str) -> bool:
        return bool(self.choice([word], ""))

    def matching(self, fits: Callable[[str], bool], description: str, default: str) -> str:
        self._offered.append(description)
        taken = [word for word in self._words if fits(word)]
        if len(taken) > 1:
            raise SearcherError(
                f"{self._measure} cannot be both {taken[0]} and {taken[1]}", "Give one of them"
            )
        self._words = [word for word in self._words if word not in taken]
        return taken[0] if taken else default

    def finish(self) -> None:
        """Refuse any word that was not taken."""
        if self._words:
            offered = "; ".join(self._offered)
            remedy = f"Choose from: {offered}" if offered else "It takes none"
            raise SearcherError(f"{self._measure} has no option {self._words[0]!r}", remedy)

"""What a reader of records needs besides the bytes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from index.readers.folders import FoundFile
from index.readers.text_cache import TextCache


@dataclass(frozen=True, init=False)
class Fields:
    """The names that the user gave for the fields of records. The attribute names are stored."""

    text: tuple[str, ...]
    id: str | None
    label: str | None
    title: str | None

    def __init__(
        self,
        text: str | Sequence[str] | None = None,
        id: str | None = None,
        label: str | None = None,
        title: str | None = None,
    ) -> None:
        names = [text] if isinstance(text, str) else text or []
        texts = tuple(dict.fromkeys(filter(None, names)))
        vars(self).update(text=texts, id=id, label=label, title=title)

    def given(self) -> list[tuple[str, str]]:
        """Each name, after its role."""
        others = {"title": self.title, "id": self.id, "label": self.label}
        texts = [("text", name) for name in self.text]
        return texts + [(role, name) for role, name in others.items() if name]


@dataclass(frozen=True)
class ReadContext:
    file: FoundFile
    fields: Fields = field(default_factory=Fields)
    cache: TextCache = field(default_factory=TextCache)
    note: Callable[[str], None] = lambda _: None
    """Hears what a reader chose for itself, such as the columns of a table."""
    is_member: bool = False
    """Whether the file is inside an archive."""
    renamed: Callable[[str, str], None] | None = None
    """Hears the id that formats 1 and 2 gave a record, and then the id that it has now."""

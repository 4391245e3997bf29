"""The options and callbacks that a reader of records needs besides the file's bytes."""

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
        """Return a (role, name) pair for each field that the user named."""
        others = {"title": self.title, "id": self.id, "label": self.label}
        texts = [("text", name) for name in self.text]
        return texts + [(role, name) for role, name in others.items() if name]


@dataclass(frozen=True)
class ReadContext:
    file: FoundFile
    fields: Fields = field(default_factory=Fields)
    cache: TextCache = field(default_factory=TextCache)
    note: Callable[[str], None] = lambda _: None
    """A callback for notes on what a reader chose by itself, such as the columns of a table."""
    chose_columns: Callable[[Fields], None] = lambda _: None
    """A callback for the names of the columns that the file's first document was built from."""
    read_neighbour: Callable[[str], bytes | None] = lambda _: None
    """Returns another file of the same export, by its path from this file's folder."""
    is_member: bool = False
    """Whether the file is inside an archive."""
    renamed: Callable[[str, str], None] | None = None
    """A callback that receives a record's id in formats 1 and 2, and its current id."""

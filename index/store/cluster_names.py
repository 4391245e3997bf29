"""Takes the words of deleted documents out of the cluster names that are stored as labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

from index.store.annotations import AnnotationStore
from index.text.documents import Document
from index.text.words import normalise, split_words

DOCUMENTS_AT_ONCE = 50
UNNAMED = "cluster"
_NUMBER = re.compile(r" \(?\d{1,4}\)?$")  # It tells two clusters of one name apart.


def prune_cluster_names(
    store: AnnotationStore,
    changed_ids: Collection[str],
    read_documents: Callable[[Sequence[str]], Iterable[Document]],
) -> None:
    """Drop the terms that no member has now from each cluster with a deleted or edited member.

    A cluster without members loses its labels. The whole log is rewritten, so that neither the
    disk nor an undo keeps the words.
    """
    changes = store.read_labels() if changed_ids else {}
    members, taken = defaultdict[str, dict[str, None]](dict), set[str | None]()
    for label in chain.from_iterable(changes.values()):
        taken.add(label.label)
        if label.origin == "cluster" and label.label:
            members[label.label][label.id] = None
    new_names: dict[str | None, str | None] = {}
    for name, ids in members.items():
        if any(id in changed_ids for id in ids):
            pruned = _prune(name, _read_lazily([*ids], read_documents))
            if pruned != name:
                numbered = chain([pruned], (f"{pruned} {number}" for number in count(2)))
                new_names[name] = pruned and next(each for each in numbered if each not in taken)
                taken.add(new_names[name])
    rewritten = {
        number: [
            replace(each, label=new_names[each.label]) if is_renamed else each
            for each in labels
            if not (is_renamed := each.origin == "cluster" and each.label in new_names)
            or new_names[each.label]
        ]
        for number, labels in changes.items()
        if any(each.label in new_names for each in labels)
    }
    store.write_labels(rewritten)


def _prune(name: str, documents: Iterable[Document]) -> str | None:
    """Return the name with only the terms that some document has, or None without documents."""
    terms = _NUMBER.sub("", name).split(", ")
    missing, has_members = {term: _stems(term) for term in terms}, False
    for document in documents:
        stems, has_members = _stems(f"{document.title or ''} {document.text}"), True
        if not (missing := {term: own for term, own in missing.items() if not own <= stems}):
            return name
    kept = ", ".join(term for term in terms if term not in missing)
    return (kept or UNNAMED) if has_members else None


def _stems(text: str) -> set[str]:
    """Return the words without a plural's ending, since a name may have the other number."""
    return {normalise(word).rstrip("es") for word in set(split_words(text))}


def _read_lazily(
    ids: Sequence[str], read_documents: Callable[[Sequence[str]], Iterable[Document]]
) -> Iterator[Document]:
    for first in range(0, len(ids), DOCUMENTS_AT_ONCE):
        yield from read_documents(ids[first : first + DOCUMENTS_AT_ONCE])

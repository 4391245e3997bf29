"""The methods of `Index` that find and compare documents."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import tee
from typing import TypeVar, Unpack

from index.base.errors import SearcherError
from index.text.documents import Document
from searcher.api import texts as without_index
from searcher.api.options import (
    RelatedOptions,
    SearchOptions,
    StrPath,
    as_items,
    expand_options,
    optional_path,
    parse_examples,
    parse_request,
)
from searcher.explanation.hits import hits_of, search, search_block
from searcher.feedback.example_ranking import search_without_query
from searcher.feedback.steering import add_steering
from searcher.results import Comparison, Hits, Mention, PassageHits
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.ranking import NoWordsError

Found = TypeVar("Found", Hits, PassageHits)


class Searching:
    """The methods of `Index` that find and compare documents."""

    _engine: Engine

    @expand_options
    @retry_on_removal
    def search(
        self,
        text: str | Document | None = None,
        top: int | None = 10,
        **options: Unpack[SearchOptions],
    ) -> Hits:
        """Find the documents that are most like a text, or like some examples.

        Args:
            text: The query. A string that is wholly one quoted phrase puts the documents that
                hold the phrase first. Without a query, the `like` examples rank the other
                documents. Without those too, the documents that pass `where` are listed by id.
            top: How many hits to return, or None for all.
            **options: Filters, examples and the details to add: see `SearchOptions`.

        Returns:
            The hits, the best first.

        Raises:
            NoWordsError: The query is empty, or has only stop words and punctuation.
            UnknownIdError: An example's id is not in the index.
            SearcherError: The index is missing or empty, or an option is invalid.
        """
        examples = parse_examples(options)
        request, measure = parse_request(self._count_hits(top), options)
        if text is None and measure is not None:
            raise SearcherError("a measure scores against a query", "Add one, or leave it out")
        if text is not None:
            query = text if isinstance(text, Document) else Document("", text)
            request = add_steering(self._engine, request, measure, *examples, query=query)
        with self._engine.ranker(measure) as ranker:
            if text is None:
                return search_without_query(ranker, request, *examples)
            hits = search(ranker, text, request)
        return self._add_spelling(text, hits)

    @expand_options
    @retry_on_removal
    def search_many(
        self,
        texts: Iterable[str | Document],
        top: int | None = 10,
        **options: Unpack[SearchOptions],
    ) -> Iterator[Hits | None]:
        """Run `search` for each text: lazily, in order, and on all cores if there are hundreds.

        Args:
            texts: The queries. They are read some hundreds ahead, so they may be a long stream.
            top: How many hits to return for each, or None for all.
            **options: Filters, examples and the details to add: see `SearchOptions`.

        Returns:
            Each text's hits. A text without words gives None, and does not stop the batch.

        Raises:
            UnknownIdError: An example's id is not in the index.
            SearcherError: The index is missing or empty, or an option is invalid.
        """
        examples = parse_examples(options)
        request, measure = parse_request(self._count_hits(top), options)
        request = add_steering(self._engine, request, measure, *examples)
        asked, answered = tee(as_items(texts))
        found = self._engine.each(partial(search_block, request=request), asked, measure)
        return (
            None if hits is None else self._add_spelling(text, hits)
            for hits, text in zip(found, answered, strict=True)
        )

    @retry_on_removal
    def passages(
        self,
        text: str | Document,
        top: int = 10,
        *,
        where: str | None = None,
        under: StrPath | None = None,
        min_score: float | None = None,
        measure: StrPath | None = None,
    ) -> PassageHits:
        """Find the passages that best answer a question, or are most like a text.

        A document of up to 2,400 characters is one passage. A longer one has passages of up to
        1,600, and several of them may be among the hits.

        Args:
            text: The query, as for `search`.
            top: How many passages to return.
            where: A filter that the passages' documents must pass.
            under: An indexed folder. Only the documents in it are searched.
            min_score: Leave out the passages that score less.
            measure: A measure's name, or a model file. By default, the index's own.

        Returns:
            The passages, the best first.

        Raises:
            NoWordsError: The query is empty, or has only stop words and punctuation.
            SearcherError: The index is missing or empty, or an option is invalid.
        """
        from searcher.explanation.passage_hits import search_passages

        options = SearchOptions(where=where, under=under, min_score=min_score, measure=measure)
        request, chosen = parse_request(top, options)
        with self._engine.ranker(chosen) as ranker:
            hits = search_passages(ranker, text, request)
        return self._add_spelling(text, hits)

    @expand_options
    @retry_on_removal
    def related(self, id: str, top: int = 10, **options: Unpack[RelatedOptions]) -> Hits:
        """Find the documents that are most like an indexed one, which is itself left out.

        Args:
            id: The document's id, or the path of its file.
            top: How many hits to return.
            **options: A filter and the details to add: see `RelatedOptions`.

        Returns:
            The hits, the best first.

        Raises:
            UnknownIdError: No document has the id.
            SearcherError: The index is missing, or an option is invalid.
        """
        request, measure = parse_request(top, options)
        request = add_steering(self._engine, request, measure, query=id)
        with self._engine.ranker(measure) as ranker:
            return hits_of(ranker, ranker.stored(id), request)[0]

    @expand_options
    def related_many(
        self, ids: Iterable[str] | None = None, top: int = 10, **options: Unpack[RelatedOptions]
    ) -> Iterator[tuple[str, Hits]]:
        """Run `related` for many documents: lazily, in order, and on all cores.

        Args:
            ids: The documents. By default, all of them, whose neighbours are then cached until
                a document changes.
            top: How many hits to return for each.
            **options: A filter and the details to add: see `RelatedOptions`.

        Returns:
            Each id with its hits. A document that is removed before its turn is left out.

        Raises:
            UnknownIdError: No document has one of the ids.
            SearcherError: The index is missing, or an option is invalid.
        """
        from searcher.search.related import related_many

        request, measure = parse_request(top, options)
        request = add_steering(self._engine, request, measure)
        listed = None if ids is None else [*as_items(ids)]
        return related_many(self._engine, listed, request, measure, hits_of)

    @retry_on_removal
    def did_you_mean(self, text: str) -> str | None:
        """Correct the words of a short query that no document has.

        Args:
            text: The query. One of over 300 characters is not checked.

        Returns:
            The query with the index's nearest spellings, or None if nothing was corrected.

        Raises:
            SearcherError: The index is missing.
        """
        from searcher.search.spelling import did_you_mean

        with self._engine.ranker() as ranker:
            return did_you_mean(ranker, text)

    @retry_on_removal
    def compare(
        self, a: str, b: str, *, measure: StrPath | None = None, explain: bool = False
    ) -> Comparison:
        """Score two texts as a search of this index would.

        Args:
            a: The first text.
            b: The second text.
            measure: A measure's name, or a model file. By default, the index's own.
            explain: Whether to say why the texts are alike.

        Returns:
            The score, with the explanation if it was asked for.

        Raises:
            NoWordsError: A text is empty, or has only stop words and punctuation.
            SearcherError: The index is missing, or the measure is unknown.
        """
        from searcher.explanation.comparing import compare_texts
        from searcher.explanation.shown_concepts import ShownConcepts

        with self._engine.ranker(optional_path(measure)) as ranker:
            pair = ranker.snapshot.analyse([a, b])
            return compare_texts(pair, ranker.measure, ShownConcepts.of(ranker.snapshot), explain)

    def compare_pairs(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        measure: StrPath | None = None,
        explain: bool = False,
    ) -> list[Comparison]:
        """Score pairs of indexed documents.

        Args:
            pairs: Two ids for each pair.
            measure: A measure's name, or a model file. By default, the index's own.
            explain: Whether to say why each pair is alike.

        Returns:
            A comparison for each pair, in order.

        Raises:
            UnknownIdError: No document has one of the ids.
            SearcherError: The index is missing, or the measure is unknown.
        """
        from searcher.explanation.comparing import compare_indexed

        listed = list(pairs)
        return self._engine.ranking(
            lambda ranker: compare_indexed(ranker, listed, explain), optional_path(measure)
        )

    @retry_on_removal
    def concepts(self, text: str, *, kb: StrPath | None = None) -> list[Mention]:
        """List the concepts that a text mentions, in the senses that this index's documents use.

        Args:
            text: Any text.
            kb: A knowledge base to use in place of the index: wikipedia, wordnet or a folder.
                If the index does not exist yet, the default is the bundled Wikipedia.

        Returns:
            The mentions in order, without those whose sense is doubtful.

        Raises:
            NoWordsError: The text is empty.
            SearcherError: The knowledge base cannot be opened.
        """
        from searcher.explanation.shown_concepts import ShownConcepts, shown_mentions

        if not text.strip():
            raise NoWordsError.about(text)
        if kb:
            return without_index.concepts(text, kb=kb)
        if not self._engine.collection.exists:
            return without_index.concepts(text)
        with self._engine.collection.snapshot() as snapshot:
            return shown_mentions(text, ShownConcepts.of(snapshot))

    @retry_on_removal
    def _count_hits(self, top: int | None) -> int:
        if top is not None:
            return top
        with self._engine.collection.snapshot() as snapshot:
            return max(len(snapshot), 1)

    def _add_spelling(self, query: str | Document, hits: Found) -> Found:
        """Give the hits a lazy spelling check, unless the query is a document or a name."""
        if isinstance(query, str) and not (hits and hits[0].matched):
            hits.did_you_mean = partial(self.did_you_mean, hits.searched_as or query)
        return hits

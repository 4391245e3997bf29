"""The steps from dumps to a knowledge base, in order."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from index.base.arrays import Ints, locate, unit_rows
from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.base.ragged import Strings
from index.knowledge.build.anchor_counts import count_occurrences, count_senses, estimate_anchors
from index.knowledge.build.article_index import index_articles
from index.knowledge.build.chunks import spill
from index.knowledge.build.concept_vectors import sum_contexts
from index.knowledge.build.concepts import Catalogue, choose_concepts
from index.knowledge.build.link_graph import collect_links
from index.knowledge.build.linker_training import held_out_examples, measure_linker, train_linker
from index.knowledge.build.synonyms import find_synonyms
from index.knowledge.build.word_vectors import WordVectors, learn_word_vectors
from index.knowledge.build.workspace import name_for, working_in, workspace_of
from index.knowledge.term_vectors import TermVectors
from index.knowledge.wikipedia.articles import ARTICLES
from index.knowledge.wikipedia.linker import Spotter
from index.knowledge.wikipedia.wikipedia import MANIFEST, Wikipedia, name_key

MAX_CONCEPTS = 124_000  # as many as fit the bundled size budget, with their vectors
SPARE_CONCEPTS = 1.5  # choose this many times more at first, since synonyms are merged later
SAVING = "saving"  # in the workspace: the output may be half written, and is still ours
CREDIT = "Statistics computed from Wikipedia's text and links, by its contributors. CC BY-SA 4.0."


def build_knowledge_base(
    dumps: Sequence[Path],
    out: Path,
    most_concepts: int = MAX_CONCEPTS,
    progress: Progress = silently,
    with_articles: bool = False,
) -> Wikipedia:
    """Build a knowledge base in `out`, and return it.

    `with_articles` adds the part that ESA needs. After a failure, the same call resumes.
    """
    work = workspace_of(out)
    is_ours = (out / MANIFEST).exists() or (work / SAVING).exists()
    if out.exists() and not is_ours and (out.is_file() or any(out.iterdir())):
        raise SearcherError(f"{out} holds something else", "Give --out a new or empty folder")
    for dump in dumps:
        if not dump.is_file():
            raise SearcherError(f"no dump at {dump}", "Give a MediaWiki pages-articles file")
    with working_in(work):
        chunks = spill(dumps, work, progress)
        if not (vectors := work / f"{name_for(dumps)}.vectors").exists():
            learn_word_vectors(chunks, progress).save(vectors)
        words = WordVectors.load(vectors)
        wikipedia, catalogue = compile_concepts(chunks, words, most_concepts, progress)
        articles = index_articles(chunks, catalogue, words, progress) if with_articles else None
        sources = {"credit": CREDIT, "dumps": [dump.name for dump in dumps]}
        (work / SAVING).touch()
        out.mkdir(exist_ok=True)
        replace(wikipedia, facts={**sources, **wikipedia.facts}).save(out)
        (out / ARTICLES).unlink(missing_ok=True)
        if articles:
            articles.save(out)
    return Wikipedia.open(out)


def compile_concepts(
    chunks: Sequence[Path], words: WordVectors, most: int, progress: Progress
) -> tuple[Wikipedia, Catalogue]:
    wide = choose_concepts(chunks, int(most * SPARE_CONCEPTS))
    names = wide.names(chunks)
    senses = count_senses(chunks, wide, names, progress)
    contexts = sum_contexts(chunks, wide, words.stems, words.vectors, progress)

    catalogue = wide.merged(find_synonyms(senses, unit_rows(contexts), wide.has_article), most)
    renumbered: Ints = catalogue.concept_of(wide.title_keys)
    names = [names[place] for place in locate(wide.keys, catalogue.keys)]
    vectors = np.zeros((len(catalogue), contexts.shape[1]), np.float32)
    np.add.at(vectors, renumbered[renumbered >= 0], contexts[renumbered >= 0])

    occurrences = count_occurrences(chunks, catalogue, senses.phrases, progress)
    anchors, mentions = estimate_anchors(senses.merged(renumbered), occurrences)
    graph = collect_links(chunks, catalogue)
    frequencies = np.bincount(anchors.concepts, mentions, len(catalogue))
    spotter = Spotter(
        anchors,
        TermVectors.of(words.stems, words.vectors),
        TermVectors.of(np.arange(len(catalogue)), unit_rows(vectors)),
        np.log((words.linked_articles + 2) / (frequencies + 1)).clip(0.1).astype(np.float32),
    )

    progress("Training the linker", 0, None)
    linker = train_linker(spotter, held_out_examples(chunks, catalogue, half=0))
    test = held_out_examples(chunks, catalogue, half=1)
    facts = {
        "articles": words.articles,
        "concepts": len(catalogue),
        "redirects": len(names) - len(catalogue),
        "anchors": len(anchors.log_links),
        "links": len(graph.in_links),
        "words": len(words.stems),
        "dimensions": vectors.shape[1],
        "linker": {
            "test_articles": len(np.unique(test.articles)),
            "as_written": measure_linker(linker, test),
            "lower_case": measure_linker(linker, test.in_lower_case()),
        },
    }
    name_keys = np.array([name_key(name) for name in names], np.int64)
    order = name_keys.argsort(kind="stable")
    titles = Strings.pack(names[place] for place in locate(catalogue.keys, catalogue.title_keys))
    concepts = catalogue.concepts[order].astype(np.int32)
    built = Wikipedia(titles, name_keys[order], concepts, lambda: graph, linker, words.idf, facts)
    return built, catalogue

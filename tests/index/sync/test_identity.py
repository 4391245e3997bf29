"""Documents keep their ratings and labels when files and folders are moved, swapped or copied."""

import os
import shutil
from pathlib import Path

import pytest

from index.analysis.analyser import Analyser
from index.store.embedded import writer as embedded
from index.store.opensearch import writer as remote
from index.sync import sources
from searcher import Document, Index, Label, SearcherError
from tests.support import ids, write, write_records

TEXTS = {
    "a": "The comet passed the Sun.",
    "b": "The bank raised its rates.",
    "c": "Bees make honey from nectar.",
    "d": "A late goal won the match.",
}
NAMES = {text: name for name, text in TEXTS.items()}
RATED = [("a", "b", 0.25), ("a", "c", 0.75)]


def fill(index, folder="docs"):
    for name, text in TEXTS.items():
        write(f"{folder}/{name}.txt", text)
    index.update(folder)
    for first, second, score in RATED:
        index.judge(f"{folder}/{first}.txt", f"{folder}/{second}.txt", score)
    index.labels.set(f"{folder}/b.txt", "money")


def rated(index):
    """The ratings, with the texts that they are on now. None stands for no document."""
    names = {document.id: NAMES.get(document.text, "?") for document in index.documents()}
    return [(names.get(each.id_a), names.get(each.id_b), each.score) for each in index.ratings()]


def is_whole(index):
    labelled = [each.text for each in index.documents() if each.label == "money"]
    return (rated(index), labelled, len(index)) == (RATED, [TEXTS["b"]], len(TEXTS))


def rename(*steps):
    for step in steps:
        os.renames(*(f"docs/{name}.txt" for name in step.split()))


@pytest.fixture
def no_analysis(monkeypatch):
    def forbid():
        analyse = Analyser.analyse

        def only_queries(self, documents, *rest):
            assert not any(isinstance(each, Document) for each in documents)
            return analyse(self, documents, *rest)

        monkeypatch.setattr(Analyser, "analyse", only_queries)

    return forbid


def test_decisions_stay_with_names_that_still_exist(on_each_backend):
    fill(index := on_each_backend)
    before = index.ratings()
    rename("b t", "c b", "t c")
    index.update()
    assert (index.ratings(), index.get("docs/b.txt").label) == (before, "money")


@pytest.mark.parametrize("stop", [1, 2, 3])
def test_they_follow_through_a_run_that_is_cut_off(on_each_backend, monkeypatch, stop):
    fill(on_each_backend)
    rename("b z", "c y", "a 0")

    def interrupt(step, done, total):
        if step == "Reading files" and done == stop:
            raise KeyboardInterrupt

    for module in embedded, remote:
        monkeypatch.setattr(module, "BATCH_DOCUMENTS", 1)
    with pytest.raises(KeyboardInterrupt):
        Index(on_each_backend._collection.location, progress=interrupt).update()
    on_each_backend.update()
    assert is_whole(on_each_backend)


def test_move_sets_aside_the_decisions_of_a_file_that_was_overwritten(on_each_backend):
    fill(index := on_each_backend)
    rename("d b")
    index.move("docs/d.txt", "docs/b.txt")
    assert rated(index) == [("a", None, 0.25), RATED[1]]
    assert index.get("docs/b.txt").label is None
    write("docs/found/again.txt", TEXTS["b"])
    index.update()
    assert is_whole(index)


def test_they_stay_put_while_two_new_files_have_the_text(on_each_backend, run):
    fill(index := on_each_backend)
    rename("b y")
    write("docs/z.txt", TEXTS["b"])
    index.update()
    assert [(Path(x.id).name, x.label, x.ratings) for x in index.unattached()] == [
        ("b.txt", "money", 1)
    ]
    assert "1 missing document" in run("index", "--index", index._collection.location).err
    index.remove("docs/z.txt")
    index.move("docs/b.txt", "docs/y.txt")
    assert is_whole(index)
    assert index.unattached() == []


def test_move_attaches_a_renamed_folder_of_copies_after_the_refresh():
    with Index() as index:
        for name in "xy":
            write(f"docs/old/{name}.txt", TEXTS["a"])
        index.update("docs")
        index.labels.set("docs/old/y.txt", "kept")
        Path("docs/old").rename("docs/new")
        index.update()
        index.move("docs/old", "docs/new")
        assert [Path(each.id).name for each in index.labels] == ["y.txt"]


@pytest.mark.parametrize("is_refreshed", [False, True])
def test_move_onto_a_labelled_document_keeps_its_label_as_unattached(is_refreshed):
    with Index() as index:
        write("docs/final.txt", TEXTS["b"] + " Again.")
        fill(index)
        index.labels.set("docs/final.txt", "other")
        rename("b final")
        if is_refreshed:
            index.update()
        index.move("docs/b.txt", "docs/final.txt")
        assert index.get("docs/final.txt").label == "money"
        assert [each.label for each in index.unattached()] == ["other"]


@pytest.mark.parametrize(("text", "label"), [(TEXTS["b"] + " Again.", "money"), ("Rain.", None)])
def test_a_file_that_takes_a_deleted_ones_name_inherits_only_if_it_is_a_version(text, label):
    with Index() as index:
        fill(index)
        Path("docs/b.txt").unlink()
        index.update()
        index.update(write("docs/b.txt", text))
        assert (index.get("docs/b.txt").label, len(index.unattached())) == (label, label is None)


def test_a_label_for_a_document_that_has_just_gone_is_refused(on_each_backend):
    fill(index := on_each_backend)
    old = index.get("docs/a.txt").id
    rename("a z")
    index.update()
    with pytest.raises(SearcherError, match="a moment ago"):
        index._collection.annotations.add_labels([Label(old, "late")])


def test_an_edit_keeps_its_rating_even_beside_an_old_copy():
    with Index() as index:
        write("docs/copy.txt", TEXTS["b"])
        fill(index)
        before = index.ratings()
        write("docs/b.txt", "The bank has cut its rates.")
        index.update()
        assert index.ratings() == before


def test_they_follow_a_file_into_the_part_of_a_source_that_is_refreshed(on_each_backend):
    fill(on_each_backend)
    rename("b sub/b")
    on_each_backend.update("docs/sub")
    assert is_whole(on_each_backend)


def test_they_do_not_follow_an_old_copy_when_the_original_is_deleted(on_each_backend):
    fill(index := on_each_backend)
    index.update(write("elsewhere/copy.txt", TEXTS["b"]).parent)
    Path("docs/b.txt").unlink()
    index.update()
    assert (list(index.labels), len(index.unattached())) == ([], 1)


def test_they_follow_a_file_to_a_source_that_is_refreshed_before_its_own(on_each_backend):
    fill(index := on_each_backend)
    os.renames("docs/b.txt", "elsewhere/b.txt")
    index.update("elsewhere")
    index.update()
    assert is_whole(index)


def test_they_follow_files_that_are_removed_and_indexed_elsewhere():
    with Index() as index:
        fill(index)
        Path("docs").rename("papers")
        index.remove("docs")
        index.update("papers")
        assert rated(index) == RATED
        assert index.ratings_of("papers/b.txt") != {}


@pytest.mark.parametrize("named", ["docs", "docs/*"])
def test_they_follow_the_rows_of_a_renamed_table(named):
    write("docs/old.csv", "text\n" + "\n".join(TEXTS.values()))
    with Index() as index:
        index.update(*Path().glob(named))
        by_name = {NAMES[each.text]: each.id for each in index.documents()}
        index.judge(by_name["a"], by_name["b"], 1)
        Path("docs/old.csv").rename("docs/new.csv")
        index.update(*Path().glob(named))
        index.update()
        assert (rated(index), len(index)) == ([("a", "b", 1)], 4)


def make_project():
    write_records("old/more.jsonl", [{"id": "whale", "text": "Whales sing."}])
    with Index("old/.searcher") as index:
        fill(index, "old/docs")
        index.update("old/more.jsonl", write("outside.txt", "Rain fell."))


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_a_project_is_moved_or_copied_with_its_index(transfer, no_analysis, monkeypatch, run):
    make_project()
    transfer("old", "deeper/new")
    monkeypatch.chdir("deeper/new")
    no_analysis()
    with Index() as index:
        assert ids(index.search("comets", 1)) == [str(Path("docs/a.txt").resolve())]
        assert ids(index.search("whales", 1, where="path:*new/more.jsonl")) == ["whale"]
        assert {outcome.status for outcome in index.update()} == {"unchanged"}
        assert run("search", "--text", "comets", "--in", "docs").code == 0
        assert (rated(index), len(index), index.check()) == (RATED, 6, [])
        assert index.get("docs/b.txt").label == "money"
        Path("docs/d.txt").unlink()
        index.update()
        assert len(index) == 5


def test_an_index_that_moves_alone_keeps_its_sources():
    make_project()
    write("other/docs/a.txt", "Another project has a file of this name.")
    before = Index("old/.searcher").info()["sources"]
    with Index(shutil.move("old/.searcher", "other/.searcher")) as index:
        assert {outcome.status for outcome in index.update()} == {"unchanged"}
        assert index.info()["sources"] == before


def test_a_source_that_was_not_copied_along_is_followed_where_it_is():
    make_project()
    shutil.copytree("old", "new", ignore=shutil.ignore_patterns("*.jsonl"))
    roots = [str(Path(name).resolve()) for name in ("new/docs", "old/more.jsonl", "outside.txt")]
    assert Index("new/.searcher").info()["sources"] == roots


@pytest.mark.parametrize("new", ["papers", "docs/2023"])
def test_move_follows_a_folder(on_each_backend, new):
    fill(index := on_each_backend)
    Path("docs").rename("aside")
    os.renames("aside", new)
    assert sorted(index.move("docs", new)) == sorted(str(p.resolve()) for p in Path(new).iterdir())
    assert is_whole(index)
    assert index.info()["sources"] == [str(Path(new).resolve())]
    assert {outcome.status for outcome in index.update()} == {"unchanged"}


def test_move_takes_a_part_out_of_its_source_and_a_table_keeps_its_rows(on_each_backend):
    fill(index := on_each_backend)
    write("docs/rows.csv", "text\nWhales sing.\n")
    index.update()
    (row,) = ids(index.search("whales", 1))
    index.judge(row, "docs/d.txt", 1)
    Path("docs/rows.csv").rename("table.csv")
    (new,) = index.move("docs/rows.csv", "table.csv")
    assert (new, index.ratings()[-1].id_a) == (row.replace("docs/rows", "table"), new)
    assert {outcome.status for outcome in index.update()} == {"unchanged"}


def test_move_merges_a_folder_that_was_indexed_twice(run):
    with Index() as index:
        fill(index)
        Path("docs").rename("papers")
        index.update("papers")
        assert run("index").failed_with("searcher move")
        assert run("move", "docs", "nowhere").failed_with("no file or folder")
        assert run("move", "unknown", "papers").failed_with("has no files at")
        assert run("move", "docs", ".searcher").failed_with("none of the files")
        assert run("move", "docs", "papers").out == "followed 4 documents to papers\n"
        assert is_whole(index)
        assert index.check() == []


def test_a_moved_file_of_records_takes_its_ids_along(on_each_backend):
    write_records("old.jsonl", [{"id": id, "text": text} for id, text in TEXTS.items()])
    on_each_backend.update("old.jsonl")
    os.renames("old.jsonl", "data/new.jsonl")
    assert [outcome.reason for outcome in on_each_backend.update("data")] == [None]
    on_each_backend.update()
    assert {Path(each.path).name for each in on_each_backend.documents()} == {"new.jsonl"}


def test_an_index_made_from_an_export_joins_its_folder(on_each_backend, run):
    with Index() as first:
        fill(first)
    export = write("backup.jsonl", run("export").out)
    index = on_each_backend
    index.update(export)
    write("docs/a.txt", "The comet has gone.")
    assert {(outcome.status, outcome.reason) for outcome in index.update("docs")} == {
        ("added", None)
    }
    export.write_text(export.read_text() + "\n")
    assert {(outcome.status, outcome.reason) for outcome in index.update()} == {("unchanged", None)}
    export.unlink()
    index.update()
    assert (index.get("docs/a.txt").text, len(index)) == ("The comet has gone.", 4)


def test_a_named_file_that_is_deleted_goes_but_a_lone_collection_is_kept():
    files = [write(f"docs/{name}.txt", text) for name, text in TEXTS.items()]
    records = write_records("data/all.jsonl", [{"id": "whale", "text": "Whales sing."}])
    with Index() as index:
        index.update(*files, records)
        files[0].unlink()
        assert [outcome.status for outcome in index.update()].count("removed") == 1
        assert len(index) == len(index.info()["sources"]) == 4
        for missing in records, Path("docs"):
            missing.rename("aside")
            with pytest.raises(SearcherError, match="is missing"):
                index.update()
            Path("aside").rename(missing)


def test_naming_many_files_takes_work_in_proportion(monkeypatch):
    files = [write(f"docs/{number}.txt", f"Comet {number}.") for number in range(60)]
    calls = []
    for name in "is_under", "walk":
        real = getattr(sources, name)
        monkeypatch.setattr(sources, name, lambda *a, real=real: calls.append(a) or real(*a))
    with Index() as index:
        for paths in files, files, []:
            index.update(*paths)
        index.remove(*map(str, files))
        assert len(calls) <= 4 * len(files)
        index.update("docs")
        calls.clear()
        assert len(index.update(*files[1:])) == 59
        assert len(calls) == 1


@pytest.mark.parametrize("modified", [10**23, -(10**23), 1e300, 10**400])
def test_an_impossible_date_costs_no_record(on_each_backend, modified):
    record = dict.fromkeys(["title", "label", "path"]) | {"metadata": {}, "modified": modified}
    write_records("all.jsonl", [record | {"id": "a", "text": TEXTS["a"]}])
    on_each_backend.update("all.jsonl")
    assert on_each_backend.get("a").modified is None
    with pytest.raises(SearcherError, match="no valid date"):
        on_each_backend.add([Document("b", TEXTS["b"], modified=modified)])


def test_a_row_without_an_id_keeps_its_label_through_other_columns_but_not_a_rewrite(
    on_each_backend,
):
    index = on_each_backend
    write("rows.csv", f"text,status\n{TEXTS['a']},open\n{TEXTS['b']},open\n")
    index.update("rows.csv")
    index.labels.set([each.id for each in index.documents()], "kept")
    write("rows.csv", f"text,status\n{TEXTS['a']},closed\n{TEXTS['b']} Again.,open\n")
    index.update()
    assert [each.text for each in index.documents() if each.label] == [TEXTS["a"]]
    assert len(index.unattached()) == 1


def reference(author, doi="", year=2001):
    return f"TY  - JOUR\nTI  - Editorial\nAU  - {author}\nPY  - {year}\nDO  - {doi}\nER  - \n"


def message(sender, id):
    id = f"Message-ID: <{id}@example.org>\n" * bool(id)
    return f"From x Mon Jan  1 10:00:00 2024\n{id}Subject: Hello\n\nIt is {sender}.\n\n"


@pytest.mark.parametrize(
    ("name", "head", "ann", "cy"),
    [
        ("a.ris", "", reference("Ann", "10.1/a"), reference("Cy", "10.1/c")),
        ("a.ris", "", reference("Ann", "10.1/a"), reference("Cy", "10.1/a")),
        ("a.ris", "", reference("Ann"), reference("Cy")),
        (
            "a.bib",
            "",
            *(f"@misc{{k, title={{Editorial}}, author={{{x}}}}}\n" for x in ("Ann", "Cy")),
        ),
        ("a.csv", "text,from\n", "Thanks,Ann\n", "Thanks,Cy\n"),
        ("a.mbox", "", message("Ann", "a"), message("Cy", "c")),
        ("a.mbox", "", message("Ann", "a"), message("Cy", "a")),
        ("a.mbox", "", message("Ann", ""), message("Cy", "")),
    ],
    ids=["doi", "one doi", "no doi", "one key", "rows", "mail", "one message id", "no message id"],
)
def test_records_that_look_alike_keep_their_own_labels_in_any_order(name, head, ann, cy):
    with Index() as index:
        index.update(write(name, head + ann))
        index.labels.set(next(index.documents()).id, "included")
        for records in cy + ann, ann + cy, ann:
            index.update(write(name, head + records))
            (labelled,) = (each for each in index.documents() if each.label)
            assert "Ann" in f"{labelled.text} {labelled.metadata}"


def work(abstract):
    return f"TY  - JOUR\nTI  - Comets\nAB  - {abstract}\nDO  - 10.1/a\nER  - \n"


@pytest.mark.parametrize("steps", ["together", "copy first", "delete first", "remove"])
@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("mbox", message("Ann", "a"), message("Ann, again", "a")),
        ("ris", work("Ice."), work("Dust.")),
    ],
    ids=["mail", "reference"],
)
def test_a_message_id_or_a_doi_carries_a_label_to_another_file(steps, suffix, old, new):
    with Index() as index:
        index.update((first := write(f"docs/old.{suffix}", old)).parent)
        index.labels.set(next(index.documents()).id, "included")
        if steps == "delete first":
            first.unlink()
            index.update()
        write(f"docs/new.{suffix}", new)
        if steps in ("copy first", "remove"):
            index.update()
        if steps == "remove":
            index.remove(str(first))
        else:
            first.unlink(missing_ok=True)
            index.update()
        assert [(Path(x.path).stem, x.label) for x in index.documents()] == [("new", "included")]


def test_a_removed_reference_stays_out_of_a_newer_export_but_takes_no_kept_copy():
    with Index() as index:
        index.update(write("docs/old.ris", work("Ice.")).parent)
        index.remove(next(index.documents()).id)
        write("docs/old.ris", work("Dust.")).rename("docs/new.ris")
        index.update()
        assert len(index) == 0
        index.update(write("docs/kept.ris", work("Gas.")))
        Path("docs/new.ris").unlink()
        index.update()
        assert len(index) == 1


def test_another_editorial_does_not_inherit_from_one_that_has_gone():
    with Index() as index:
        index.update(write("a.ris", reference("Ann")))
        index.labels.set(next(index.documents()).id, "included")
        index.update(write("a.ris", reference("Cy")))
        assert list(index.labels) == []


def test_a_doi_with_its_title_names_a_reference_whatever_else_changes():
    with Index() as index:
        index.update(write("a.csv", "Title,Abstract,DOI\nComets,They pass.,10.1/A\n"))
        (before,) = index.documents()
        index.update(write("a.csv", "DOI,Title,Abstract\ndoi:10.1/a,COMETS.,They return.\n"))
        assert [each.id for each in index.documents()] == [before.id]


@pytest.mark.parametrize("text", ["text", "Description"])
@pytest.mark.parametrize(
    "column", ["ID", "Ticket ID", "ticket_number", "Issue key", "Issue id", "PMID", "EID"]
)
def test_the_usual_id_columns_are_recognised(read, column, text):
    assert [each.id for each in read("a.csv", f"{column},{text}\n17,Printer jams\n")] == ["17"]


def test_an_unrelated_table_with_the_same_ids_inherits_nothing(on_each_backend):
    index = on_each_backend
    index.update(write("d/a.csv", "id,text\n1,{a}\n2,{b}\n".format(**TEXTS)).parent)
    index.labels.set(["1", "2"], "old")
    for step in write, lambda *_: Path("d/a.csv").unlink():
        step("d/b.csv", "id,text\n1,{c}\n2,{d}\n".format(**TEXTS))
        index.update()
        assert {x.text: x.label for x in index.documents() if "b.csv#" in x.id} == {
            TEXTS["c"]: None,
            TEXTS["d"]: None,
        }
    write("d/c.csv", "id,text\n1,Whales sing.\n2,Rain fell.\n")
    index.update()
    assert (len(index), list(index.labels)) == (4, [])

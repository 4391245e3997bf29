import pytest

from index.text.descriptors import Descriptors
from searcher import Document, Index
from tests.support import example_documents, ids, write

FEEDING = "Feed it 50 g of rye and 50 g of water each morning."


@pytest.fixture(params=["embedded", "opensearch"])
def index(request):
    url = request.getfixturevalue("opensearch_url")() if request.param == "opensearch" else None
    with Index(url) as index:
        index.add(example_documents()[::8])
        yield index


def names(hits):
    return [id.rpartition("/")[2] for id in ids(hits)]


def test_a_files_name_tags_aliases_and_description_are_searched(index):
    write("Quokka/Sourdough starter.md", FEEDING)
    write("Quokka/invoice_4711.txt", "Please pay within thirty days.")
    matter = "title: Saturday\ntags: [beekeeping]\nAliases: Apiary log\ndescription: About varroa"
    write("Quokka/n1.md", f"---\n{matter}\n---\nMoved the second box and added two frames.")
    index.update("Quokka")
    for query, name in {
        "sourdough starter": "Sourdough starter.md",
        "invoice 4711": "invoice_4711.txt",
        **dict.fromkeys(["beekeeping", "apiary", "varroa"], "n1.md"),
    }.items():
        assert names(index.search(query, 1, min_score=0.35)) == [name], query
    assert index.search("quokka", min_score=0.35) == []
    assert index.search("rye", where="sourdough") == []  # a filter's words are the text's


def test_the_papers_measures_go_by_the_text_alone():
    scores = []
    for folder, name in ("a", "Rye and malaria.txt"), ("b", "1.txt"):
        write(f"{folder}/{name}", FEEDING)
        write(f"{folder}/2.txt", "Malaria is spread by mosquitoes, which breed in water.")
        with Index(f"index-{folder}") as index:
            index.update(folder)
            scores.append(
                [index.related(f"{folder}/2.txt", measure=m)[0].score for m in ("huang", "cosine")]
            )
    assert scores[0] == scores[1]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (
            Document("/a/MyTaxReturn_2024.PDF.gz", "x", path="/a/MyTaxReturn_2024.PDF.gz"),
            Descriptors("MyTaxReturn My Tax Return", "", "2024"),
        ),
        (Document("rec.sport/1", "x", path="/a/sport.jsonl", label="sport"), Descriptors()),
        (Document("1", "Comets  orbit.", title="comets orbit"), Descriptors()),
        (Document("1", "They orbit.", title="Comets"), Descriptors("Comets")),
        (Document("comets", "They orbit.", title="comets"), Descriptors()),
        (
            Document("1", "x", label="bug", metadata={"tags": ["bug", "ui", 3], "labels": ["b"]}),
            Descriptors("", "ui"),
        ),
    ],
)
def test_ids_labels_and_folders_describe_nothing(document, expected):
    assert Descriptors.from_document(document) == expected

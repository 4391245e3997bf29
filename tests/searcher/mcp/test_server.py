"""The MCP server, as the SDK's own client sees it."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from searcher import Document, Index
from searcher.mcp.server import build_server
from tests.release.surface import ENVIRONMENT
from tests.support import EXAMPLES

FILLER = "The committee met again, and went through the accounts for the quarter.\n\n"
MANUAL = f"{FILLER * 60}To reset the router, hold its button for ten seconds.\n\n{FILLER * 60}"
ODD_IDS = ["007", "null", '["a"]', " spaced "]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("mcp") / "index", exact_ids=True) as index:
        index.update(EXAMPLES / "documents")
        fields = {"author": "Ada Lovelace"}
        index.add([Document("manual", MANUAL, "Manual", metadata=fields, page_starts=(0, 4000))])
        index.add(Document(id, f"A note about kites, number {id}.") for id in ODD_IDS)
        yield index


def ask(index, request):
    async def session():
        async with Client(build_server(index)) as client:
            return await request(client)

    return asyncio.run(session())


def call(index, tool, **arguments):
    """Return a tool's structured reply, or the text of its error."""
    result = ask(index, lambda client: client.call_tool(tool, arguments))
    if result.is_error:
        return result.content[0].text
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def test_every_tool_only_reads_and_describes_its_arguments(index):
    tools = ask(index, lambda client: client.list_tools()).tools
    names = {"search", "passages", "related", "read", "list_documents", "classify", "describe"}
    assert {tool.name for tool in tools} == names
    for tool in tools:
        assert tool.annotations.read_only_hint and tool.description and tool.output_schema
        assert all(each["description"] for each in tool.input_schema["properties"].values())


def test_search_gives_the_hits_of_the_api_with_excerpts_that_read_finds_again(index):
    reply = call(index, "search", query="chest pain", top=3, where="label:health")
    expected = index.search("chest pain", 3, where="label:health")
    assert [each["id"] for each in reply["matches"]] == [hit.id for hit in expected]
    assert "notes" not in reply
    best = reply["matches"][0]
    span = {"start": best["start"], "length": best["end"] - best["start"]}
    assert call(index, "read", id=best["id"], **span)["text"] == best["text"] != ""


def test_doubts_are_put_in_words(index):
    def notes(query, **more):
        return " ".join(call(index, "search", query=query, **more)["notes"])

    assert "No good match" in notes("zzyzx qwfp")
    assert "malaria" in notes("malarai")
    assert "Use `where`: NOT" in notes("heart -angina")
    assert "quoted phrase" in notes('"heart of a comet"')
    assert "Nothing was found" in notes("heart", where="label:health AND label:sport")


def test_a_look_up_says_which_field_it_matched(index):
    best = call(index, "search", query="Ada Lovelace")["matches"][0]
    assert (best["id"], best["matched"]) == ("manual", "author") and best["text"]


def test_passages_answer_from_inside_a_long_document(index):
    best = call(index, "passages", query="How do I reset the router?")["matches"][0]
    assert "hold its button" in best["text"] == MANUAL[best["start"] : best["end"]]
    assert (best["id"], best["page"]) == ("manual", 2)


def test_related_leaves_out_the_document_itself(index):
    found = [each["id"] for each in call(index, "related", id="007", top=3)["matches"]]
    assert set(found) == set(ODD_IDS) - {"007"}


def test_read_pages_through_the_whole_text(index):
    parts = [call(index, "read", id="manual", length=3000)]
    while start := parts[-1].get("next_start"):
        parts.append(call(index, "read", id="manual", start=start, length=3000))
    assert "".join(part["text"] for part in parts) == MANUAL
    assert [part["page"] for part in parts] == [1, 1, 2]
    assert [part.get("fields") for part in parts] == [{"author": "Ada Lovelace"}, None, None]
    assert "has only" in call(index, "read", id="manual", start=len(MANUAL))


@pytest.mark.parametrize("id", ODD_IDS)
def test_an_id_is_taken_exactly(index, id):
    assert call(index, "read", id=id)["id"] == id


@pytest.mark.parametrize("tool", ["read", "related"])
def test_an_id_is_never_tried_as_a_path(index, tool, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    for path in "query.txt", "documents/health/angina.txt":
        assert "Copy an id exactly" in call(index, tool, id=path)


def test_listing_counts_and_pages(index):
    first = call(index, "list_documents", where="kites", top=3)
    rest = call(index, "list_documents", where="kites", start=first["next_start"])
    assert first["total"] == 4 and "next_start" not in rest
    assert sorted(each["id"] for each in first["documents"] + rest["documents"]) == sorted(ODD_IDS)


def test_classify_names_the_voters(index):
    vote = call(index, "classify", text="The striker scored twice in the final.")
    assert vote["label"] == vote["neighbors"][0]["label"] == "sport"


def test_describe_gives_what_a_filter_needs():
    with Index() as index:
        index.add([Document("a", "Comets have tails.", label="space", metadata={"year": 1843})])
        reply = call(index, "describe")
        assert (reply["documents"], reply["labels"]) == (1, {"space": 1})
        assert reply["fields"] == {"year": 1843}
        assert call(index, "list_documents", where="label:space year:1843")["total"] == 1


def test_a_mistake_comes_back_with_its_remedy(index):
    assert "Close it" in call(index, "search", query="heart", where="(label:health")
    assert "It takes: query, top, where" in call(index, "search", query="heart", filter="a:b")
    assert "stop words" in call(index, "search", query="the")
    assert "less than or equal to 50" in call(index, "search", query="heart", top=10_000)


@pytest.mark.slow
def test_replies_are_bounded_whatever_the_documents_hold():
    fields = {f"field{number}": "value " * 500 for number in range(60)}
    with Index() as index:
        index.add(
            Document(str(n), f"Comet {n}. " + "Ice and dust. " * 160, "T " * 2000, f"{n}" * 900)
            for n in range(60)
        )
        index.add([Document("wide", "comet " * 20_000, metadata=fields)])
        replies = [call(index, tool, query="comet", top=50) for tool in ("search", "passages")]
        assert "fit in one reply" in replies[1]["notes"][-1]
        replies += [call(index, "read", id="wide", length=20_000), call(index, "describe")]
        replies += [call(index, "list_documents", top=50), call(index, "read", id="x" * 90_000)]
    assert max(len(json.dumps(each, ensure_ascii=False)) for each in replies) < 32_000


def test_the_command_refuses_to_serve_no_index(run):
    ran = run("mcp")
    assert ran.code == 1 and "full path to --index" in ran.err


@pytest.mark.slow
def test_the_command_serves_on_stdio_and_follows_its_sources():
    Path("notes").mkdir()
    Path("notes/comet.txt").write_text("Comets have tails of ice and dust.")
    with Index("index") as index:
        index.update("notes")
    arguments = ["-m", "searcher", "mcp", "--watch", "--index", str(Path("index").resolve())]

    async def session():
        command = StdioServerParameters(command=sys.executable, args=arguments, env=ENVIRONMENT)
        async with asyncio.timeout(90), Client(command) as client:
            Path("notes/bread.txt").write_text("Sourdough needs a starter.")
            while (await client.call_tool("describe")).structured_content["documents"] < 2:
                await asyncio.sleep(0.2)
            return await client.call_tool("search", {"query": "sourdough"})

    assert asyncio.run(session()).structured_content["matches"][0]["id"].endswith("bread.txt")

"""A known export in XML or JSON gives its records, and any other file gives its text."""

import io
import json
import random
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers import ReadContext, SkipKind, Skipped, limits, read_bytes, read_documents, walk
from index.readers.skips import UnreadableError
from index.readers.structured import xml_elements
from tests.index.readers import exports
from tests.index.readers.odd_folder import zip_bytes
from tests.index.readers.test_mutations import outcomes_of

IDES = datetime(2024, 3, 15, tzinfo=UTC).timestamp()
MINUTES = "Roof fund|Loose slates|We met in the Town Hall, upstairs & left.|80|Agreed."
LIBRARIES = {
    "endnote.xml": exports.ENDNOTE,
    "endnote.txt": exports.ENDNOTE,
    "pubmed.xml": exports.PUBMED,
    "refworks.xml": exports.REFWORKS,
    "csl.json": json.dumps(exports.CSL),
    "crossref.json": json.dumps(exports.CROSSREF),
}


@pytest.mark.parametrize("name", LIBRARIES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_library_reads_the_same_in_every_format(read, name, encoding):
    otters, herons = read(name, LIBRARIES[name].encode(encoding))
    assert (otters.text, herons.text) == ("Café otters\n\nSome < 5% live in towns.", "Herons")
    assert (
        otters.metadata.items()
        >= {"year": 2020, "doi": "10.1/a_b", "journal": "River News"}.items()
    )
    assert otters.metadata["authors"] == ["Müller, A", "Otter Trust"]
    assert otters.metadata["keywords"] == ["rivers", "towns"]


def test_a_reference_keeps_its_id_when_its_abstract_and_its_number_change(read):
    edited = exports.ENDNOTE.replace("live", "hunt").replace(">1<", ">9<")
    assert read("a.xml", exports.ENDNOTE)[0].id == read("a.xml", edited)[0].id
    assert [one.id for one in read("a.xml", exports.PUBMED)] == ["101", "102"]


@pytest.mark.parametrize(
    ("content", "id"),
    [
        (exports.WORDPRESS, "a.xml#p1"),
        (exports.ATOM, "a.xml#p1"),
        (exports.JIRA, "K-1"),
        (exports.SERVICENOW, "INC1"),
    ],
    ids=["wordpress", "atom", "jira", "servicenow"],
)
def test_each_post_or_ticket_is_a_document(read, content, id):
    (one,) = read("a.xml", content, text="Summary")
    assert (Path(one.id).name, one.text, one.modified) == (id, "Bees & wasps\n\nThey hum.", IDES)


def test_an_evernote_note_has_its_tags_its_date_and_its_attachments(read):
    jam, bread = read("a.enex", exports.EVERNOTE)
    assert jam.text == "Plum jam\n\nBoil them.\n\nThen stir.\n\nAdd lemon."
    assert (jam.metadata["tags"], jam.modified, bread.title) == (["autumn"], IDES, "Flatbread")
    assert read("a.enex", exports.EVERNOTE.replace("Plum", "Fig"))[0].id == jam.id


@pytest.mark.parametrize(
    "content", ["<![CDATA[<div>Rest <![CDATA[>]]> it.</div>]]>", "<div>Rest &gt; it.</div>"]
)
def test_evernotes_odd_ways_to_hold_a_note_are_read(read, content):
    (one,) = read("a.enex", f"<en-export><note><content>{content}</content></note></en-export>")
    assert one.text == "Rest > it."


def test_notes_made_in_one_second_have_ids_of_their_own(read):
    jam, bread = read("a.enex", exports.EVERNOTE.replace("0305T", "0304T"))
    assert jam.id != bread.id


@pytest.mark.parametrize("is_zipped", [False, True])
def test_slacks_messages_are_read_as_they_are_shown(tmp_path, write, is_zipped):
    files = {"lab/2024-03-15.json": exports.SLACK, "users.json": exports.SLACK_USERS}
    files = {name: json.dumps(content) for name, content in files.items()}
    for name, content in {"a.zip": zip_bytes(files)}.items() if is_zipped else files.items():
        write(f"slack/{name}", content)
    said, posted, members = (
        one for file in walk(tmp_path / "slack") for one in read_documents(ReadContext(file))
    )
    assert said.text == "@here @Kit Moor R&D in #lab: the ticket <b>"
    assert (said.id, said.modified, said.metadata["from"]) == (
        "lab/1710460800.02",
        IDES,
        "Robin Vale",
    )
    assert (posted.text, members.kind) == ("It failed", SkipKind.ASSET)


def test_an_upload_reads_no_file_beside_its_name(tmp_path, write):
    write("users.json", json.dumps(exports.SLACK_USERS))
    said, _ = read_bytes(str(tmp_path / "lab/a.json"), json.dumps(exports.SLACK).encode())
    assert said.text.startswith("@here  R&D")


def test_telegrams_messages_are_read_from_a_chat_or_a_whole_account(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 1000)  # A chat is never held whole.
    long = exports.TELEGRAM | {"messages": exports.TELEGRAM["messages"][:1] * 3000}
    chats = {"list": [long, exports.TELEGRAM]}
    for content in exports.TELEGRAM, {"about": "Your data", "sessions": [{"a": 1}], "chats": chats}:
        key, come = read("result.json", json.dumps(content, indent=1))
        assert (key.id, come.text, come.modified) == ("40/2", "Come on Saturday.", IDES)
        assert (come.metadata["chat"], come.metadata["from"]) == ("Allotment", "Sam")


@pytest.mark.parametrize("content", [exports.CHATGPT, exports.CLAUDE])
def test_a_conversation_is_what_was_last_shown(read, content):
    (one,) = read("conversations.json", json.dumps(content))
    assert (one.id, one.text, one.modified) == ("c1", "Figs\n\nWhen to prune?\n\nIn winter.", IDES)


@pytest.mark.parametrize("name", ["minutes.xml", "minutes.json"])
def test_an_unknown_file_is_one_document_of_its_words(read, name):
    (one,) = read(name, exports.SAMPLES[name])
    assert (Path(one.id).name, one.text) == (name, MINUTES.replace("|", "\n\n"))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.xml", "<a><b>One &amp; two</a></b><c x='1'>three", ["One & two|three"]),
        ("a.xml", "<p>One<list><item>two</item><item>three</item></list></p>", ["One|two|three"]),
        (
            "a.xml",
            "<w:p><w:r><w:t>Ot</w:t></w:r><w:r><w:rPr><w:sz/></w:rPr><w:t>ters</w:t></w:r></w:p>",
            ["Otters"],
        ),
        ("a.xml", "<p>By <n><f>Ann</f><l2>Roe</l2></n></p>", ["By Ann Roe"]),
        ("a.xml", "<a><b><c>One</c><d>two</d></b></a>", ["One|two"]),
        ("a.opml", '<opml><outline text="Bees" type="rss"/></opml>', ["Bees"]),
        ("a.xml", f"<a><p>Scan\x0b</p><data>{'QUJD' * 19}\n{'QUJD' * 5}</data></a>", ["Scan"]),
        (
            "a.json",
            '[{"q": "Why so?", "a": "No idea", "n": 1}, {"q": "And?"}]',
            ["Why so?|No idea", "And?"],
        ),
        ("a.json", '{"n": 1, "rows": [{"q": "Why so?"}, {"q": "And?"}]}', ["Why so?", "And?"]),
        (
            "a.json",
            '{"dish": "Plum jam", "steps": [{"do": "Boil"}, {"do": "Stir"}]}',
            ["Plum jam|Boil|Stir"],
        ),
        (
            "a.json",
            '{"title": "Jam", "description": "Red", "steps": ["Boil it"]}',
            ["Jam|Red|Boil it"],
        ),
        ("a.json", '[{"title": "Jam", "steps": ["Boil it"]}]', ["Jam|Boil it"]),
        (
            "a.json",
            '[{"title": {"rendered": "Jam"}, "content": {"rendered": "<p>Red</p>"}}]',
            ["Jam|Red"],
        ),
        ("a.json", '["One line", "Another"]', ["One line|Another"]),
        ("a.json", '{"记录": {"内容": "仓库搬迁的安排"}}', ["仓库搬迁的安排"]),
    ],
)
def test_other_layouts_give_their_words(read, name, content, texts):
    assert [one.text.replace("\n\n", "|") for one in read(name, content)] == texts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", '<trk><pt lat="1.5"><ele>12</ele></pt></trk>'),
        ("a.json", '{"xy": [1, 2], "k": "a"}'),
    ],
)
def test_a_file_of_data_alone_is_skipped(read, name, content):
    assert [type(outcome) for outcome in read(name, content)] == [Skipped]


@pytest.mark.parametrize(
    "setting",
    [
        {"password": "open sesame"},
        {"key": "Password", "value": "sesame"},
        {"db": "Server=a;User Id=b;Password=sesame"},
        {"url": "see postgres://me:sesame@db"},
        {"Authorization": "Bearer sesame"},
    ],
)
def test_a_secret_in_an_unknown_file_is_not_read(read, setting):
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in setting.items())
    attributes = " ".join(f'{name}="{value}"' for name, value in setting.items())
    for name, content in [
        ("a.json", json.dumps({"about": "Our shop", "a": setting})),
        ("a.json", json.dumps([{"about": "Our shop", **setting}])),
        ("a.xml", f"<a><about>Our shop</about><b {attributes}/><c>{elements}</c></a>"),
    ]:
        assert "sesame" not in repr(read(name, content))


def test_an_entity_neither_multiplies_nor_reads_a_file(read, write):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    outside = f'<!ENTITY file SYSTEM "{write("private.txt", "sesame").as_uri()}">'
    default = f'<!ATTLIST b title CDATA "{"ho " * 999}">'
    prolog = f'<!DOCTYPE a [<!ENTITY e0 "ha ">{levels}{outside}{default}]>'
    (one,) = read("a.xml", f'{prolog}<a title="&e12;">&e12; &file; <b/></a>')
    assert one.text.startswith("ha ha")
    assert len(one.text) < 3 * limits.MAX_XML_ENTITY_CHARACTERS
    assert "sesame" not in one.text


@pytest.mark.parametrize(
    ("limit", "value", "name"),
    [
        ("MAX_XML_DEPTH", 3, "minutes.xml"),
        ("MAX_XML_ELEMENTS", 5, "minutes.xml"),
        ("MAX_TEXT_BYTES", 50, "minutes.xml"),
        ("MAX_TEXT_BYTES", 50, "minutes.json"),
        ("MAX_RECORD_CHARACTERS", 50, "endnote.xml"),
        ("MAX_FILE_BYTES", 50, "notes.enex"),
    ],
)
def test_past_a_limit_a_file_is_too_large(read, monkeypatch, limit, value, name):
    monkeypatch.setattr(limits, limit, value)
    assert [skip.kind for skip in read(name, exports.SAMPLES[name])] == [SkipKind.TOO_LARGE]


@pytest.mark.parametrize("name", ["endnote.xml", "notes.enex", "telegram.json"])
def test_an_export_that_is_cut_short_fails_as_a_whole(read, name):
    last = read(name, exports.SAMPLES[name][:-25])[-1]
    assert (last.kind, last.line) == (SkipKind.UNREADABLE, None)


@given(
    st.lists(
        st.sampled_from(
            ["a", "é", "&amp;", "&lt;", "&#233;", "&quot;", "<b>c</b>", "<![CDATA[>]]>"]
        )
    )
)
def test_xml_read_in_blocks_equals_xml_read_whole(pieces):
    source = f"<a>{''.join(pieces)}</a>"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xml_elements, "BLOCK_BYTES", 7)
        ((_, tree),) = xml_elements.read_elements(io.StringIO(source), {"a"}, 10**6)
    assert ElementTree.tostring(tree) == ElementTree.tostring(ElementTree.fromstring(source))


def containers(value):
    if isinstance(value, dict | list) and value:
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


@pytest.mark.parametrize("name", [name for name in exports.SAMPLES if name.endswith(".json")])
def test_a_value_of_the_wrong_type_gives_documents_or_a_reason(name):
    draw, texts = random.Random(name), 0
    for _ in range(150):
        content = json.loads(exports.SAMPLES[name])
        holder = draw.choice([*containers(content)])
        key = draw.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
        holder[key] = draw.choice([None, 7, True, "", "\ud800", [], {}, [[1]], {"a": {"b": "c d"}}])
        with suppress(UnreadableError):
            for outcome in outcomes_of(name, json.dumps(content).encode()):
                assert json.dumps(vars(outcome), ensure_ascii=False).encode()
                texts += not isinstance(outcome, Skipped)
    assert texts

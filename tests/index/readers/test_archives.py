import io
import struct
import warnings
from zipfile import ZipFile, ZipInfo
from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers import read_bytes

NAMES = ["a b.txt", "a  b.txt", "./a b.txt", "A B.txt", "c/d.txt", "c\\d.txt"]
MEMBERS = st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from("xyz")), min_size=1)


def texts_by_id(members):
    with ZipFile(packed := io.BytesIO(), "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, text in members:
            archive.writestr(name, text)
    return {each.id: each.text for each in read_bytes("a.zip", packed.getvalue())}


@given(MEMBERS)
def test_every_member_is_kept_under_an_id_that_ignores_its_position(members):
    found = texts_by_id([*members, ("only.txt", "w")])
    assert found == texts_by_id([("only.txt", "w"), *reversed(members)])
    assert found.pop("a.zip#only.txt") == "w"
    assert sorted(found.values()) == sorted(text for _, text in members)


def test_a_member_keeps_its_id_when_edited_beside_one_of_like_name():
    before, after = (texts_by_id([("a b.txt", "x"), ("a  b.txt", text)]) for text in "yz")
    assert before.keys() == after.keys()


def legacy_zip(name, extra=b""):
    """A ZIP whose one file has these bytes as its name, without the mark of UTF-8."""
    stand_in = ZipInfo("x" * len(name))
    stand_in.extra = extra
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(stand_in, "Bees hum.")
    return packed.getvalue().replace(b"x" * len(name), name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("资料/会议记录.txt", "gbk"),
        ("年度預算報告.txt", "big5"),
        ("表示資料.txt", "cp932"),
        ("회의록.txt", "cp949"),
        ("Отчет за год.txt", "cp866"),
        ("Übersicht März.txt", "cp850"),
        ("Résumé.txt", "utf-8"),
    ],
)
def test_a_name_in_a_legacy_code_page_is_decoded(name, encoding):
    (one,) = read_bytes("a.zip", legacy_zip(name.encode(encoding)))
    assert one.id == f"a.zip#{name}"


def test_the_unicode_name_in_the_extra_field_is_preferred():
    legacy, name = b"\x80\x81.txt", "ሰላም.txt".encode()
    extra = struct.pack("<2sHBI", b"up", 5 + len(name), 1, crc32(legacy)) + name
    assert [one.id for one in read_bytes("a.zip", legacy_zip(legacy, extra))] == ["a.zip#ሰላም.txt"]

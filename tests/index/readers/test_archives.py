import io
import warnings
from zipfile import ZipFile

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

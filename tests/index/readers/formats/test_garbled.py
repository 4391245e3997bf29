import pytest

from index.readers.formats.pdf.garbled import is_doubtful, is_unnamed
from tests.support import example_documents

PROSE = "The tenant shall keep the premises in good repair, and pay the rent on quarter days. " * 3
RUSSIAN = "Арендатор обязан содержать помещение в исправном состоянии и вносить плату. " * 3


@pytest.mark.parametrize(
    ("text", "is_certain"),
    [
        ("".join(chr(ord(each) - 29) for each in PROSE), True),  # the numbers of the glyphs
        ("".join(chr(0xF000 + ord(each)) for each in PROSE), True),
        ("".join(chr(33 + [*dict.fromkeys(PROSE)].index(each)) for each in PROSE), False),
        (RUSSIAN.encode("cp1251").decode("latin-1"), False),
        ("~;' l1| .,r ^^ tt\\ ,.:; wrn/ {|| ;;' rn*n ..l, ''~ " * 3, False),
    ],
    ids=["shifted", "private", "numbered", "code page", "failed OCR"],
)
def test_rubbish_is_doubted(text, is_certain):
    assert is_doubtful(text)
    assert is_unnamed(text) == is_certain


@pytest.mark.parametrize(
    "text",
    [
        RUSSIAN,
        "租户应保持房屋状况良好，并按季度支付租金。" * 5,
        "किरायेदार परिसर को अच्छी स्थिति में रखेगा और किराया देगा। " * 3,
        "Người thuê phải giữ gìn nhà ở và trả tiền thuê đúng hạn. " * 3,
        "Rent 1,200.00 (3.5%) 2024-01-31 12 13 14 15 16 17 18 19\r\n" * 20,
        "1.2 Repairs . . . . . . . . . . . . . . . . . . . . . . . 14\r\n" * 20,
        "The o\x0ece \x0cles are in the \x0crst cabinet on the \x0cfth oor. " * 5,
    ],
    ids=["Russian", "Chinese", "Hindi", "Vietnamese", "figures", "contents", "ligatures"],
)
def test_real_text_is_not_doubted(text):
    assert not is_doubtful(text)


def test_no_example_document_is_doubted():
    assert not [each.id for each in example_documents() if is_doubtful(each.text)]

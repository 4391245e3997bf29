import pytest


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "café"),
        ("cp1252", "The ticket costs £5, and the naïve résumé is free."),
        ("cp1252", "It’s a “good” day – really."),
        ("cp1252", "Voilà une idée."),
        ("cp1252", "Le cœur a ses raisons."),
        ("latin-1", "Ça va très bien"),
        pytest.param("cp1252", "plain words " * 30_000 + "café", id="late accent"),
        ("cp1250", "Praha je hlavní a současně největší město České republiky."),
        ("koi8-r", "Москва является столицей России."),
        ("shift_jis", "東京は日本の首都です。"),
        ("utf-16-le", "Москва является столицей России."),
    ],
)
def test_text_is_read_in_its_encoding(read, encoding, text):
    assert read("a.txt", text.encode(encoding))[0].text == text


def test_one_stray_byte_does_not_garble_the_rest_of_utf8(read):
    assert read("a.txt", "été à Noël".encode() + b"\xff")[0].text == "été à Noël\ufffd"


def test_line_ends_padding_and_colour_codes_are_cleaned(read):
    (document,) = read("a.log", "One line\r\n\r\n\x1b[32mgreen\x1b[0m café\0\0\0\rlast")
    assert document.text == "One line\n\ngreen café\nlast"


def test_a_nul_that_pads_ascii_does_not_make_it_binary(read):
    assert read("a.txt", "Otter\0\0\0,\0\0,\0\0\nStoat\0")[0].text == "Otter,,\nStoat"

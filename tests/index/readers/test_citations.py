"""The fields that say where a reference was published, in each format."""

import pytest

from index.readers import read_bytes

PLACE = {"volume": "7", "issue": "2", "pages": "11-19", "issn": "1234-5678"}
EXPORTS = {
    "a.ris": "TY  - JOUR\nTI  - Trees\nVL  - 7\nIS  - 2\nSP  - 11\nEP  - 19\nSN  - 1234-5678",
    "a.nbib": "PMID- 1\nIS  - 1234-5678\nVI  - 7\nIP  - 2\nTI  - Trees\nPG  - 11-19",
    "a.ciw": "PT J\nTI Trees\nSN 1234-5678\nVL 7\nIS 2\nBP 11\nEP 19\nER",
    "a.enw": "%0 Journal Article\n%T Trees\n%V 7\n%N 2\n%P 11–19\n%@ 1234-5678",
    "refworks.ris": "RT Journal Article\nT1 Trees\nVO 7\nIS 2\nSP 11\nOP 19\nSN 1234-5678",
    "a.bib": "@article{a, title={Trees}, volume=7, number={2}, pages={11 -- 19}, issn={1234-5678}}",
    "a.xml": "<xml><records><record><titles><title>Trees</title></titles><volume>7</volume>"
    "<number>2</number><pages>11-19</pages><isbn>1234-5678</isbn></record></records></xml>",
}


def read_fields(name, text):
    (document,) = read_bytes(name, text.encode())
    return document.metadata


@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_gives_the_volume_and_the_pages(name):
    assert read_fields(name, EXPORTS[name]).items() >= PLACE.items()


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("SP  - N.PAG\nEP  - N.PAG", {}),
        ("VL  – 7", {"volume": "7"}),
        ("C7  - 107538", {"pages": "107538"}),
        ("AN  - 123\nDB  - Ovid MEDLINE(R)", {"pmid": "123"}),
        ("AN  - 123\nDB  - Embase\nDB  - Medline", {}),
    ],
)
def test_ris_numbers_are_kept_only_for_what_they_are(lines, expected):
    fields = read_fields("a.ris", f"TY  - JOUR\nTI  - Trees\n{lines}\nER  - ")
    assert fields == {"type": "JOUR"} | expected

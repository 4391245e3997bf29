"""The markup that trackers, publishers and BibTeX leave in a field does not reach its text."""

import pytest

from tests.index.readers.odd_folder import csv_text


@pytest.mark.parametrize(
    ("wiki", "text"),
    [
        ("h2. Steps\n# Start\n#* *twice* _now_", "Steps\nStart\ntwice now"),
        ("{color:#de350b}Stop.{color} !a b.png|width=640!\n[~accountid:5:ab] look", "Stop. \nlook"),
        ("[the log|https://a.test/x|smart-link], [~kit], [^a.txt]", "the log, kit, a.txt"),
        ("{panel:bgColor=#fff|title=Cause}\n{{a_b}} (x) fails{panel}", "Cause\n\na_b fails"),
        ("Run\n{code:java}\nint *a* = b[0|1];\n{code}\nthen", "Run\nint *a* = b[0|1];\nthen"),
        ("||Host||State||\n|db|down|", "Host\tState\ndb\tdown"),
        (r"Use \{color\} and {*}re{*}start {{{}x{}}}", "Use {color} and restart x"),
        *((x, x) for x in ("Help! It broke! 2 * 3 * 4, a_b_c, C++ or C++", "__init__ of [a|b]")),
    ],
)
def test_jiras_wiki_markup_becomes_text(read, wiki, text):
    rows = [["Summary", "Issue key", "Description", "Comment"], ["*T*", "K-1", wiki, wiki]]
    (one,) = read("a.csv", csv_text(rows))
    assert (one.text, one.metadata["comment"]) == (f"*T*\n\n{text}", text)
    assert read("a.csv", csv_text(rows), text="description")[0].text == text


def test_another_tables_text_is_not_taken_for_wiki_markup(read):
    assert read("a.csv", "id,description\n1,h2. *Steps*\n")[0].text == "h2. *Steps*"


@pytest.mark.parametrize(
    "names", ["number,short_description,description", "Number,Short description,Description"]
)
def test_servicenows_short_description_is_the_title(read, names):
    full, bare = read("a.csv", f"{names}\nINC1,VPN drops,Hourly.\nINC2,No picture,\n")
    assert (full.id, full.text, bare.text) == ("INC1", "VPN drops\n\nHourly.", "No picture")


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("<italic>Salmo</italic> in CO<inf>2</inf>, p<0.05, a<b", "Salmo in CO2, p<0.05, a<b"),
        (
            "<jats:title>Abstract</jats:title><jats:sec><jats:title>Aim</jats:title>"
            "<jats:p>R&amp;D of <jats:sc>x</jats:sc></jats:p></jats:sec>",
            "Aim\n\nR&D of x",
        ),
        ('<AbstractText Label="Aim" NlmCategory="X">To count.</AbstractText>', "Aim: To count."),
        ("&lt;i&gt;E. coli&lt;/i&gt; at &lt; 5", "E. coli at < 5"),
        ("Where a<b and c>d", "Where a<b and c>d"),
    ],
)
def test_a_publishers_tags_leave_a_reference(read, marked, text):
    (one,) = read("a.ris", f"TY  - JOUR\nTI  - Weirs {marked}\nAB  - {marked}\nER  - \n")
    assert one.title == " ".join(f"Weirs {text}".split())
    assert one.text == f"{one.title}\n\n{text}"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"p {\textless} 0.05, n \textgreater{} 4, $\lt$ 3", "p < 0.05, n > 4, < 3"),
        (r"TNF-{\textalpha} {\textbar} {\pounds}5", "TNF-α | £5"),
        (r"{\textless}i{\textgreater}Apis{\textless}/i{\textgreater}", "Apis"),
        (
            r"From $5 to $10 in ~3 of CO$_2$, Fig.~2, $10^3$",
            "From $5 to $10 in ~3 of CO2, Fig. 2, 103",
        ),
    ],
)
def test_bibtex_keeps_its_signs(read, latex, text):
    assert read("a.bib", f"@book{{k, title = {{{latex}}}}}")[0].text == text


def test_a_comment_in_bibtex_ends_only_outside_a_value(read):
    source = """% @book{gone, title = {Old}}
@book{a, % checked, twice {
  % title = {Draft},
  title = {Rye at 5 % less}, % see "notes
  abstract = "Up 3
    % a year",
  url = {https://a.test/%20x}
}"""
    (one,) = read("a.bib", source)
    assert one.text == "Rye at 5 % less\n\nUp 3 % a year"
    assert one.metadata["url"] == "https://a.test/%20x"

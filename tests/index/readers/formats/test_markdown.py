import pytest

from index.readers import limits


def test_markdown_keeps_its_words_and_drops_its_markup(read):
    source = (
        "---\nTitle: Bees\ndate: 2024-03-15\ntags: [a, b]\n---\n## Hives\n\n"
        "They **hum** [loudly](http://x.test/target) &amp; [often][1].<!-- draft -->\n\n"
        "|Wax|Comb|\n|-|-|\n|1|2|\n\n```python\nbuzz()\n```\n\n[1]: http://x.test/other\n"
    )
    (document,) = read("a.md", source)
    assert document.title == "Bees"
    assert document.metadata == {"date": "2024-03-15", "tags": ["a", "b"]}
    assert document.text.split("\n\n") == (
        ["Bees", "Hives", "They hum loudly & often.", "Wax", "Comb", "1", "2", "buzz()"]
    )


@pytest.mark.parametrize(
    ("source", "metadata"),
    [
        ('+++\nkind = "note"\n+++\nBody', {"kind": "note"}),
        ("---\nkind: Mars: a history\n---\nBody", {"kind": "Mars: a history"}),
        ("---\na: &a [1]\nb: [*a, *a]\n---\nBody", {"a": [1], "b": "[*a, *a]"}),
    ],
)
def test_other_front_matter_is_metadata_too(read, source, metadata):
    (document,) = read("a.md", source)
    assert (document.text, document.metadata) == ("Body", metadata)


@pytest.mark.parametrize("tag", ["title", "script", "style", "textarea", "button", "svg"])
def test_a_tag_mentioned_in_markdown_does_not_swallow_what_follows(read, tag):
    (document,) = read("a.md", f"---\nOpening words\n---\nUse a <{tag}> here.\n\nThe end.")
    assert document.text == "Opening words\n\nUse a here.\n\nThe end."


@pytest.mark.parametrize(
    ("block", "metadata"),
    [
        (
            "---\nzip: 01234\nv: 1.10\nland: NO\nat: 12:30\n---",
            {"zip": "01234", "v": "1.10", "land": "NO", "at": "12:30"},
        ),
        (
            "---\nn: 3\nq: '3'\nx: 1.5\ndraft: true\nnone:\n---",
            {"n": 3, "q": "3", "x": 1.5, "draft": True, "none": None},
        ),
        (
            "---\nkind: Kiln: first\ntags:\n  - clay\n  - 007\n---",
            {"kind": "Kiln: first", "tags": ["clay", "007"]},
        ),
        (
            "---\nby: @ann\nkind: [WIP] Kiln\naliases:\n\t- Oven\n---",
            {"by": "@ann", "kind": "[WIP] Kiln", "aliases": ["Oven"]},
        ),
        (
            "---\nmade: {{date}}\ndescription: Hot: and\n  dry\n---",
            {"made": "{{date}}", "description": "Hot: and dry"},
        ),
        ('+++\nzip = 01234\nkind = "note"\n+++', {"zip": "01234", "kind": "note"}),
        ('{\n  "tags": ["rope"],\n  "v": 1.10\n}', {"tags": ["rope"], "v": "1.10"}),
    ],
)
def test_front_matter_keeps_its_values_as_typed(read, block, metadata):
    (document,) = read("a.md", f"{block}\nBody")
    assert (document.text, document.metadata) == ("Body", metadata)


@pytest.mark.parametrize(
    "block", ["a: " + "[" * 40_000, "a:\n" + "- " * 20_000, "a: b: c\nd: " + "{" * 999], ids=len
)
def test_deeply_nested_front_matter_is_refused(read, block):
    assert "front matter nests" in read("a.md", f"---\n{block}\n---\nBody")[0].reason


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("---\ntitle: No\n---\nBody", "No"),
        ("---\ntitle: 1984\n---\n# Body", "1984"),
        ("#draft\n\n# Bees\n\nBody", "Bees"),
        ("import A from 'a';\n\n# Bees {#bees}", "Bees"),
        ("Buy wax.\n\n## Later\n\nBody", "Hive notes"),
    ],
)
def test_a_note_is_titled_by_its_front_matter_its_heading_or_its_name(read, source, title):
    assert read("Hive notes.md", source)[0].title == title


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "See [[a/b/Plot|the plot]], [[a/Heap#Turning]], [[Bin#^x1]].",
            "See the plot, Heap Turning, Bin.",
        ),
        ("|A|\n|-|\n|[[a/Plot\\|plot]]|", "A plot"),
        ("One ![[Pasted image 1.png|300]] ==two== ^ab12cd", "One two"),
        ("One %% private %% two\n\n%%\nmore\n\nprivate\n%%\nthree", "One two three"),
        ("One %% private\n\nstill\n%%\n\ntwo", "One two"),
        ("One `= this.file.name`\n\n```dataview\nTABLE x\n```\n\n> ~~~tasks\n> done\n> ~~~", "One"),
        ("> [!warning]- Hot\n> Wait.\n\n- [x] Done", "Hot Wait. Done"),
        (
            "One.[^a] Two[^b]\n\n[^a]: Archive.\n[^b]: Gone\n\n    for *good*.",
            "One. Two Archive. Gone for good.",
        ),
        ('{{< figure src="a.png" caption="A kiln" >}} {{% note %}}Hot{{% /note %}}', "A kiln Hot"),
        ('[One]({{< ref "a.md" >}}) ![x]({{ site.url }}/a.png)', "One"),
        ("{% include a.html %}One{% comment %}x{% endcomment %}\n{: .note}", "One"),
        ("{% raw %}{{ kept }}{% endraw %}", "{{ kept }}"),
        (
            "import {\nA} from 'x'\nimport 'a';\nexport const m = {\n  a: 1,\n\n};\n\nOne",
            "One",
        ),
        (
            '<Tabs v={[{}]}>\n  <Tab label="Mac">\n    Use [it](x).\n  </Tab>\n</Tabs>',
            "Mac Use it.",
        ),
        ("One {/* draft */} <span style={{a: 1}}>two</span>", "One two"),
        (':::tip[Hot]\nWait.\n:::\n\n!!! note "Cold"\n    Go *on*.', "Hot Wait. Cold Go on."),
        (
            "`[[a|b]] %% c %%`\n\n```\n{{ d }} [^e]\nimport f from 'g'\n```",
            "[[a|b]] %% c %% {{ d }} [^e] import f from 'g'",
        ),
        (
            "import duties rose 5%% here\n\nand [^a-z] 7%% there, a == b == c",
            "import duties rose 5%% here and [^a-z] 7%% there, a == b == c",
        ),
        ("[[1]](http://x.test) [a](file:///b)", "[1] a"),
    ],
)
def test_a_dialect_leaves_the_words_that_it_shows(read, source, shown):
    assert " ".join(read("a.md", source)[0].text.split()) == shown


def test_markdown_too_long_to_render_is_read_with_its_markup(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RENDERED_CHARACTERS", 5)
    assert read("a.md", "---\na: b\n---\n*Some* words")[0].text == "*Some* words"


def test_markdown_with_a_pile_of_open_brackets_is_read_with_its_markup(read):
    assert read("a.md", "*Some* " + "[a" * 50_000)[0].text.startswith("*Some*")

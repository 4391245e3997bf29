"""Small exports, laid out as their programs write them."""

import json
from base64 import b64encode


def styled(name, text):
    return f'<{name}><style face="normal" font="default" size="100%">{text}</style></{name}>'


ENDNOTE = f"""<?xml version="1.0" encoding="UTF-8" ?><xml><records>
<record><database name="a.enl">a.enl</database><rec-number>1</rec-number>
<ref-type name="Journal Article">17</ref-type>
<contributors><authors>{styled("author", "Müller, A")}{styled("author", "Otter Trust")}</authors>
<secondary-authors>{styled("author", "Editor, E")}</secondary-authors></contributors>
<titles><title><style>Café </style><style face="italic">otters</style></title>
{styled("secondary-title", "River News")}</titles><dates>{styled("year", "2020")}</dates>
<keywords>{styled("keyword", "rivers&#xD;towns")}</keywords>
{styled("abstract", "Some &lt; 5% live in towns.")}
{styled("electronic-resource-num", "DOI 10.1/a_b")}</record>
<record><titles>{styled("title", "Herons")}</titles></record>
</records></xml>"""

PUBMED = """<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "https://a.test/pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="1">101</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2020 Mar-Apr</MedlineDate></PubDate></JournalIssue>
<Title>River News</Title></Journal><ArticleTitle>Caf&#xe9; <i>otters</i></ArticleTitle>
<Abstract><AbstractText>Some &lt; 5% live in towns.</AbstractText></Abstract>
<AuthorList><Author><LastName>Müller</LastName><ForeName>A</ForeName><Initials>A</Initials></Author>
<Author><CollectiveName>Otter Trust</CollectiveName></Author></AuthorList></Article>
<MeshHeadingList><MeshHeading><DescriptorName>towns</DescriptorName></MeshHeading></MeshHeadingList>
<KeywordList><Keyword>rivers</Keyword></KeywordList></MedlineCitation><PubmedData>
<ArticleIdList><ArticleId IdType="doi">10.1/a_b</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle><PubmedBookArticle><BookDocument><PMID>102</PMID><Book><BookTitle>Herons</BookTitle>
</Book></BookDocument></PubmedBookArticle></PubmedArticleSet>"""

REFWORKS = """<refworks><reference><rt>Journal Article</rt><a1>Müller, A</a1><a1>Otter Trust</a1>
<t1>Café otters</t1><jf>River News</jf><yr>2020</yr><k1>rivers</k1><k1>towns</k1><do>10.1/a_b</do>
<ab>Some &lt; 5% live in towns.</ab></reference><reference><t1>Herons</t1></reference></refworks>"""

CSL = [
    {
        "id": "otters",
        "type": "article-journal",
        "title": "Café <i>otters</i>",
        "abstract": "Some < 5% live in towns.",
        "author": [{"family": "Müller", "given": "A"}, {"literal": "Otter Trust"}],
        "issued": {"date-parts": [["2020", 4]]},
        "container-title": "River News",
        "keyword": "rivers, towns",
        "DOI": "10.1/a_b",
        "volume": "7",
    },
    {"type": "book", "title": "Herons"},
]
CROSSREF = {
    "message-type": "work-list",
    "message": {
        "items": [
            CSL[0]
            | {
                "title": ["Café otters"],
                "abstract": "<jats:p>Some &lt; 5% live in towns.</jats:p>",
            },
            {"type": "book", "title": ["Herons"]},
        ]
    },
}

WORDPRESS = """<?xml version="1.0"?><!-- <feed> is not the root --><rss version="2.0"><channel>
<title>Site</title><item><title>Bees &amp; wasps</title><guid>p1</guid>
<pubDate>Fri, 15 Mar 2024 00:00:00 +0000</pubDate><category><![CDATA[hives]]></category>
<content:encoded><![CDATA[<!-- wp:paragraph --><p>They&nbsp;hum.</p><figure><img src="a.png">
</figure>]]></content:encoded><excerpt:encoded>Short</excerpt:encoded></item>
<item><title>Home</title><wp:post_type>nav_menu_item</wp:post_type></item></channel></rss>"""

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Site</title><entry><id>p1</id>
<title>Bees & wasps</title><updated>2024-03-15T00:00:00Z</updated><category term="hives"/>
<content type="xhtml"><div><p>They <b>hum</b>.</p></div></content></entry></feed>"""

JIRA = """<rss version="0.92"><channel><item><title>[K-1] Bees</title><key id="9">K-1</key>
<summary>Bees &amp; wasps</summary><description>&lt;p&gt;They hum.&lt;/p&gt;</description>
<updated>Fri, 15 Mar 2024 00:00:00 +0000</updated></item></channel></rss>"""

SERVICENOW = """<unload><incident action="INSERT_OR_UPDATE"><description>They hum.</description>
<number>INC1</number><short_description>Bees &amp; wasps</short_description>
<sys_updated_on>2024-03-15 00:00:00</sys_updated_on></incident></unload>"""


def resource(kind, name, content):
    return (
        f'<resource><data encoding="base64">\n{b64encode(content).decode()}\n</data>'
        f"<mime>{kind}</mime><resource-attributes><file-name>{name}</file-name>"
        "</resource-attributes></resource>"
    )


EVERNOTE = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE en-export SYSTEM "http://a.test/evernote-export4.dtd"><en-export>
<note><title>Plum jam</title><created>20220304T101500Z</created><updated>20240315T000000Z</updated>
<tag>autumn</tag><content><![CDATA[<?xml version="1.0"?><!DOCTYPE en-note SYSTEM "enml2.dtd">
<en-note><div><en-todo checked="true"/>Boil&nbsp;them.</div><en-media type="image/png" hash="a"/>
<en-crypt hint="x">U2FsdGVk</en-crypt><div>Then stir.</div></en-note>]]></content>
{resource("image/png", "jar.png", b"not read")}{resource("text/plain", "tip.txt", b"Add lemon.")}
</note><note><title>Flatbread</title><created>20220305T101500Z</created>
<content><![CDATA[<en-note>Rest it.</en-note>]]></content></note></en-export>"""

SLACK_USERS = [
    {"id": "U1", "name": "robin", "real_name": "Robin Vale"},
    {"id": "U2", "name": "kit", "real_name": "Kit Moor"},
]
SLACK = [
    {"type": "message", "subtype": "channel_join", "text": "<@U2> joined", "ts": "1710460700.01"},
    {
        "type": "message",
        "user": "U1",
        "text": "<!here> <@U2> R&amp;D in <#C1|lab>: <https://a.test/8|the ticket> &lt;b&gt;",
        "ts": "1710460800.02",
        "blocks": [{"type": "rich_text"}],
    },
    {"type": "message", "text": "", "ts": "1710460900.03", "attachments": [{"text": "It failed"}]},
]

TELEGRAM = {
    "name": "Allotment",
    "type": "private_group",
    "id": 40,
    "messages": [
        {"id": 1, "type": "service", "actor_id": "user1", "action": "create_group", "text": ""},
        {"id": 2, "type": "message", "from_id": "user1", "text": "The key is out."},
        {
            "id": 3,
            "type": "message",
            "date": "2024-03-15T01:00:00",
            "date_unixtime": "1710460800",
            "from": "Sam",
            "text": ["Come on ", {"type": "bold", "text": "Saturday"}, "."],
        },
    ],
}


def turn(parent, role, *parts, **more):
    message = {"author": {"role": role}, "content": {"parts": [*parts]}, **more}
    return {"parent": parent, "message": message}


CHATGPT = [
    {
        "id": "c1",
        "title": "Figs",
        "create_time": 1700000000.5,
        "update_time": 1710460800.25,
        "current_node": "e",
        "mapping": {
            "e": turn("d", "assistant", "In winter.\ue200cite\ue202turn0search1\ue201"),
            "root": {"message": None, "parent": None},
            "a": turn("root", "system", "Be brief."),
            "b": turn("a", "user", {"content_type": "image_asset_pointer"}, "When to prune?"),
            "old": turn("b", "assistant", "A first try."),
            "c": turn("b", "assistant", "search('figs')", recipient="web"),
            "d": turn("c", "tool", "Results"),
        },
    }
]
CLAUDE = [
    {
        "uuid": "c1",
        "name": "Figs",
        "updated_at": "2024-03-15T00:00:00.000000Z",
        "chat_messages": [
            {"sender": "human", "text": "When to prune?"},
            {"content": [{"type": "thinking"}, {"type": "text", "text": "In winter."}]},
        ],
    }
]

MINUTES_XML = """<?xml version="1.0"?><!DOCTYPE minutes [<!ENTITY hall "Town Hall">]>
<minutes xmlns="urn:a" class="one two"><!-- a comment --><uid>9f8e7d6c5b4a3f2e1d</uid><title>Roof
fund</title><item topic="Loose slates"><para>We met in the &hall;, <place>up</place>stairs &
left.</para><cost>80</cost></item><token>abc</token><note>&lt;p&gt;Agreed.&lt;/p&gt;</note></minutes>"""

MINUTES_JSON = {
    "uid": "9f8e7d6c5b4a3f2e1d",
    "meeting": {
        "name": "Roof fund",
        "items": [{"topic": "Loose slates", "said": "We met in the Town Hall, upstairs & left."}],
        "cost": "80",
        "note": "<p>Agreed.</p>",
    },
}

SAMPLES = {
    "endnote.xml": ENDNOTE,
    "pubmed.xml": PUBMED,
    "wordpress.xml": WORDPRESS,
    "feed.atom": ATOM,
    "notes.enex": EVERNOTE,
    "minutes.xml": MINUTES_XML,
    **{
        f"{name}.json": json.dumps(content, indent=1, ensure_ascii=False)
        for name, content in {
            "csl": CSL,
            "slack": SLACK,
            "telegram": TELEGRAM,
            "chatgpt": CHATGPT,
            "claude": CLAUDE,
            "minutes": MINUTES_JSON,
        }.items()
    },
}

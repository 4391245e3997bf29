"""The parser that turns a filter's text into a tree, built on Whoosh's query parser.

That parser forgives everything: it drops a stray operator or bracket, and reads what it does not
know as a word. A filter that silently means something else is worse than an error, so the tokens
are checked before Whoosh groups them.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from index.knowledge.knowledge import Knowledge
from index.retrieval.filters.conditions import (
    PhraseDictionary,
    any_of,
    between,
    equal_to,
    with_key_phrase,
)
from index.retrieval.filters.ranges import Occurs, Range, drop_absent_readings, find_doubts
from index.retrieval.filters.tree import And, Condition, FilterError, Not, having, leaves
from index.retrieval.keywords import BUILT_IN, LANGUAGE, TEXT, field_name
from index.retrieval.quiet_whoosh import quietly
from index.text.documents import LABEL_STATUS

with quietly():
    from whoosh import qparser

MAX_FILTER_LENGTH = 20_000  # characters
MAX_TYPED_VALUE_LENGTH = 500  # characters; a server compiles a range or a pattern up to 1,000 bytes
MAX_LEAVES = 800  # leaves room for the query's own terms in OpenSearch's 1,024 clauses
MAX_DEPTH = 12  # brackets within brackets
PHRASE_FIELDS = frozenset({"phrase", "key_phrase"})
"""The fields for key phrases. There are two, since a record's own field of that name wins."""

Node = Any  # Whoosh has no types

_STARTS_A_VALUE = r"(?<![^\s(:])"
_IN_QUOTES = r"""(?:[^"\\]|\\[\s\S])*+"""
_BOUND = rf"""'[^']*'|"{_IN_QUOTES}"|[^\s\[\]{{}}"]+"""
# Whoosh's own pattern finds the "to" in `[toronto to york]` too early.
_RANGE = re.compile(
    rf"{_STARTS_A_VALUE}(?P<open>[\[{{])\s*+(?:(?P<start>{_BOUND})\s++)?[Tt][Oo]"
    rf"(?:\s++(?P<end>{_BOUND}))?\s*+(?P<close>[\]}}])"
)
_QUOTED = (f'"(?P<text>{_IN_QUOTES})"', "“(?P<text>[^“”]*)”", r"'(?P<text>[^']*)'(?![^\s)])")
_OPERATOR = r"(?<![^\s()]){}(?![^\s()])"

_OUTSIDE_THE_LANGUAGE = {
    r"""["“”]|^'""": "has a quote that is not closed, or no space before one",
    r"[\[\]{}]": "is not part of a range. Write one as field:[low to high], or quote the value",
    r"^[<>]": "is no comparison. Write one such as year:>=2020, or quote the value",
    r"~\d*(/\d+)?$": "asks for a fuzzy or a nearby match, which filters lack",
    r"\^[\d.]+$": "has a boost, but a filter never changes a score",
    r"\?": "has the wildcard ?, which filters lack. Use *, or quote the value",
    r"^(ANDNOT|ANDMAYBE|REQUIRE)$": "is not an operator here. Use AND, OR and NOT",
}
_COMPARISON = re.compile(r"(?P<sign>[<>])(?P<or_equal>=?+)(?P<bound>[^<>]+)")
_MEANT_AS_AN_OPERATOR = re.compile(r"(and|or|not)$|[-+!]\D", re.IGNORECASE)

_PARSER = qparser.QueryParser(
    TEXT,
    schema=None,
    plugins=[
        qparser.FieldsPlugin(r"(?<![^\s(])(?P<text>\w[\w.-]*+):"),
        *(qparser.PhrasePlugin(f"{_STARTS_A_VALUE}{quoted}(?P<slop>)") for quoted in _QUOTED),
        qparser.RangePlugin(_RANGE),
        qparser.GroupPlugin(),
        qparser.OperatorsPlugin(
            And=_OPERATOR.format("AND"),
            Or=_OPERATOR.format("OR"),
            Not=_OPERATOR.format("NOT"),
            AndNot=None,
            AndMaybe=None,
            Require=None,
        ),
    ],
)
_OPEN, _CLOSE = qparser.GroupPlugin.OpenBracket, qparser.GroupPlugin.CloseBracket


@dataclass(frozen=True)
class Lexicon:
    """The knowledge that gives a filter's values their meaning in one collection."""

    knowledge: Knowledge
    key_phrases: Callable[[], PhraseDictionary]
    """The source of key phrases. Only `phrase:` calls it, since the first call may mine them."""


def parse(where: str, lexicon: Lexicon, occurs: Occurs) -> Condition:
    """Return a filter's tree. `occurs` says whether any document meets a condition.

    A misspelt field is an error, and so is a range whose answer depends on an ambiguous value.
    """
    if len(where) > MAX_FILTER_LENGTH:
        raise FilterError(f"it is longer than {MAX_FILTER_LENGTH:,} characters", "Shorten it")
    if re.search("[\0\ud800-\udfff]", where):
        raise FilterError("it holds bytes that are not text", "Check the terminal's encoding")
    occurs = cache(occurs)
    tokens = _checked(_PARSER.tag(where), where)
    fields = {_node_field(token) for token in tokens if isinstance(token, qparser.FieldnameNode)}
    absent = {field for field in fields - BUILT_IN if not occurs(having(field))}
    tree = _PARSER.filterize(qparser.AndGroup(tokens))
    condition = _condition(tree, lexicon, absent & PHRASE_FIELDS, occurs)
    condition = drop_absent_readings(condition, occurs)
    if sum(1 for _ in leaves(condition)) > MAX_LEAVES:
        raise FilterError(
            "it has too many conditions", "Use a range or a * in place of a long list"
        )
    if unknown := absent - PHRASE_FIELDS - {LABEL_STATUS, LANGUAGE}:
        known, name = ", ".join(sorted([*BUILT_IN, LANGUAGE, "phrase"])), min(unknown)
        cause, other = f"no document has the field {name!r}", name.removesuffix("s")
        if occurs(having(other := f"{name}s" if other == name else other)):
            raise FilterError(cause, f"Use {other}")
        raise FilterError(
            cause,
            f"Use {known} or a field of your records; quote a word that holds a colon",
        )
    for doubtful, error in find_doubts(condition):
        if occurs(doubtful):
            raise error
    return condition


def _checked(tagged: Node, where: str) -> list[Node]:
    """Check a filter's syntax, and return its tokens without spaces or double NOTs."""
    tokens, depth = list[Node](), 0
    for token in (token for token in tagged if not token.is_ws()):
        typed, last = where[token.startchar : token.endchar], tokens[-1] if tokens else None
        after_operand = isinstance(last, qparser.TextNode | qparser.RangeNode | _CLOSE)
        if isinstance(token, qparser.WordNode):
            _check_word(typed, isinstance(last, qparser.FieldnameNode) or depth > 0)
        if isinstance(token, qparser.InfixOperator | _CLOSE):
            if not after_operand:
                raise FilterError(f"a condition is missing before {typed!r}", "Add it")
        elif last and after_operand and last.endchar == token.startchar:
            run = where[last.startchar : token.endchar]
            raise FilterError(f"{run!r} lacks a space", "Add one, or quote the whole value")
        elif isinstance(last, qparser.FieldnameNode) and isinstance(
            token, qparser.FieldnameNode | qparser.PrefixOperator
        ):
            raise FilterError(f"{last.original!r} lacks a value", "Add it")
        depth += isinstance(token, _OPEN) - isinstance(token, _CLOSE)
        if depth < 0:
            raise FilterError("it closes a bracket that it never opened", "Remove that one")
        if depth > MAX_DEPTH:
            raise FilterError(f"its brackets nest more than {MAX_DEPTH} deep", "Simplify it")
        if isinstance(token, qparser.PrefixOperator) and isinstance(last, qparser.PrefixOperator):
            tokens.pop()  # Whoosh misreads NOT NOT
        else:
            tokens.append(token)
    if not tokens or not isinstance(tokens[-1], qparser.TextNode | qparser.RangeNode | _CLOSE):
        raise FilterError("a condition is missing at its end", "Write one such as label:sport")
    if depth:
        raise FilterError("it opens a bracket that it never closes", "Close it")
    return tokens


def _check_word(word: str, may_have_field: bool) -> None:
    if may_have_field and (comparison := _COMPARISON.fullmatch(word)):
        word = comparison["bound"]
    for pattern, problem in _OUTSIDE_THE_LANGUAGE.items():
        if re.search(pattern, word):
            raise FilterError(f"{word!r} {problem}")


def _condition(node: Node, lexicon: Lexicon, phrase_fields: set[str], occurs: Occurs) -> Condition:
    if isinstance(node, qparser.GroupNode):
        parts = [_condition(part, lexicon, phrase_fields, occurs) for part in node]
        if isinstance(node, qparser.NotGroup):
            return Not(parts[0])
        is_choice = isinstance(node, qparser.OrGroup) or len(parts) == 1
        return any_of(parts) if is_choice else And(tuple(parts))
    comparison = isinstance(node, qparser.WordNode) and _COMPARISON.fullmatch(node.text)
    if (comparison or isinstance(node, qparser.RangeNode)) and _node_field(node) in phrase_fields:
        raise FilterError("phrase takes no range", 'Write one such as phrase:"interest rates"')
    if comparison:
        bound, is_included = _value(comparison["bound"]), bool(comparison["or_equal"])
        low, high = (bound, None) if comparison["sign"] == ">" else (None, bound)
        return between(Range(_node_field(node), low, high, is_included, is_included), occurs)
    if isinstance(node, qparser.RangeNode):
        low, high = _bound(node.start), _bound(node.end)
        typed = Range(_node_field(node), low, high, not node.startexcl, not node.endexcl)
        return between(typed, occurs)
    quoted = not isinstance(node, qparser.WordNode)
    if not quoted and not node.fieldname and _MEANT_AS_AN_OPERATOR.match(node.text):
        raise FilterError(
            f"{node.text!r} is not an operator",
            "Write AND, OR or NOT in capitals, or quote the word",
        )
    value = _unescaped(node.text) if quoted else node.text
    if _node_field(node) in phrase_fields:
        return with_key_phrase(_value(value), quoted, lexicon.key_phrases())
    return equal_to(_node_field(node), _value(value), quoted, lexicon.knowledge, occurs)


def _node_field(node: Node) -> str:
    return field_name(node.fieldname or TEXT)


def _bound(typed: str | None) -> str | None:
    if typed is None or typed == "*":
        return None
    return _value(_unescaped(typed[1:-1]) if typed.startswith('"') else typed)


def _unescaped(quoted: str) -> str:
    """Unescape quotes and backslashes. Any other backslash stays, as in a Windows path."""
    return re.sub(r'\\(["\\])', r"\1", quoted)


def _value(typed: str) -> str:
    if not typed.strip():
        raise FilterError("it has empty quotes", "To find documents without a field: NOT label:*")
    if len(typed) > MAX_TYPED_VALUE_LENGTH:
        raise FilterError(
            f"a value is longer than {MAX_TYPED_VALUE_LENGTH} characters", "Shorten it"
        )
    return typed

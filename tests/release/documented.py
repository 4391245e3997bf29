"""Cuts a release's surface down to the names that its user docs showed. Only those are promised."""

import re

CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
BUILT_BY_CALLERS = ("Label", "QueryRating", "Rating")  # Documented methods take these.


def documented(surface, release):
    """Returns the part of `surface` that is named in the README and docs in folder `release`."""
    pages = [release / "README.md", *release.glob("docs/*.md")]
    texts = [page.read_text("utf-8") for page in pages if page.name != "architecture.md"]
    docs = Docs("\n".join(code for text in texts for code in CODE.findall(text)))
    rules = {
        "python": (docs.shows_member, docs.shows_argument),
        "flags": (docs.shows_command, docs.shows_flag),
        "json": (lambda _: True, docs.shows_keys),
        "http": (docs.shows_route, docs.shows_keys),
    }
    return {
        part: {
            name: entry | {"offers": [*filter(shows_offer, entry["offers"])]}
            for name, entry in surface[part].items()
            if shows_name(name)
        }
        for part, (shows_name, shows_offer) in rules.items()
    }


class Docs:
    """The code spans and blocks of a release's docs."""

    def __init__(self, code):
        self.code = code
        self.flags = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", code))
        # The docs say that keyword arguments match the options, and so do the API's parameters.
        self.words = set(re.findall(r"\w+", code))
        self.words |= {flag[2:].removeprefix("no-").replace("-", "_") for flag in self.flags}

    def shows_member(self, name):
        owner, _, member = name.rpartition(".")
        if member == "__init__":
            return owner in BUILT_BY_CALLERS or f"{owner}(" in self.code
        if not owner or member.startswith("__"):
            return (owner or member).rpartition(".")[2] in self.words
        if owner in ("DocumentClassifier", "DocumentClusterer"):
            return True  # Their methods are scikit-learn's interface, which the docs promise.
        return bool(re.search(rf"[.`]{member}\b[(.`]", self.code)) and (
            owner.startswith("Index") or f".{member}" in self.code
        )

    def shows_argument(self, offer):
        name = offer.removeprefix("field ").split()[0]
        if offer.startswith("field ") or offer.endswith(" by keyword") or " defaults to " in offer:
            return name in self.words
        return True

    def shows_command(self, name):
        return set(name.split()) <= self.words

    def shows_flag(self, offer):
        return offer.startswith("argument") or offer.split()[0] in self.flags

    def shows_keys(self, offer):
        path = re.split(r": | defaults to | may be ", offer)[0]
        return set(re.findall(r"(?:\.|^query )(\w+)", path)) <= self.words

    def shows_route(self, name):
        return bool(re.search(rf"{name.partition('/api/v1')[2]}(?![\w/])", self.code))

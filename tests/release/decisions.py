"""Records that have no id of their own, and a view of the decisions made about them.

Every record carries a mark such as R12, which is how the tests know it whatever its id becomes.
Records that share a text have their mark in another field. The releases run this module too.
"""

import json
import re
from pathlib import Path

import httpx

LATE = "The parcel arrived a week late and the box was crushed."
RESET = "The link to reset my password has expired."


def reference(mark, title, *lines):
    return "\n".join(["TY  - JOUR", f"TI  - {title}", f"JO  - Journal {mark}", *lines, "ER  - \n"])


def message(mark, subject, body, has_id=True):
    headers = [f"From: Desk {mark} <desk@example.org>", "Date: Mon, 04 Mar 2024 10:00:00 +0000"]
    headers += [f"Subject: {subject}", *[f"Message-ID: <{mark.lower()}@example.org>"] * has_id]
    return "\n".join(["From desk@example.org Mon Mar  4 10:00:00 2024", *headers, "", body, ""])


TABLES = {
    "library/survey.csv": [
        "text,label,branch,stars",
        f"{LATE},,R10,1",
        f"{LATE},,R11,2",
        f"{LATE},delivery,R12,2",
        "The courier left the parcel out in the rain.,delivery,R13,1",
        "I was charged twice on my credit card.,billing,R14,1",
        "The invoice shows the wrong amount of tax.,billing,R15,3",
        "My refund never reached my bank account.,,R16,2",
        "The courier lost my parcel.,,R17,1",
        "Friendly staff and a clean shop.,,R18,5",
        "Friendly staff and a clean shop.,,R18,5",
        "The lift was out of order all morning.,,R19,2",
    ],
    "tickets.csv": [
        "Ticket ID,Subject,Description,Requester,Status,Tags",
        f"101,Cannot sign in,{RESET},Desk R20,open,login web",
        f"102,Cannot sign in,{RESET},Desk R21,solved,login",
        "103,Printer jam,The office printer jams on every second page.,Desk R22,open,hardware",
        "104,Card declined,My credit card payment for the invoice failed.,Desk R23,open,payment",
    ],
}
"""By path: the header, and then the rows."""
ENTRIES = {
    "library/references.ris": [
        reference("R30", "Editorial", "PY  - 2020", "DO  - 10.5555/first"),
        reference("R31", "Editorial", "PY  - 2021", "DO  - 10.5555/second"),
        reference("R32", "Editorial", "PY  - 2022"),
        reference("R33", "Editorial", "PY  - 2023"),
        reference("R34", "Statins", "AB  - Statins lower cholesterol.", "DO  - 10.5555/third"),
    ],
    "library/inbox.mbox": [
        message("R40", "Reminder", "The meeting starts at ten."),
        message("R41", "Reminder", "The meeting starts at ten."),
        message("R42", "Keys", "The spare keys are at the front desk.", has_id=False),
        message("R43", "Keys", "The spare keys are at the front desk.", has_id=False),
    ],
}
"""The kinds of file that format 1 could not read."""
NOTES = {
    "library/garden/roses.txt": "Prune the roses in early spring. R50",
    "library/garden/deleted.txt": "Tomatoes need sun and plenty of water. R51",
}
UPLOADS = {
    "minutes.txt": "The committee approved the budget for the new roof. R60",
    "calls.csv": "text,line\nPlease call me back about my order.,R61\n"
    "Please call me back about my order.,R62\nThe heating is broken again.,R63\n",
}
DELETED_FILE, DELETED_ROW = "R51", "R19"


def write_sources(paths, *, without=(), reverse=False):
    """Writes these sources under `inputs`, less the records that have the marks in `without`."""
    for name in paths:
        header, *records = TABLES.get(name) or [None, *ENTRIES.get(name, [NOTES.get(name)])]
        records = [each for each in records if not any(mark in each for mark in without)]
        lines = [header] * bool(header) + (records[::-1] if reverse else records)
        path = Path("inputs", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", "utf-8")
        if not records:
            path.unlink()


def upload(api):
    """Sends each of `UPLOADS` to the server whose API has this URL."""
    for name, text in UPLOADS.items():
        url = f"{api}/files?name={name}"
        httpx.post(url, content=text, trust_env=False, timeout=120).raise_for_status()


def mark_of(document):
    return re.search(r"\bR\d\d\b", f"{document.text} {json.dumps(dict(document.metadata))}")[0]


def decisions_in(index):
    """Returns the labels and ratings with marks for ids. A document that has gone is None."""
    documents = list(index.documents())
    marks = {each.id: mark_of(each) for each in documents}
    given = getattr(index, "labels", ())  # The first release had none.
    return {
        "labels in force": sorted(([marks[x.id], x.label] for x in documents), key=str),
        "given labels": sorted(
            ([marks.get(x.id), x.label, x.origin, x.confidence] for x in given), key=str
        ),
        "ratings": [
            [getattr(x, "text", None) or marks.get(x.id_a), marks.get(x.id_b), x.score]
            for x in index.ratings()
        ],
    }


def undo_all_labels(index):
    """Takes back every change of labels, and returns the decisions after each step."""
    steps = []
    while hasattr(index, "labels") and index.labels.undo():
        steps.append(decisions_in(index))
    return steps

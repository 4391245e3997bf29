import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from index.readers import SkipKind, Skipped, read_bytes
from index.readers.credentials import KEY_MARK
from searcher import Index
from tests.index.readers.formats.test_mail import message
from tests.index.readers.odd_folder import docx_bytes, pdf_bytes, zip_bytes
from tests.index.readers.office_files import xlsx_bytes

BASE64 = "MADEUP" + "b3BlbnNzaC1r" * 4
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{BASE64}\n{BASE64}==\n-----END RSA PRIVATE KEY-----\n"
TOKEN = "ghp_" + "MADEUP1a2" * 4
LOGIN = {"username": "ann", "password": "MADEUP1"}
PROSE = "This file is read once when the site starts up.\n" * 3

SECRETS = {
    "id_ed25519": "MADEUP",
    "ID_RSA.bak": "MADEUP",
    "prod.env": "COLOUR=MADEUP",
    "server.pem": f"Bag Attributes\n    localKeyID: 01\n{KEY}",
    "deploy": KEY.replace("\n", "\r\n"),
    "key.txt": KEY,
    "wide.txt": KEY.encode("utf-16"),
    "key.md": f"```\n{KEY}```",
    "key.gz": gzip.compress(KEY.encode(), mtime=0),
    "locked.pem": KEY.replace("-\n", "-\nProc-Type: 4,ENCRYPTED\nDEK-Info: DES,AB\n\n", 1),
    "putty.txt": f"PuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 1\n{BASE64}",
    "master.key": "MADEUP0123456789abcdef",
    "credentials": "[default]\naws_secret_access_key = MADEUP123\n",
    "settings.txt": "# Production\nHOST=db\nexport DB_PASSWORD='MADEUP two'\n",
    "config.yml": "db:\n  user: ann\n  password: MADEUP\n",
    "database.conf": "URL=postgres://ann:MADEUP@db/app\n",
    "wg0.conf": f"[Interface]\nPrivateKey = {BASE64}=\n",
    "passwords.txt": "Bank\nann / MADEUP-77\nRouter\nadmin MADEUP!2\n",
    "wifi password.md": "# Office\n\n- guest: MADEUP-77",
    "Passwords 2024.docx": docx_bytes(["Bank", "ann MADEUP-77"]),
    "project-1a2b.json": json.dumps({"type": "service_account", "private_key": KEY}),
    "oauth.json": json.dumps({"installed": {"client_id": "1", "client_secret": "MADEUP"}}),
    "vault.json": json.dumps({"items": [{"title": "Bank", "content": "PIN", "login": LOGIN}]}),
    "Chrome.csv": "name,url,username,password,note\nBank,https://b.test,ann,MADEUP,\n",
    "apple.csv": '"Title";"URL";"Username";"Password";"Notes"\nBank;;ann;MADEUP;\n',
    "export.csv": "folder,name,login_uri,login_username,login_password\n,Bank,,ann,MADEUP\n",
    "accessKeys.csv": "Access key ID,Secret access key\nAKIA,MADEUP\n",
    "keepass.xml": "<?xml version='1.0'?>\n<KeePassFile>\n<Value>MADEUP1</Value>",
    "sites.xlsx": xlsx_bytes(A=[["Site", "User", "Password"], ["Bank", "ann", "MADEUP"]]),
    "titled.xlsx": xlsx_bytes(A=[["Title", "Login", "Password"], ["Bank", "ann", "MADEUP"]]),
    "tok.txt": TOKEN + "\n",
    "github.md": f"`{TOKEN}`",
    "bot.txt": "xoxb-" + "1234567890-1234567890-MADEUPabcdefgh1234",
    "ci": "MADEUP0123456789abcdefABCDEF",
    "wp-config.php": f"<?php\n/*\n{PROSE}*/\ndefine( 'DB_PASSWORD', 'MADEUP' );\n",
    "db.php.bak": f"<?php\n/*\n{PROSE}*/\nreturn ['password' => 'MADEUP77'];\n",
    "local_settings.py": f"{PROSE}SECRET_KEY = 'MADEUP'\n",
    "pom.xml": "<server>\n<id>a</id>\n<password>MADEUP77</password>\n</server>",
    "web.config": '<add name="db"\nconnectionString="Server=db;Password=MADEUP;" />',
    "wifi.txt": "Office wifi\npassword: MADEUP!29\n",
    "wlan.md": "# Gäste\n\n- Netz: Büro 2\n- **WLAN Passwort:** MADEUP!29\n",
    "router.docx": docx_bytes(["Router upstairs", "Admin password = MADEUP29"]),
}

ORDINARY = {
    "lexer.py": f"{PROSE}token = 'keyword'\npassword = input()\n",
    "lang.php": f"<?php\n/*\n{PROSE}*/\nreturn ['password' => 'Enter your password'];\n",
    "wp-config-sample.php": f"<?php\n{PROSE}define( 'DB_PASSWORD', 'password_here' );\n",
    "tokens.txt": "A token looks like ghp_" + "x" * 36 + " and is shown only once to its owner.",
    "link.txt": "https://example.org/0123456789abcdef0123456789",
    "word.txt": "Donaudampfschifffahrtsgesellschaft",
    "sku.txt": "The task-proj-0123456789abcdefghij0123456789 ticket is closed.",
    "reminder.txt": "Office wifi\nPassword: ask reception\n",
    "passwords.txt": "Choose a long password, and change it within 90 days of any breach.",
    "credentials": "Her credentials include a doctorate and 12 years at the bar in London.",
    "password-policy.txt": "Rules\nFollow ISO27001\nNo reuse",
    "logins.csv": "user,title\nann,Sign-in 2024-03-01T10:00",
    "secrets.md": "# Secrets\n\nSet `DB_PASSWORD=hunter2` only on your own machine.",
    "ssh.txt": "A key is\n-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
    "id_rsa.pub": f"ssh-rsa {BASE64} ann",
    "chain.pem": KEY.replace("RSA PRIVATE KEY", "CERTIFICATE"),
    "ticket.txt": "User: ann\nPassword: expired\nStatus: open",
    "howto.txt": "Open the file and add this line.\npassword=hunter2\nThen restart the server.",
    "template.yml": "user: ann\npassword: ${DB_PASSWORD}\nmax_token: 512",
    "tickets.csv": 'id,tags,text\n1,"vpn,login,password,urgent",I forgot it\n2,a,Printer jams\n',
    "exam.csv": "username,pass,description\nann,yes,A fine essay\n",
    "bugs.json": json.dumps([{"title": "Crash", "description": json.dumps(LOGIN)}]),
}


def encoded(content):
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_is_skipped_in_a_folder_an_upload_an_archive_and_a_mail(read, name):
    content = encoded(SECRETS[name])
    assert [skip.kind for skip in read(name, content)] == [SkipKind.SECRET]
    assert [skip.kind for skip in read_bytes(name, content)] == [SkipKind.SECRET]
    mail = message("Here it is")
    mail.add_attachment(content, "application", "octet-stream", filename=name)
    for outcomes in (
        read("a.zip", zip_bytes({name: content, "notes.txt": "Here it is"})),
        read("a.eml", bytes(mail)),
    ):
        (skip,) = (each for each in outcomes if isinstance(each, Skipped))
        assert (len(outcomes), skip.kind) == (2, SkipKind.SECRET)
        assert name in skip.reason
        assert "MADEUP" not in repr(outcomes)


@pytest.mark.parametrize("name", ORDINARY)
def test_a_document_that_only_talks_about_secrets_is_read_whole(read, name):
    assert all(KEY_MARK not in document.text for document in read(name, ORDINARY[name]))


def test_a_file_of_credentials_that_a_mail_shows_inline_is_left_out(read):
    mail = message("Here it is")
    mail.add_attachment("DB_PASSWORD=MADEUP", filename="db.txt", disposition="inline")
    document, skip = read("a.eml", bytes(mail))
    assert (document.text, skip.kind) == ("Here it is", SkipKind.SECRET)


@pytest.mark.parametrize(
    "key",
    [KEY, KEY.replace("\n", "\n> "), KEY.replace("\n", "\\n"), KEY.partition("==")[0]],
    ids=["plain", "quoted", "escaped", "cut short"],
)
def test_a_pasted_key_is_cut_out_and_the_rest_is_read(read, key):
    text = f"It fails with\n{key}\nPlease help"
    record = {"text": text, "comments": [key], "password": "MADEUP", "user": "ann"}
    for name, content in ("a.txt", text), ("a.jsonl", json.dumps(record)):
        document, skip = read(name, content)
        assert document.text.startswith(f"It fails with\n{KEY_MARK}")
        assert document.text.endswith("Please help")
        assert skip.kind is SkipKind.SECRET
        assert "MADEUP" not in repr(document)


def test_words_keep_their_pages_when_a_key_is_cut_out(read):
    document, _ = read("a.pdf", pdf_bytes([["Before.", *KEY.splitlines()], ["After."]]))
    assert "MADEUP" not in document.text
    assert [document.page_at(document.text.index(word)) for word in ("Before", "After")] == [1, 2]


def test_a_link_to_a_secret_is_known_by_its_targets_name(tmp_path, write):
    write("docs/notes.txt")
    (tmp_path / "docs/readme.txt").symlink_to(write("docs/.env", "COLOUR=MADEUP"))
    with Index("index") as index:
        index.update("docs")
        assert len(index) == 1


def test_no_secret_stays_in_the_cache_of_texts(write):
    write("docs/passwords.docx", SECRETS["Passwords 2024.docx"])
    write("docs/runbook.pdf", pdf_bytes([[*["Restart the server."] * 30, *KEY.splitlines()]]))
    with Index("index") as index:
        index.update("docs")
    (path,) = Path("index").rglob("texts.sqlite")
    with closing(sqlite3.connect(path)) as cache:
        assert sum(line.startswith("INSERT") for line in cache.iterdump()) == 1


def test_a_pasted_token_is_cut_out_and_the_rest_is_read(read):
    text = f"The build fails when I run it with {TOKEN}. Please help"
    record = {"text": text, "comments": [f"Bearer {TOKEN}"]}
    for name, content in ("a.txt", text), ("a.jsonl", json.dumps(record)):
        document, skip = read(name, content)
        assert document.text == text.replace(TOKEN, KEY_MARK)
        assert skip.kind is SkipKind.SECRET
        assert "MADEUP" not in repr(document)

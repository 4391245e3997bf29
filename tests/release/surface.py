"""Describes the public surface of whichever `searcher` is imported, and finds breaks in it.

A surface maps each name, command or route to what it `offers` and what it `requires`. A later
version may offer more and require less.
"""

import inspect
import io
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager, redirect_stdout
from dataclasses import fields, is_dataclass
from pathlib import Path

import httpx
import typer
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin

import searcher
from searcher.cli import application, main

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(searcher.__file__).parents[1])}
BASES = (Exception, BaseEstimator, ClassifierMixin, ClusterMixin)
SPECIAL_METHODS = ("__init__", "__len__", "__iter__", "__enter__", "__exit__")
DATA_KEYED = ("evidence", "labels", "metadata")  # objects whose keys are data, not names
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}
JSON_TYPES |= {list: "array", dict: "object"}

# Run in this order, in a copy of the stored `inputs` folder.
COMMAND_LINES = """
index documents records.csv --text-field body --id-field key
search query.txt --explain --fold-copies --top 50
search --queries dataset/queries.jsonl --no-rerank
related angina-copy --explain
compare query.txt documents/health/angina.txt --explain
compare --pairs pairs.tsv
concepts query.txt
classify query.txt
classify --unlabelled
classify --misfiled
cluster
duplicates
judge angina-copy misfiled 0.5
judge --pairs pairs.tsv
judge --list
judge --undo
train pairs.tsv --adapt --use
train pairs.tsv --out model.json
measures
info
export
export --ratings
check
rebuild
remove misfiled
evaluate similarity dataset --measure cosine --measure learned --folds 2 --repeats 1
evaluate similarity dataset --raters
evaluate similarity concept-pairs --concepts
evaluate retrieval dataset
evaluate classification dataset --repeats 1
evaluate clustering dataset --method kmeans
kb build dump.xml --out kb
kb info
""".strip().splitlines()
LINES_SINCE_FORMAT_2 = """
search query.txt --margin
search --like angina-copy
search --where label:health
search --text '"heart muscle"'
duplicates --reworded
duplicates --passages
classify --unlabelled --apply
label --confirm
label angina-copy --as mine
label --rename mine --as ours
label --list
export --labels
label --undo
cluster --apply
backup saved.sqlite
restore saved.sqlite
""".strip().splitlines()


def breaks(promised, present):
    """What would stop a program that was written against `promised`."""
    found = [f"{name} is gone" for name in promised if name not in present]
    for name in sorted(promised.keys() & present.keys()):
        old, new = promised[name], present[name]
        found += [f"{name} lost: {x}" for x in old["offers"] if x not in new["offers"]]
        found += [f"{name} now requires: {x}" for x in new["requires"] if x not in old["requires"]]
    return found


def entry(offers, requires=()):
    return {"offers": sorted(set(offers)), "requires": sorted(set(requires))}


def python_names():
    surface = {}
    names = {name: getattr(searcher, name) for name in searcher.__all__}
    if hasattr(searcher.Index, "labels"):
        with searcher.Index() as index:
            names["Index().labels"] = type(index.labels)
    for name, public in names.items():
        if not inspect.isclass(public):
            surface[name] = signature_of(public) if inspect.isroutine(public) else entry([])
            continue
        offers = [f"is a {base.__name__}" for base in BASES if issubclass(public, base)]
        if is_dataclass(public):
            offers += [f"field {field.name}" for field in fields(public)]
        surface[name] = entry(offers)
        for member, value in inspect.getmembers(public):
            is_ours = inspect.isroutine(value) and is_in_project(value)
            if isinstance(value, property) and not member.startswith("_"):
                surface[f"{name}.{member}"] = entry(["property"])
            elif is_ours and (member in SPECIAL_METHODS or not member.startswith("_")):
                surface[f"{name}.{member}"] = signature_of(value)
    return surface


def is_in_project(function):
    return str(getattr(function, "__module__", "")).startswith(("searcher", "index", "rerank"))


def signature_of(function):
    offers, requires = [], []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            offers.append(f"{each.kind.description} arguments")
            continue
        if each.kind != each.KEYWORD_ONLY:
            offers.append(f"{each.name} at position {position}")
        if each.kind != each.POSITIONAL_ONLY:
            offers.append(f"{each.name} by keyword")
        if each.default is each.empty:
            requires.append(each.name)
        elif not callable(each.default):
            offers.append(f"{each.name} defaults to {each.default!r}")
    return entry(offers, requires)


def command_flags(command=None, name="searcher"):
    command = command or typer.main.get_command(application())
    offers, requires = [], []
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        is_argument = each in arguments
        flags = [f"argument {arguments.index(each)}"] if is_argument else each.opts
        for flag in [*flags, *each.secondary_opts]:
            offers.append(f"{flag} {'alone' if getattr(each, 'is_flag', 0) else 'with a value'}")
            offers += [f"{flag} repeated"] * (each.multiple or each.nargs == -1)
            offers += [f"{flag} defaults to {each.default!r}"] * (each.default is not None)
            offers += [f"{flag} from {each.envvar}"] * bool(each.envvar)
        requires += flags[:1] * each.required
    surface = {name: entry(offers, requires)}
    for word, subcommand in getattr(command, "commands", {}).items():
        surface |= command_flags(subcommand, f"{name} {word}")
    return surface


def json_keys(lines):
    surface = {}
    for line in lines:
        with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
            try:
                main([*shlex.split(line), "--json"])
            except SystemExit as ending:
                assert not ending.code, f"`searcher {line}` failed"
        rows = map(json.loads, out.buffer.getvalue().splitlines())
        surface[line] = entry(key for row in rows for key in keys_of(row))
    return surface


def keys_of(value, path=""):
    """Each key's path, and the type of its value unless that is null."""
    if path:
        yield path
    if path and value is not None:
        yield f"{path}: {JSON_TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(DATA_KEYED):
        for key, item in value.items():
            yield from keys_of(item, f"{path}.{key}")


def http_routes(index):
    with served(index) as api:
        openapi = httpx.get(f"{api}/openapi.json", trust_env=False, timeout=60).json()
    surface = {}
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            offers, requires = [], []
            for each in operation.get("parameters", []):
                name = f"{each['in']} {each['name']}"
                offers += schema_facts(openapi, each["schema"], name)
                requires += [name] * each["required"]
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                for fact in schema_facts(openapi, body.get("schema", {}), f"body {media} "):
                    (requires if fact.endswith(" is required") else offers).append(fact)
            for status, response in operation["responses"].items():
                for body in response.get("content", {}).values():
                    offers += schema_facts(openapi, body.get("schema", {}), f"response {status} ")
            surface[f"{method.upper()} {path}"] = entry(offers, requires)
    return surface


def schema_facts(openapi, schema, path):
    """Without the names of the schemas, which no request or answer holds."""
    if "$ref" in schema:
        schema = openapi["components"]["schemas"][schema["$ref"].rpartition("/")[2]] | schema
    yield path
    if "type" in schema:
        yield f"{path}: {schema['type']}"
    yield from (f"{path} may be {value!r}" for value in schema.get("enum", []))
    yield from (f"{path}.{key} is required" for key in schema.get("required", []))
    if "default" in schema:
        yield f"{path} defaults to {schema['default']!r}"
    for choice in schema.get("anyOf", []):
        yield from schema_facts(openapi, choice, path)
    if "items" in schema:
        yield from schema_facts(openapi, schema["items"], f"{path}[]")
    for key, part in schema.get("properties", {}).items():
        yield from schema_facts(openapi, part, f"{path}.{key}")


@contextmanager
def served(index):
    """Serves an index on loopback, and gives the URL of its API."""
    command = [sys.executable, "-m", "searcher", "serve", "--port", "0", "--index", index]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=ENVIRONMENT, text=True, **pipes) as server:
        try:
            announced = server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+/", announced)
            assert address, announced
            yield f"{address[0]}api/v1"
        finally:
            server.terminate()

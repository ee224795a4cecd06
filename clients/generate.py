"""Writes both clients' types and operations from a daemon's OpenAPI document. `make clients` runs it.

    generate.py BINARY [--check]

With --check it writes nothing, and fails if a file is stale.
"""

import argparse
import json
import keyword
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CLIENTS = Path(__file__).resolve().parent
PYTHON_TOOLS = Path(sys.executable).parent
NODE_TOOLS = CLIENTS / "typescript/node_modules/.bin"
NOTICE = "Written by `make clients` from the OpenAPI document. Do not edit."
# A client sets this for every call.
TENANT = "tenant_id"

Json = dict[str, Any]


@dataclass
class Operation:
    method: str
    path: str
    spec: Json

    def parameters(self, place: str) -> list[Json]:
        return [p for p in self.spec.get("parameters", []) if p["in"] == place and p["name"] != TENANT]

    @property
    def repeatable(self) -> bool:
        return bool(self.spec["x-memrt-repeatable"])

    @property
    def takes_tenant(self) -> bool:
        return any(p["name"] == TENANT for p in self.spec.get("parameters", []))


def fetch_document(binary: str, scratch: Path) -> Json:
    command = [binary, "serve", "--data", str(scratch / "data"), "--listen", "127.0.0.1:0", "--json"]
    environment = {"HOME": str(scratch), "MEMRT_EMBEDDER": "none"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as daemon:
        try:
            assert daemon.stdout
            url = re.search(r"http://[\d.:]+", next(line for line in daemon.stdout if "http://" in line))
            assert url
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url[0] + "/openapi.json") as answer:
                document: Json = json.load(answer)
                return document
        finally:
            daemon.terminate()


def operations(document: Json) -> list[Operation]:
    found = [Operation(method.upper(), path, spec) for path, item in document["paths"].items() for method, spec in item.items()]
    return sorted(found, key=lambda operation: operation.spec["operationId"])


def run(*command: str | os.PathLike[str], stdin: str | None = None) -> str:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True, cwd=CLIENTS).stdout


def format_python(source: str) -> str:
    return run(PYTHON_TOOLS / "ruff", "format", "--no-cache", "-", stdin=source)


def python_types(document_file: Path) -> str:
    options = (
        "--input-file-type openapi --output-model-type typing.TypedDict --target-python-version 3.11 --no-treat-dot-as-module "
        "--no-use-closed-typed-dict --use-field-description --disable-warnings --formatters builtin"
    )
    header = f'# {NOTICE}\n"""The requests and answers of the whole API."""'
    generator = PYTHON_TOOLS / "datamodel-codegen"
    return format_python(run(generator, "--input", document_file, "--custom-file-header", header, *options.split()))


def python_type(schema: Json) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        # The generator joins a dotted name, and the schema None is an empty object.
        return (
            "Mapping[str, Any]" if name == "None" else "types." + "".join(part[0].upper() + part[1:] for part in name.split("."))
        )
    if "items" in schema:
        return f"Sequence[{python_type(schema['items'])}]"
    if schema.get("format") == "binary":
        return "bytes"
    kinds = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "Mapping[str, Any]"}
    return kinds[schema["type"]] if isinstance(schema.get("type"), str) else "Any"


def python_name(name: str) -> str:
    name = name.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


def content_type(part: Json) -> str:
    (media,) = part["content"].values()
    return python_type(media["schema"])


def python_argument(name: str, kind: str, spec: Json) -> str:
    return f"{name}: {kind}" + ("" if spec.get("required") else " | None = None")


def python_method(operation: Operation, asynchronous: bool) -> str:
    spec, path, query = operation.spec, operation.parameters("path"), operation.parameters("query")
    arguments = ["self", *(f"{python_name(p['name'])}: str" for p in path)]
    body = spec.get("requestBody")
    if body:
        arguments.append(python_argument("body", content_type(body), body))
    if query:
        arguments += ["*", *(python_argument(python_name(p["name"]), python_type(p["schema"]), p) for p in query)]
    path_values, query_values = (", ".join(f"{p['name']!r}: {python_name(p['name'])}" for p in group) for group in (path, query))
    answer = content_type(spec["responses"]["200"])
    return f'''
    {"async " * asynchronous}def {python_name(spec["operationId"])}({", ".join(arguments)}) -> {answer}:
        """{spec["summary"]}."""
        request = Request(ROUTES[{spec["operationId"]!r}], {{{path_values}}}, {{{query_values}}}{", body" if body else ""})
        return cast({answer!r}, {"await " * asynchronous}self._send(request))
'''


def python_api(all_operations: list[Operation]) -> Iterator[str]:
    yield f'''# {NOTICE}
"""A method for each operation of the HTTP API."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, cast

from . import types
from ._transport import Request, Route

ROUTES = {{
'''
    for o in all_operations:
        route = f"Route({o.method!r}, {o.path!r}, repeatable={o.repeatable}, takes_tenant={o.takes_tenant})"
        yield f"{o.spec['operationId']!r}: {route},\n"
    yield "}\n"
    for name, answer in ("Api", "object"), ("AsyncApi", "Awaitable[object]"):
        yield f'''
class {name}:
    """The whole HTTP API."""

    def __init__(self, send: Callable[[Request], {answer}]) -> None:
        self._send = send
'''
        yield from (python_method(operation, asynchronous=name == "AsyncApi") for operation in all_operations)


def typescript_types(document_file: Path) -> str:
    types = run(NODE_TOOLS / "openapi-typescript", document_file, "--default-non-nullable=false", "--empty-objects-unknown")
    return f"// {NOTICE}\n\n" + types[types.index("export ") :]


def typescript_routes(all_operations: list[Operation]) -> Iterator[str]:
    yield f"// {NOTICE}\n\nexport const routes = {{\n"
    for o in all_operations:
        route = {"method": o.method, "path": o.path, "repeatable": o.repeatable, "takesTenant": o.takes_tenant}
        yield f"  {json.dumps(o.spec['operationId'])}: {json.dumps(route)},\n"
    yield "} as const;\n"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("binary")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        document, document_file = fetch_document(arguments.binary, Path(scratch)), Path(scratch, "openapi.json")
        document_file.write_text(json.dumps(document))
        files = {
            "python/memrt/types.py": python_types(document_file),
            "python/memrt/api.py": format_python("".join(python_api(operations(document)))),
            "typescript/src/generated/openapi.ts": typescript_types(document_file),
            "typescript/src/generated/routes.ts": "".join(typescript_routes(operations(document))),
        }
    if not arguments.check:
        for name, text in files.items():
            (CLIENTS / name).write_text(text, encoding="utf-8")
    stale = [name for name, text in files.items() if (CLIENTS / name).read_text(encoding="utf-8") != text]
    if stale:
        sys.exit(f"The API has changed, so run `make clients`. Stale in clients/: {', '.join(stale)}")


if __name__ == "__main__":
    main()

"""Reads the kinds, fields and types of the Kubernetes API from its OpenAPI schemas."""

from __future__ import annotations

import json
import re
import zipfile
from pathlib import Path
from typing import Any

from table import Table

Schema = dict[str, Any]

# Types that read themselves, and so differ from their schema or have none.
SPECIAL = {
    "Quantity": "quantity",
    "IntOrString": "int-or-string",
    "Time": "time",
    "MicroTime": "time",
    "JSONSchemaPropsOrArray": "any",
    "JSONSchemaPropsOrBool": "any",
    "JSONSchemaPropsOrStringArray": "any",
}
SCALARS = {"string": "string", "boolean": "bool", "number": "float"}


def short(name: str) -> str:
    """`io.k8s.api.core.v1.Pod` is `core.v1.Pod`."""
    return ".".join(name.split(".")[-3:])


class Release:
    def __init__(self, table: Table, version: int, definitions: dict[str, Schema]) -> None:
        self.table = table
        self.version = version
        self.definitions = definitions
        self.added: set[str] = set()

    def add_kinds(self) -> None:
        for name, schema in self.definitions.items():
            kinds = schema.get("x-kubernetes-group-version-kind", [])
            metadata = schema.get("properties", {}).get("metadata", {})
            if len(kinds) == 1 and metadata.get("$ref", "").endswith(".ObjectMeta"):
                api_version = f"{kinds[0]['group']}/{kinds[0]['version']}".lstrip("/")
                self.table.add("kinds", f"{api_version}/{kinds[0]['kind']}", self.named(name), self.version)

    def named(self, name: str) -> str:
        schema = self.definitions[name]
        if special := SPECIAL.get(name.rpartition(".")[2]):
            return special
        if not schema.get("properties"):
            return "any"
        if name not in self.added:
            self.added.add(name)
            for field, inner in schema["properties"].items():
                # The server drops the status of what it is given.
                kind = "any" if field == "status" and "$ref" in inner else self.type_of(inner)
                self.table.add(short(name), field, kind, self.version)
        return short(name)

    def type_of(self, schema: Schema) -> str:
        if "$ref" in schema:
            return self.named(schema["$ref"].rpartition("/")[2])
        kinds = schema.get("type", [])
        kind = kinds if isinstance(kinds, str) else next((each for each in kinds if each != "null"), "")
        if kind == "array":
            return "[]" + self.type_of(schema["items"])
        if kind == "object" and isinstance(schema.get("additionalProperties"), dict):
            return "{}" + self.type_of(schema["additionalProperties"])
        if kind == "integer":
            return str(schema.get("format", "int64"))
        if schema.get("format") == "byte":
            return "base64"
        return SCALARS.get(kind, "any")


def table(wheel: Path) -> Table:
    result = Table()
    with zipfile.ZipFile(wheel) as archive:
        for path in sorted(archive.namelist()):
            if found := re.search(r"/v1\.(\d+)\.0-local/_definitions\.json$", path):
                result.versions.append(int(found[1]))
                document = json.loads(archive.read(path))
                Release(result, int(found[1]), document.get("$defs") or document["definitions"]).add_kinds()
    return result

"""Collects the templates in the roles of installed collections."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import yaml  # type: ignore[import-untyped, unused-ignore]

CONDITIONS = {"when", "that", "changed_when", "failed_when", "until"}
EXPRESSION = re.compile(r"\{\{.*?\}\}|\{%[-+]? *(?:el)?if (.*?)[-+]?%\}", re.DOTALL)


def templates_in(node: object, key: object = None) -> Iterator[str]:
    """The templated strings and the conditions in a YAML document."""
    if isinstance(node, dict):
        for name, value in node.items():
            yield from templates_in(value, name)
    elif isinstance(node, list):
        for item in node:
            yield from templates_in(item, key)
    elif isinstance(node, str) and ("{{" in node or "{%" in node):
        yield node
    elif isinstance(node, str) and key in CONDITIONS:
        yield f"{{{{ {node} }}}}"


def templates_of(role: Path) -> Iterator[str]:
    """Those of a role's YAML files, and the expressions and conditions of its .j2 files."""
    for folder in ("defaults", "vars", "tasks", "handlers"):
        for file in sorted((role / folder).rglob("*.y*ml")):
            yield from templates_in(yaml.load(file.read_text(encoding="utf-8"), yaml.CBaseLoader))
    for file in sorted((role / "templates").rglob("*.j2")):
        for found in EXPRESSION.finditer(file.read_text(encoding="utf-8")):
            yield f"{{{{ {found[1]} }}}}" if found[1] else found[0]


def collect(collections: Path) -> Iterator[tuple[str, list[str]]]:
    """The text of each role's defaults, with the templates that no earlier role had."""
    seen: set[str] = set()
    for defaults in sorted(collections.glob("*/*/roles/*/defaults/main.y*ml")):
        fresh = [text for text in dict.fromkeys(templates_of(defaults.parent.parent)) if text not in seen]
        seen.update(fresh)
        yield defaults.read_text(encoding="utf-8"), fresh

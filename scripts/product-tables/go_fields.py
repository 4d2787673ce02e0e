"""Lists the fields that a Go program decodes from a file, by reading its structs at one revision of a git clone."""

from __future__ import annotations

import functools
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

STRUCT = re.compile(r"^type (\w+) struct \{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
ALIAS = re.compile(r"^type (\w+) (?!struct|interface)([\w.\[\]*]+)$", re.MULTILINE)
FIELD = re.compile(r"^\t(?:(\w+) +)?([\w.\[\]*{}]+) *(?:`(.*)`)? *(?://.*)?$", re.MULTILINE)


@dataclass(frozen=True)
class Package:
    clone: str
    revision: str
    folder: str
    tag: str
    """The struct tag that names a field in the file: `toml` or `json`."""

    def fields(self, go_type: str, path: str) -> Iterator[tuple[str, str]]:
        """Each path with its type. `*` is any key of a map, and `[]` any item of a list."""
        source = source_of(self)
        go_type = go_type.lstrip("*")
        structs = dict(STRUCT.findall(source))
        aliases = dict(ALIAS.findall(source))
        if go_type.startswith("[]"):
            yield path, "list"
            yield from self.fields(go_type.removeprefix("[]"), f"{path}/[]")
        elif go_type.startswith("map[string]"):
            yield path, "table"
            yield from self.fields(go_type.removeprefix("map[string]"), f"{path}/*")
        elif go_type in structs:
            yield path, "table"
            yield from self.members(structs[go_type], path)
        elif go_type in aliases and scalar(go_type) == "any":
            yield from self.fields(aliases[go_type], path)
        else:
            yield path, scalar(go_type)

    def members(self, body: str, path: str) -> Iterator[tuple[str, str]]:
        for name, go_type, tags in FIELD.findall(body):
            tagged = re.search(rf'{self.tag}:"([^",]*)', tags)
            key = tagged[1] if tagged else ""
            if key == "-" or name[:1].islower():
                continue
            if key or name:
                yield from self.fields(go_type, f"{path}/{key or name}")
            else:
                yield from self.fields(go_type, path)


def scalar(go_type: str) -> str:
    if go_type in ("string", "bool"):
        return go_type
    if re.fullmatch(r"u?int\d*", go_type):
        return "integer"
    if go_type.startswith("float"):
        return "float"
    return "duration" if go_type in ("duration", "tomlext.Duration") else "any"


@functools.cache
def source_of(package: Package) -> str:
    """Empty if the revision has no such folder."""
    git = ["git", "-C", package.clone]
    names = subprocess.check_output([*git, "ls-tree", "--name-only", package.revision, f"{package.folder}/"], text=True)
    files = [name for name in names.splitlines() if name.endswith(".go") and not name.endswith("_test.go")]
    return "".join(subprocess.check_output([*git, "show", f"{package.revision}:{name}"], text=True) for name in files)


def outline(types: dict[str, str]) -> str:
    """One field a line, indented by a space for each level."""
    paths = sorted(path.split("/")[1:] for path in types if path)
    return "".join(f"{' ' * (len(path) - 1)}{path[-1]} {types['/' + '/'.join(path)]}\n" for path in paths)

"""Runs inside one release of ansible-core, and prints as JSON what that release takes.

interface.py CASES TABLE...
"""

from __future__ import annotations

import importlib
import json
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

COLLECTIONS = ["ansible.netcommon", "ansible.utils", "community.general"]
TABLE_OF_KIND = {"filter": ("FilterModule", "filters"), "test": ("TestModule", "tests")}
CLASS_OF_PLACE = {
    "play": "play.Play",
    "import_playbook": "playbook_include.PlaybookInclude",
    "meta": "role.metadata.RoleMetadata",
    "block": "block.Block",
    "task": "task.Task",
    "loop_control": "loop_control.LoopControl",
}
KIND_OF_TYPE = {"bool": "flag", "boolean": "flag", "int": "integer", "integer": "integer", "float": "float"}


def ansible(path: str) -> Any:
    """A member of one of Ansible's modules, which only the Python of a release can import."""
    module, _, member = path.rpartition(".")
    return getattr(importlib.import_module(f"ansible.{module}"), member)


def templar(**arguments: Any) -> Any:
    public = ansible("template.Templar")(**arguments)
    return getattr(public, "_engine", public)


def defined_names(kind: str, package: str) -> set[str]:
    """The plugins of one kind that a Python package defines."""
    try:
        folder = Path(next(iter(importlib.import_module(f"{package}.plugins.{kind}").__path__)))
    except (ImportError, StopIteration):
        return set()
    stems = {file.stem for file in folder.glob("[a-z]*.py")}
    if kind not in TABLE_OF_KIND:
        return stems
    owner, method = TABLE_OF_KIND[kind]
    names: set[str] = set()
    for stem in stems:
        module = importlib.import_module(f"{package}.plugins.{kind}.{stem}")
        if hasattr(module, owner):
            names.update(getattr(getattr(module, owner)(), method)())
    return names


def routed_names(kind: str, collection: str) -> set[str]:
    metadata = importlib.import_module(f"ansible_collections.{collection}")._collection_meta
    return set(metadata.get("plugin_routing", {}).get(kind, {}))


def plugins() -> dict[str, list[str]]:
    """`own` are the names of ansible-core, and `other` those that lead to a collection."""
    environment = templar(loader=None).environment

    def is_known(kind: str, name: str) -> bool:
        try:
            if kind == "lookup":
                return bool(ansible("plugins.loader.lookup_loader").find_plugin(name))
            return bool(getattr(environment, f"{kind}s")[name])
        except Exception:  # noqa: BLE001 - each version raises its own
            return False

    found: dict[str, list[str]] = {"own": [], "other": []}
    for kind in ("filter", "test", "lookup"):
        own = defined_names(kind, "ansible")
        others = routed_names(kind, "ansible.builtin") - own
        for collection in COLLECTIONS:
            names = defined_names(kind, f"ansible_collections.{collection}") | routed_names(kind, collection)
            others |= {f"{collection}.{name}" for name in names}
        jinja = getattr(importlib.import_module("jinja2.defaults"), f"DEFAULT_{kind.upper()}S", {})
        found["own"] += [f"{kind} {name}" for name in own if name not in jinja]
        found["other"] += [f"{kind} {name}" for name in others if is_known(kind, name)]
    return found


def keywords() -> dict[str, list[str]]:
    """The keys that each part of a playbook takes, and the short names of the plugins that a keyword chooses."""
    found = {}
    for place, path in CLASS_OF_PLACE.items():
        owner = ansible(f"playbook.{path}")
        found[place] = set(getattr(owner, "fattributes", None) or owner._valid_attrs)
    found["include"] = ansible("playbook.task_include.TaskInclude").VALID_INCLUDE_KEYWORDS
    found["task_options"] = ansible("playbook.task_include.TaskInclude").VALID_ARGS
    found["role_options"] = ansible("playbook.role_include.IncludeRole").VALID_ARGS
    for kind in ("become", "connection", "strategy"):
        found[kind] = defined_names(kind, "ansible") | routed_names(kind, "ansible.builtin")
    return {place: sorted(word for word in words if not word.startswith(("formerly_", "redirected_"))) for place, words in found.items()}


def settings() -> dict[str, dict[str, Any]]:
    """A source is a variable without `ANSIBLE_`, or `section.key`, with no section for `[defaults]`."""
    found = {}
    for name, definition in ansible("constants.config").get_configuration_definitions().items():
        if name.startswith("_"):
            continue
        variables = [source["name"] for source in definition.get("env") or []]
        keys = [(source["section"], source["key"]) for source in definition.get("ini") or []]
        sources = [it.removeprefix("ANSIBLE_") for it in reversed(variables) if it.startswith("ANSIBLE_")]
        sources += [f"{'' if section == 'defaults' else section}.{key}" for section, key in reversed(keys)]
        kind = KIND_OF_TYPE.get(definition.get("type"), "other")
        choices = list(definition.get("choices") or [])
        if choices and definition.get("type") != "list" and not name.startswith(("COLOR_", "GALAXY_")):
            kind = "|".join(choices)
        found[name] = {"kind": kind, "sources": sources}
    return found


def is_refused(folder: Path) -> bool:
    """Loads a project and converts the value of each keyword, as a run does before it calls a module."""
    loader = ansible("parsing.dataloader.DataLoader")()
    inventory = ansible("inventory.manager.InventoryManager")(loader, sources="web1,")
    manager = ansible("vars.manager.VariableManager")(loader, inventory)
    try:
        playbook = ansible("playbook.Playbook").load(str(folder / "site.yml"), variable_manager=manager, loader=loader)
        for play in playbook.get_plays():
            play.post_validate(templar(loader=loader, variables=manager.get_vars(play=play)))
            for task in [task for block in play.compile() for task in block.block]:
                if getattr(task, "action", None) == "ping":
                    task.post_validate(templar(loader=loader, variables=manager.get_vars(play=play, task=task)))
    except Exception:  # noqa: BLE001 - a crash ends a run too
        return True
    return False


def refusals() -> list[str]:
    """The indexes of the lines whose case is refused."""
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    files = dict(line.split(" ", 2)[1:] for line in lines if line.startswith("== "))
    refused = []
    path = ""
    for number, line in enumerate(lines):
        if line.startswith("== "):
            path = line.split()[1]
        elif " | " in line[:16]:
            with tempfile.TemporaryDirectory() as folder:
                for name, text in (files | {path: line.split(" | ", 1)[1]}).items():
                    Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(folder, name).write_text(text, encoding="utf-8")
                if is_refused(Path(folder)):
                    refused.append(str(number))
    return refused


def main() -> None:
    warnings.simplefilter("ignore")
    loaders = importlib.import_module("ansible.plugins.loader")
    if hasattr(loaders, "init_plugin_loader"):
        loaders.init_plugin_loader()
    tables = {"plugins": plugins, "keywords": keywords, "settings": settings, "refusals": refusals}
    print(json.dumps({name: tables[name]() for name in sys.argv[2:]}))


if __name__ == "__main__":
    main()

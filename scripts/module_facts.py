"""Prints the interface of each module of the installed `ansible` package, as JSON. `module-table` runs it.

A module's real specification exists only while it runs, so each is run in a process of its own, up to the point at which
it hands the specification over. It never gets further, and it can start no program and open no socket on the way.
"""

from __future__ import annotations

import ast
import gc
import json
import os
import re
import runpy
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import MagicMock

Json = dict[str, Any]

BUILTIN = "ansible.builtin"
RULES = ("mutually_exclusive", "required_together", "required_one_of", "required_if", "required_by")
FORBIDDEN = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "socket.connect", "socket.getaddrinfo")
SECONDS_FOR_EACH = 60

yaml = import_module("yaml")
basic = import_module("ansible.module_utils.basic")
loader = import_module("ansible.plugins.loader")
ANSIBLE = Path(import_module("ansible").__path__[0])


class Captured(BaseException):
    """Carries a specification out of its module, past every `except Exception`."""


def load_yaml(text: str) -> Any:
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def refuse_outside_world(event: str, _: Any) -> None:
    if event in FORBIDDEN:
        raise PermissionError(event)


def as_json(value: Any) -> Any:
    if hasattr(value, "__iter__") and not isinstance(value, type):
        return sorted(value, key=str)
    return f"{getattr(value, '__name__', 'function')}()"


def captured_from(run: Callable[[], object]) -> Json | None:
    """Runs in a child process, since modules change the specifications that they share."""
    reading, writing = os.pipe()
    gc.freeze()  # or the child would copy every page that the collector walks
    if os.fork() == 0:
        try:
            signal.alarm(SECONDS_FOR_EACH)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            sys.addaudithook(refuse_outside_world)
            run()
        except Captured as captured:
            with os.fdopen(writing, "w") as pipe:
                json.dump(captured.args[0], pipe, default=as_json)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        text = pipe.read()
    os.wait()
    spec: Json | None = json.loads(text or "null")
    return spec


def python_name(file: Path) -> str:
    return ".".join(file.relative_to(ANSIBLE.parent).with_suffix("").parts)


def import_ahead(tree: ast.Module, package: str) -> None:
    """Imports the shared code that a module uses, once for all children."""
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and "module_utils" in (node.module or ""):
            with suppress(Exception):
                import_module("." * node.level + (node.module or ""), package)


def spec_of_module(file: Path, tree: ast.Module) -> Json | None:
    def capture(_: Any, argument_spec: Json, *__: Any, **options: Any) -> NoReturn:
        common = basic.FILE_COMMON_ARGUMENTS if options.get("add_file_common_args") else {}
        rules = {rule: options.get(rule) for rule in RULES}
        raise Captured({"options": common | argument_spec, "check_mode": options.get("supports_check_mode"), **rules})

    def run() -> None:
        vars(basic).update(_ANSIBLE_ARGS=b'{"ANSIBLE_MODULE_ARGS": {}}', _ANSIBLE_PROFILE="legacy")
        basic.AnsibleModule.__init__ = capture
        runpy.run_module(python_name(file), run_name="__main__", alter_sys=True)

    import_ahead(tree, python_name(file).rpartition(".")[0])
    return captured_from(run)


def spec_of_action(file: Path) -> Json | None:
    """Some action plugins check the arguments themselves: against a specification, or only by their names."""

    def capture(_: Any, argument_spec: Json, *rules: Any, **named_rules: Any) -> NoReturn:
        raise Captured({"options": argument_spec, "check_mode": True, **dict(zip(RULES, rules)), **named_rules})

    def run() -> None:
        plugin = import_module(python_name(file)).ActionModule
        if plugin._VALID_ARGS and "validate_argument_spec(" not in source:
            raise Captured({"options": {name: {"type": "raw"} for name in plugin._VALID_ARGS}, "check_mode": True})
        import_module("ansible.module_utils.common.arg_spec").ArgumentSpecValidator.__init__ = capture
        task = MagicMock(args={}, async_val=0, check_mode=False)
        plugin(task, *(MagicMock() for _ in range(5))).run(task_vars={})

    source = file.read_text()
    if not re.search(r"_VALID_ARGS|validate_argument_spec\(|ArgumentSpec\b", source):
        return None
    return captured_from(run)


def documented_result(tree: ast.Module) -> Json:
    for node in tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "RETURN":
            with suppress(ValueError, yaml.YAMLError):
                fields = load_yaml(ast.literal_eval(node.value))
                return fields if isinstance(fields, dict) else {}
    return {}


def file_of(plugins: Any, name: str) -> tuple[Path, str] | None:
    """The file that a name leads to, and its full name."""
    with suppress(Exception):
        found = plugins.find_plugin_with_context(name)
        if found.resolved:
            return Path(found.plugin_resolved_path), found.resolved_fqcn
    return None


def facts_of(collection: str, name: str, routes: Json) -> Json | None:
    route = routes.get("modules", {}).get(name) or routes.get("action", {}).get(name) or {}
    if "tombstone" in route:
        return {"removed": True}
    # Some releases keep their modules in folders, and redirect each name to its own folder.
    target = route.get("redirect")
    if target and not (target.startswith(f"{collection}.") and target.count(".") > 2 and target.endswith(f".{name}")):
        return {"redirect": target}
    module = file_of(loader.module_loader, f"{collection}.{name}")
    if not module:
        return None
    tree = ast.parse(module[0].read_bytes())
    action = file_of(loader.action_loader, f"{collection}.{name}")
    spec = spec_of_action(action[0]) if action else None
    return {
        "spec": spec or spec_of_module(module[0], tree),
        "action": bool(action),
        "result": documented_result(tree),
    }


def collection_facts(collection: str) -> Json | None:
    if collection == BUILTIN:
        version = import_module("ansible.release").__version__
        folder, runtime = ANSIBLE / "modules", ANSIBLE / "config/ansible_builtin_runtime.yml"
    else:
        root = ANSIBLE.parent.joinpath("ansible_collections", *collection.split("."))
        if not root.is_dir():
            return None
        version = json.loads((root / "MANIFEST.json").read_text())["collection_info"]["version"]
        folder, runtime = root / "plugins/modules", root / "meta/runtime.yml"
    metadata = load_yaml(runtime.read_text())
    routes = metadata.get("plugin_routing") or {}
    names = {file.stem.lstrip("_") for file in folder.glob("*.py") if file.stem not in ("__init__", "async_wrapper")}
    names |= set(routes.get("modules", {}))
    if collection == BUILTIN:
        names |= set(routes.get("action", {}))
    modules = {name: facts for name in sorted(names) if (facts := facts_of(collection, name, routes))}
    return {"version": version, "modules": modules, "groups": metadata.get("action_groups") or {}}


def main() -> None:
    if hasattr(loader, "init_plugin_loader"):
        loader.init_plugin_loader()
    collections = {name: facts for name in sys.argv[1:] if (facts := collection_facts(name))}
    json.dump(collections, sys.stdout, default=str)


if __name__ == "__main__":
    main()

"""Evaluates templates with the installed ansible-core, in this process."""

from __future__ import annotations

import importlib
import json
import math
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

CPU_SECONDS_FOR_ONE = 3
SET_BY_THE_RUN = [
    "vars",
    "hostvars",
    "groups",
    "group_names",
    "inventory_hostname",
    "inventory_hostname_short",
    "playbook_dir",
    "omit",
    "ansible_check_mode",
    "ansible_version",
    "ansible_facts",
    "ansible_play_hosts",
    "play_hosts",
]
PURE_LOOKUPS = {"vars", "varnames", "list", "items", "dict", "nested", "together", "subelements", "sequence"}


@dataclass
class Outcome:
    """A template's value as JSON, or its error."""

    value: str | None = None
    error: str | None = None


class NoVerdict(BaseException):
    """A template needs more than variables, or too much time. Not an Exception, so that Ansible lets it through."""


def refuse_processes_and_network(event: str, _arguments: tuple[object, ...]) -> None:
    """An audit hook, since roles may bring filters of their own."""
    if event in ("subprocess.Popen", "os.exec", "os.system", "os.posix_spawn", "socket.getaddrinfo", "socket.connect"):
        raise PermissionError(event)


def give_up(_signal: int, _frame: object) -> None:
    """Some filters list every address of a network."""
    raise NoVerdict


def plain(value: object) -> object:
    """A value as a trace shows it."""
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else json.dumps(plain(key)).strip('"'): plain(value[key]) for key in value}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(item) for item in value]
    return str(value)


class Ansible:
    """The ansible-core that this Python has."""

    def __init__(self) -> None:
        plugins = importlib.import_module("ansible.plugins.loader")
        if hasattr(plugins, "init_plugin_loader"):
            plugins.init_plugin_loader()
        self.version: str = importlib.import_module("ansible.release").__version__
        self.collections = Path(importlib.import_module("ansible").__path__[0]).with_name("ansible_collections")
        self.templating = importlib.import_module("ansible.template")
        self.loader = importlib.import_module("ansible.parsing.dataloader").DataLoader()
        get_lookup = plugins.lookup_loader.get

        def get_pure_lookup(name: str, *arguments: object, **options: object) -> object:
            if name.removeprefix("ansible.builtin.") not in PURE_LOOKUPS:
                raise NoVerdict
            return get_lookup(name, *arguments, **options)

        plugins.lookup_loader.get = get_pure_lookup

    def evaluate(self, playbook: Path) -> Iterator[Outcome | None]:
        """The outcome of each task's `msg`; None where there is no verdict."""
        signal.signal(signal.SIGPROF, give_up)
        trust = {"trusted_as_template": True} if hasattr(self.templating, "trust_as_template") else {}
        without_verdict = self.loader.load(json.dumps(dict.fromkeys(SET_BY_THE_RUN, "{{ lookup('env', '') }}")))
        if trust:
            without_verdict = {name: self.templating.trust_as_template(it) for name, it in without_verdict.items()}
        for play in self.loader.load_from_file(str(playbook), **trust):
            variables = self.loader.load_from_file(f"{playbook.parent}/{play['vars_files']}", **trust) or {}
            for task in play["tasks"]:
                templar = self.templating.Templar(loader=self.loader, variables={**variables, **without_verdict})
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_FOR_ONE)
                try:
                    yield Outcome(value=json.dumps(plain(templar.template(task["debug"])["msg"]), sort_keys=True))
                except NoVerdict:
                    yield None
                except Exception as error:  # noqa: BLE001 - any exception fails the task
                    yield Outcome(error=str(error))
        signal.setitimer(signal.ITIMER_PROF, 0)


def seal() -> None:
    """From here on, this process starts no other and opens no connection."""
    sys.addaudithook(refuse_processes_and_network)

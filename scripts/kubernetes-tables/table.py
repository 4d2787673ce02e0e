"""A table of names, each with a type and the minor versions of Kubernetes that may have it."""

from __future__ import annotations

from collections import defaultdict


class Table:
    def __init__(self) -> None:
        # Those of which the table is complete, in order.
        self.versions: list[int] = []
        self.sections: dict[str, dict[tuple[str, str], set[int]]] = defaultdict(lambda: defaultdict(set))
        # By section: the names that versions before all of those had.
        self.retired: dict[str, set[str]] = defaultdict(set)

    def add(self, section: str, name: str, kind: str, version: int) -> None:
        self.sections[section][name, kind].add(version)

    def ranges(self, present: set[int]) -> str:
        """As in `-28,31-`. A version that was not read may have whatever one of its neighbours has."""
        spans: list[list[str]] = []
        is_open = False
        for index, version in enumerate(self.versions):
            if version in present and not is_open:
                spans.append([str(self.versions[index - 1] + 1) if index else "", ""])
            elif version not in present and is_open:
                spans[-1][1] = str(version - 1)
            is_open = version in present
        return ",".join("-".join(span) for span in spans)

    def text(self, credits: list[str]) -> str:
        lines = ["# Made by scripts/kubernetes-tables. Do not edit.", *(f"# {line}" for line in credits)]
        lines.append("versions " + " ".join(map(str, self.versions)))
        for section, entries in sorted(self.sections.items()):
            lines.append(f"[{section}]")
            everywhere = set().union(*entries.values())
            for (name, kind), present in sorted(entries.items()):
                # A type is reached only in the versions that have it, so most of its fields need no range.
                is_constant = present >= (set(self.versions) if section == "kinds" else everywhere)
                lines.append(f"{name} {kind}" if is_constant else f"{name} {kind} {self.ranges(present)}")
            for name in sorted(self.retired[section] - {name for name, _ in entries}):
                lines.append(f"{name} any -{self.versions[0] - 1}")
        return "\n".join(lines) + "\n"

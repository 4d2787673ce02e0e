"""Generates expressions from grammar.txt, some of them with operands of the wrong type."""

from __future__ import annotations

import random
import re
from pathlib import Path

HOLE = re.compile("«(\\w+)»")
CHOICE = re.compile("‹(.*?)›")
NEEDS_NO_PARENTHESES = re.compile(r"[a-z]+|'[^']*'")
DEPTH = 3
WRONG_TYPE_CHANCE = 0.3
RESULT_TYPES = ["text", "list", "dict", "bool", "int", "number", "texts", "records", "pairs", "address", "any"]
RESULT_WEIGHTS = [8, 3, 2, 3, 2, 1, 2, 1, 1, 1, 2]


class Grammar:
    """The ways to write a value of each type."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.ways: dict[str, list[str]] = {}
        ways: list[str] = []
        for line in Path(__file__).with_name("grammar.txt").read_text(encoding="utf-8").splitlines():
            if re.fullmatch(r"\[\w+\]", line):
                ways = self.ways[line[1:-1]] = []
            elif line and not line.startswith("#"):
                ways.extend(line.split(" ;; "))

    def write(self, kind: str, depth: int, wrong_chance: float) -> str:
        """One expression of this type."""
        leaves = [way for way in self.ways[kind] if not HOLE.search(way) or HOLE.fullmatch(way)]
        branches = [way for way in self.ways[kind] if way not in leaves]
        goes_on = branches and self.random.random() < depth / DEPTH
        way = self.random.choice(branches if goes_on else leaves)
        way = CHOICE.sub(lambda choice: self.random.choice(choice[1].split("¦")), way)

        def fill(hole: re.Match[str]) -> str:
            is_wrong = self.random.random() < wrong_chance
            inner = self.write("wrong" if is_wrong else hole[1], depth - 1, wrong_chance)
            return inner if hole[0] == way or NEEDS_NO_PARENTHESES.fullmatch(inner) else f"({inner})"

        return HOLE.sub(fill, way)


def generate(count: int, seed: int) -> list[str]:
    """Distinct templates. Half put their value in a list, where every version keeps its type."""
    grammar = Grammar(seed)
    expressions: dict[str, None] = {}
    while len(expressions) < count:
        kind = grammar.random.choices(RESULT_TYPES, RESULT_WEIGHTS)[0]
        expressions[grammar.write(kind, DEPTH, grammar.random.choice([0, WRONG_TYPE_CHANCE]))] = None
    return [f"{{{{ [{text}] }}}}" if at % 2 else f"{{{{ {text} }}}}" for at, text in enumerate(expressions)]

"""The public projects that kjinja is measured on, and how it is run on each."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Report = dict[str, Any]

DATA = Path(__file__).resolve().parent / "project-data"


@dataclass(frozen=True)
class Project:
    repository: str
    arguments: str
    environment: dict[str, str] = field(default_factory=dict)
    # The folder of the checkout that holds `roles`.
    folder: str = "."

    def test(self, binary: Path, checkout: Path) -> Report:
        arguments = [word.replace("$DATA", str(DATA)) for word in shlex.split(self.arguments)]
        command = [str(binary.resolve()), "test", *arguments, "--format", "json"]
        environment = os.environ | self.environment
        done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(f"{self.repository}: exit code {done.returncode}\n{done.stderr.decode()}")
        report: Report = json.loads(done.stdout)
        return report


def checkouts(folder: Path) -> Iterator[tuple[Project, Path]]:
    """Each project that has a checkout in `folder`, under the name of its repository."""
    for entry in json.loads((DATA / "projects.json").read_text()):
        project = Project(**entry)
        checkout = folder / project.repository.partition("/")[2]
        if checkout.is_dir():
            yield project, checkout
        else:
            print(f"{checkout} is missing", file=sys.stderr)

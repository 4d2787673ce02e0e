"""Measures how often kjinja and ansible-core agree on a template. Run it with the Python that has Ansible."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import grammar
import reference
import roles
import yaml  # type: ignore[import-untyped, unused-ignore]
from reference import Outcome

Plays = list[tuple[str, list[str]]]
UNDEFINED = re.compile(r"is undefined|No variable (named|found)")


def write_project(folder: Path, plays: Plays) -> Path:
    """A play for each set of variables, with a task for each template."""
    playbook = []
    for number, (variables, templates) in enumerate(plays):
        (folder / f"{number}.yml").write_text(variables, encoding="utf-8")
        tasks = [{"debug": {"msg": template}} for template in templates]
        keywords = {"hosts": "localhost", "gather_facts": False, "ignore_errors": True}
        playbook.append({**keywords, "vars_files": f"{number}.yml", "tasks": tasks})
    path = folder / "playbook.yml"
    path.write_text(yaml.dump(playbook, Dumper=yaml.CSafeDumper, allow_unicode=True, width=-1), encoding="utf-8")
    return path


def trace(kjinja: Path, playbook: Path, version: str) -> list[Outcome]:
    """What kjinja gives for each task."""
    command = [str(kjinja.resolve()), "trace", playbook.name, "-i", "localhost,", "--ansible-version", version]
    done = subprocess.run(command, cwd=playbook.parent, stdout=subprocess.PIPE, check=False)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    return [
        Outcome(value=json.dumps(record["calls"][0]["args"].get("msg"), sort_keys=True))
        if record["status"] == "ok"
        else Outcome(error=record["error"])
        for record in records
    ]


def main() -> None:
    """Prints each difference, then the share that agrees."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["grammar", "roles"])
    parser.add_argument("--kjinja", type=Path, default=Path("target/debug/kjinja"))
    parser.add_argument("--count", type=int, default=5000, help="how many expressions to generate")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    ansible = reference.Ansible()
    if options.source == "roles":
        plays = list(roles.collect(ansible.collections))
    else:
        variables = Path(__file__).with_name("variables.yml").read_text(encoding="utf-8")
        plays = [(variables, grammar.generate(options.count, options.seed))]

    with tempfile.TemporaryDirectory() as folder:
        playbook = write_project(Path(folder), plays)
        ours = trace(options.kjinja, playbook, ansible.version)
        reference.seal()
        theirs = list(ansible.evaluate(playbook))

    templates = [template for _, templates in plays for template in templates]
    compared = failing = differing = unknown = 0
    for template, got, wanted in zip(templates, ours, theirs, strict=True):
        if wanted is None or (options.source == "roles" and UNDEFINED.search(wanted.error or "")):
            continue
        if ("__unknown:" if options.source == "roles" else "__unknown:now") in (got.value or ""):
            unknown += 1
            continue
        compared += 1
        failing += wanted.error is not None
        if got.value != wanted.value:
            differing += 1
            print(f"{template}\n  Ansible: {wanted.value or wanted.error}\n  kjinja:  {got.value or got.error}")
    share = 100 * (compared - differing) / compared
    print(f"{ansible.version}: {compared - differing} of {compared} agree ({share:.2f}%); {failing} fail in Ansible")
    if unknown:
        print(f"{unknown} more are unknown to kjinja, such as the time, random numbers or a collection's own filters")


if __name__ == "__main__":
    main()

"""Asks Kubernetes' programs for their flags, feature gates and plugins.

Their help leaves out what is deprecated or stable, though they still take it. So flags are also read from the log of a
program that starts, and each gate that the help leaves out is tried.
"""

from __future__ import annotations

import re
import subprocess
import tempfile
from pathlib import Path

from table import Table

WITH_FLAGS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"]
# Flags with which each fails soon after it has logged all of its flags.
FAILING = {
    "kube-apiserver": ["--cert-dir=."],
    "kube-controller-manager": ["--kubeconfig=missing", "--secure-port=0"],
    "kube-scheduler": ["--config=missing", "--secure-port=0"],
    "kubelet": ["--exit-on-lock-contention", "--root-dir=.", "--cert-dir=."],
}
OFFLINE = ["unshare", "--user", "--map-root-user", "--net", "--pid", "--kill-child"]
FLAG = re.compile(r"^ {2}(?:-\w, | {4})--([\w.-]+)(?: ([^\s\[]+)|\[)?", re.MULTILINE)
GATE = re.compile(r"(\w+)=true\|false \(")
SCHEDULER = ["--master=https://127.0.0.1:1", "--leader-elect=false"]
# Starts the scheduler on a loopback of its own, and prints its metrics, which name every gate.
METRICS = """
import fcntl, socket, ssl, struct, subprocess, sys, time, urllib.request
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
subprocess.Popen(sys.argv[1:], stderr=subprocess.DEVNULL)
for _ in range(100):
    try:
        answer = urllib.request.urlopen("https://127.0.0.1:10259/metrics", context=ssl._create_unverified_context())
        sys.exit(print(answer.read().decode()))
    except OSError:
        time.sleep(0.2)
"""


def output(*command: str | Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        offline = [*OFFLINE, *command]
        done = subprocess.run(offline, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
    return done.stdout + done.stderr


def listed(text: str, opening: str) -> list[str]:
    """The words, joined by commas, that follow an opening."""
    found = re.search(rf"{opening}([\w, ]+)", text)
    return found[1].replace(",", " ").split() if found else []


def add_help(table: Table, version: int, folder: Path) -> set[str]:
    """Returns the gates that are alpha or beta."""
    gates: set[str] = set()
    for program in [*WITH_FLAGS, "kube-proxy"]:
        usage = output(folder / program, "--help")
        gates.update(GATE.findall(usage))
        if program in WITH_FLAGS:
            for name, kind in FLAG.findall(usage):
                table.add(f"flags.{program}", name, kind or "bool", version)
        for name in listed(usage, r"Comma-delimited list of admission plugins: "):
            table.add("admission-plugins", name, "-", version)
        for name in listed(usage, "Preferred values: ") + listed(usage, "Insecure values: "):
            table.add("cipher-suites", name, "-", version)
    for name in GATE.findall(output(folder / "kubeadm", "init", "--help")):
        table.add("gates.kubeadm", name, "free", version)
    for name in gates:
        table.add("gates", name, "free", version)
    return gates


def add_older(table: Table, version: int, folder: Path) -> set[str]:
    """Adds only names, since what this version takes says nothing of a type in a later one."""
    older = Table()
    gates = add_help(older, version, folder)
    for section, entries in older.sections.items():
        for name, _ in entries:
            table.retired[section].add(name)
    return gates


def add_hidden_flags(table: Table, version: int, folder: Path) -> None:
    for program in WITH_FLAGS:
        section = f"flags.{program}"
        shown = {name for (name, _), versions in table.sections[section].items() if version in versions}
        logged = set(re.findall(r"FLAG: --([\w.-]+)=", output(folder / program, "-v=1", *FAILING[program])))
        if not logged:
            raise SystemExit(f"{folder / program} did not log its flags")
        for name in logged - shown:
            table.add(section, name, "any", version)


def gate_state(folder: Path, name: str) -> str | None:
    """`free`, or the value that it is locked to. None if there is no such gate."""
    for value, other in [("false", "true"), ("true", "false")]:
        answer = output(folder / "kube-scheduler", "--config=missing", f"--feature-gates={name}={value}")
        if "unrecognized feature gate" in answer:
            return None
        if "feature is locked" in answer:
            return other
    return "free"


def add(table: Table, version: int, folder: Path, earlier_gates: set[str]) -> set[str]:
    """Returns all of this version's gates."""
    gates = add_help(table, version, folder)
    add_hidden_flags(table, version, folder)
    scheduler = [str(folder / "kube-scheduler"), *SCHEDULER]
    metrics = output("python3", "-c", METRICS, *scheduler, "--authorization-always-allow-paths=/metrics")
    counted = set(re.findall(r'kubernetes_feature_enabled\{name="(\w+)"', metrics))
    for name in sorted((earlier_gates | counted) - gates):
        if state := gate_state(folder, name):
            table.add("gates", name, state, version)
            gates.add(name)
    defaults = output(*scheduler, "--secure-port=0", "--write-config-to=/dev/stdout")
    for name in re.findall(r"^ +- name: ([A-Z]\w+)$", defaults, re.MULTILINE):
        table.add("scheduler-plugins", name, "-", version)
    return gates

#!/usr/bin/env python3
"""Writes the table of systemd's directives, by asking the real programs.

Usage: scripts/product-tables/systemd_table.py ROOT...

Each ROOT holds Debian's packages systemd, libsystemd-shared and libc6 of one release, unpacked by `dpkg -x`; the oldest
comes first. `systemd --dump-configuration-items` names the directives. `systemd-analyze verify` tells which words of the
manual each takes, whether it may be empty, and whether a bad value is fatal. What any of the releases takes is valid.
"""

from __future__ import annotations

import gzip
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

TABLE = Path(__file__).resolve().parents[2] / "engine/products/src/systemd/directives.txt"
MANUAL = ["systemd.unit.5", "systemd.service.5", "systemd.exec.5", "systemd.kill.5", "systemd.socket.5"]
MANUAL += ["systemd.resource-control.5", "systemctl.1"]
NONSENSE = "non/sense"
COMPLAINT = re.compile(r"/probe\d+\.\w+:(\d+): .*(?:[Ii]gnoring|Failed|Invalid)")
BOOLEANS = {"yes", "no", "y", "n", "true", "false", "t", "f", "on", "off"}

# kjinja's kind of value for systemd's own labels, and for the directives whose label says too little.
BY_LABEL = {
    "boolean": "BOOLEAN",
    "span": "SECONDS TIMER",
    "0..4294967295": "UNSIGNED",
    "mode": "MODE",
    "limit": "LIMIT",
    "size": "SIZE",
    "-20..19": "NICE",
    "-1000..1000": "OOMSCOREADJUST",
    "0..7": "IOPRIORITY LEVEL",
    "0..127": "FACILITY",
    "1..10000": "CPUWEIGHT WEIGHT",
    "word": "ACTION TIMEOUTMODE SERVICETYPE SERVICEEXITTYPE SERVICERESTART SERVICERESTARTMODE ACCESS POLICY KILLMODE",
    "0..3": "IOCLASS",
    "stream": "INPUT OUTPUT",
    "signal": "SIGNAL",
    "environment": "ENVIRON",
    "optional-path": "FILE",
    "path": "PATH",
    "urls": "URL",
    "units": "UNIT_[...]",
    "paths": "PATH_[...]",
    "command": "PATH_[ARGUMENT_[...]]",
}
BY_NAME = {
    "boolean": "PrivateTmp PrivateUsers PrivateMounts PrivatePIDs ProtectControlGroups ProtectSystem ProtectHome "
    "MountAPIVFS RuntimeDirectoryPreserve SetLoginEnvironment",
    "span": "JobTimeoutSec JobRunningTimeoutSec TimeoutSec TimeoutStopSec TimeoutAbortSec TimeoutIdleSec",
    "word": "OnSuccessJobMode OnFailureJobMode CollectMode OOMPolicy KeyringMode ProtectProc ProcSubset UtmpMode "
    "ManagedOOMSwap ManagedOOMMemoryPressure ManagedOOMPreference",
    "calendar": "OnCalendar",
    "percent": "CPUQuota",
    "count": "TasksMax",
    "memory": "MemoryMin MemoryLow MemoryHigh MemoryMax MemorySwapMax MemoryZSwapMax MemoryLimit StartupMemoryLow "
    "StartupMemoryHigh StartupMemoryMax StartupMemorySwapMax StartupMemoryZSwapMax "
    "DefaultMemoryMin DefaultMemoryLow",
    "units": "WantedBy RequiredBy UpheldBy Also Alias",
    "span-limit": "LimitCPU LimitRTTIME",
    "size-limit": "LimitFSIZE LimitDATA LimitSTACK LimitCORE LimitRSS LimitAS LimitMEMLOCK LimitMSGQUEUE",
    "optional-path": "WorkingDirectory",
    "relative-paths": "RuntimeDirectory StateDirectory CacheDirectory LogsDirectory ConfigurationDirectory",
    "user": "User Group SocketUser SocketGroup",
    "listener": "ListenStream ListenDatagram",
    "any": "LimitNICE IOReadBandwidthMax IOWriteBandwidthMax IOReadIOPSMax IOWriteIOPSMax ExecSearchPath",
}
WITH_WORDS = re.compile(r"word|stream|0\.\.(3|7|127)|1\.\.10000")


class Release:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.version = self.run("bin/systemd-analyze", "--version").split()[1]

    def run(self, program: str, *arguments: str) -> str:
        folders = [*self.root.glob("**/lib/*-linux-gnu"), *self.root.glob("usr/lib/*-linux-gnu/systemd")]
        loader = next(path for folder in folders for path in folder.glob("ld-linux*"))
        executable = next(path for path in (self.root / "usr" / program, self.root / program) if path.exists())
        command = [str(loader), "--library-path", ":".join(map(str, folders)), str(executable), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    def directives(self) -> dict[tuple[str, str], str]:
        labels = {}
        section = ""
        for line in self.run("lib/systemd/systemd", "--dump-configuration-items").splitlines():
            name, _, label = line.partition("=")
            if label:
                labels[section, name] = label.replace(" ", "_")
            elif line:
                section = line.strip("[]")
        return labels

    def words(self) -> set[str]:
        words = {f"local{number}" for number in range(8)} | {"syslog+console"}
        for page in MANUAL:
            text = gzip.decompress((self.root / f"usr/share/man/man{page[-1]}/{page}.gz").read_bytes()).decode()
            words.update(re.findall(r"[a-z][a-z0-9+-]*", re.sub(r"\\f[BIRP]|\\", "", text)))
        return words

    def verify(self, section: str, name: str, values: list[str]) -> str:
        suffix = "service" if section in ("Unit", "Install") else section.lower()
        with tempfile.TemporaryDirectory() as folder:
            unit = Path(folder) / f"probe0.{suffix}"
            unit.write_text(f"[{section}]\n" + "".join(f"{name}={value}\n" for value in values))
            return self.run("bin/systemd-analyze", "verify", "--man=no", "--recursive-errors=no", str(unit))

    def accepted(self, section: str, name: str, values: list[str]) -> set[str]:
        refused = {int(line) for line in COMPLAINT.findall(self.verify(section, name, values))}
        return {value for line, value in enumerate(values, 2) if line not in refused}


def kind_of(name: str, label: str) -> str:
    for table, key in ((BY_NAME, name), (BY_LABEL, label)):
        for kind, keys in table.items():
            if key in keys.split():
                return kind
    return "any"


def describe(section: str, name: str, label: str, releases: list[Release], vocabulary: list[str]) -> str:
    """The kind, `!` if a bad value is fatal, and the other values that it takes; `""` is the empty one."""
    kind = kind_of(name, label)
    if kind == "any":
        return kind
    is_fatal = all("fatal error" in release.verify(section, name, [NONSENSE]) for release in releases)
    candidates = [""]
    if WITH_WORDS.fullmatch(kind) or (kind == "boolean" and label != "BOOLEAN"):
        candidates += vocabulary
    words = set().union(*(release.accepted(section, name, candidates) for release in releases))
    if kind == "boolean":
        words -= BOOLEANS
    return " ".join([kind + "!" * is_fatal, *(word or '""' for word in sorted(words))])


def main(roots: list[str]) -> None:
    releases = [Release(Path(root).resolve()) for root in roots]
    vocabulary = sorted(set().union(*(release.words() for release in releases)))
    known = [release.directives() for release in releases]
    labels = {key: label for directives in known for key, label in directives.items() if key[0] != "Scope"}
    sections = defaultdict(list)
    for (section, name), label in labels.items():
        sections[name, label].append(section)
    groups = defaultdict(list)
    for (name, label), shared in sorted(sections.items()):
        owners = [release for release, directives in zip(releases, known) if (shared[0], name) in directives]
        groups[" ".join(sorted(shared))].append(f"{name} {describe(shared[0], name, label, owners, vocabulary)}\n")
    versions = " and ".join(release.version for release in releases)
    text = f"# What systemd {versions} (LGPL-2.1-or-later) answer when asked about their directives.\n"
    text += "# Made by scripts/product-tables/systemd_table.py.\n"
    TABLE.write_text(text + "".join(f"[{group}]\n{''.join(lines)}" for group, lines in sorted(groups.items())))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])

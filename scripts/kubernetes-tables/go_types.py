"""Reads the configuration formats of Kubernetes' programs, which have no schema, from their binaries.

A Go binary describes each of its types for reflection, and its JSON decoder goes by those descriptions. The offsets here
are those of 64-bit Go 1.19 to 1.24.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from table import Table

# For each program: the Go packages that hold its formats, with their API groups.
PACKAGES = {
    "kubeadm": {"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm": "kubeadm.k8s.io"},
    "kubelet": {"k8s.io/kubelet/config": "kubelet.config.k8s.io"},
    "kube-proxy": {"k8s.io/kube-proxy/config": "kubeproxy.config.k8s.io"},
    "kube-scheduler": {"k8s.io/kube-scheduler/config": "kubescheduler.config.k8s.io"},
    "kube-apiserver": {
        "k8s.io/apiserver/pkg/apis/audit": "audit.k8s.io",
        "k8s.io/apiserver/pkg/apis/apiserver": "apiserver.config.k8s.io",
        "k8s.io/apiserver/pkg/apis/config": "apiserver.config.k8s.io",
        "k8s.io/pod-security-admission/admission/api": "pod-security.admission.config.k8s.io",
        "k8s.io/kubernetes/plugin/pkg/admission/eventratelimit/apis/eventratelimit": "eventratelimit.admission.k8s.io",
    },
}
# Types that read themselves.
SPECIAL = {
    "v1.Duration": "duration",
    "v1.Time": "time",
    "v1.MicroTime": "time",
    "v1.TimeOrMetaDuration": "duration-or-int",
    "v1.FieldsV1": "any",
    "resource.Quantity": "quantity",
    "resource.QuantityValue": "quantity",
    "intstr.IntOrString": "int-or-string",
    "runtime.RawExtension": "any",
    "runtime.Unknown": "any",
    "v1.BootstrapTokenString": "string",
    "v1beta2.BootstrapTokenString": "string",
}
NOT_CONFIGURATIONS = ("Event", "List", "SerializedNodeConfigSource")
SCALARS = {1: "bool", 2: "int64", 5: "int32", 6: "int64", 10: "uint32", 13: "float", 14: "float", 24: "string"}
UINT8, MAP, POINTER, SLICE, STRUCT = 8, 21, 22, 23, 25
HAS_PACKAGE, HAS_EXTRA_STAR, HAS_TAG, IS_EMBEDDED = 1, 2, 2, 8


class Binary:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        (start,) = struct.unpack_from("<Q", self.data, 0x28)
        size, count, names = struct.unpack_from("<HHH", self.data, 0x3A)
        headers = [struct.unpack_from("<IIQQQQ", self.data, start + index * size) for index in range(count)]
        # By name: address, offset in the file, and size.
        self.sections: dict[str, tuple[int, int, int]] = {}
        for name, _, _, address, offset, length in headers:
            at = headers[names][4] + name
            self.sections[self.data[at : self.data.index(0, at)].decode()] = (address, offset, length)
        self.links = next(section for name, section in self.sections.items() if name.endswith(".typelink"))
        # The runtime's record of the module has the start of the types a fixed way before its slice of the links.
        record = self.data.index(struct.pack("<QQ", self.links[0], self.links[2] // 4))
        self.types = int(struct.unpack_from("<Q", self.data, record - 56)[0])

    def offset(self, address: int) -> int:
        return next(at + address - start for start, at, size in self.sections.values() if 0 <= address - start < size)

    def number(self, code: str, address: int) -> int:
        return int(struct.unpack_from(f"<{code}", self.data, self.offset(address))[0])

    def text(self, at: int) -> tuple[str, int]:
        """A string behind its length, and the offset after it."""
        length = self.data[at] & 0x7F
        if self.data[at] & 0x80:
            at += 1
            length |= self.data[at] << 7
        return self.data[at + 1 : at + 1 + length].decode(), at + 1 + length

    def kind(self, described: int) -> int:
        return self.number("B", described + 23) & 31

    def name(self, described: int) -> str:
        name, _ = self.text(self.offset(self.types + self.number("i", described + 40)) + 1)
        return name[1:] if self.number("B", described + 20) & HAS_EXTRA_STAR else name

    def package(self, structure: int) -> str:
        if not self.number("B", structure + 20) & HAS_PACKAGE:
            return ""
        return self.text(self.offset(self.types + self.number("i", structure + 80)) + 1)[0]

    def structures(self) -> Iterator[int]:
        _, offset, length = self.links
        for (link,) in struct.iter_unpack("<i", self.data[offset : offset + length]):
            if self.kind(self.types + link) == POINTER:
                target = self.number("Q", self.types + link + 48)
                if self.kind(target) == STRUCT:
                    yield target

    def fields(self, structure: int) -> Iterator[tuple[str, int]]:
        """Each field's name in JSON, and its type. Embedded structures are spread out."""
        first = self.number("Q", structure + 56)
        for field in range(first, first + 24 * self.number("Q", structure + 64), 24):
            at = self.offset(self.number("Q", field))
            name, after = self.text(at + 1)
            tag = re.search(r'json:"([^",]*)', self.text(after)[0]) if self.data[at] & HAS_TAG else None
            inner = self.number("Q", field + 8)
            if self.data[at] & IS_EMBEDDED and not (tag and tag[1]):
                yield from self.fields(self.number("Q", inner + 48) if self.kind(inner) == POINTER else inner)
            elif name[0].isupper() and not (tag and tag[1] == "-"):
                yield (tag[1] if tag and tag[1] else name), inner


class TypeReader:
    def __init__(self, table: Table, version: int, binary: Binary) -> None:
        self.table = table
        self.version = version
        self.binary = binary
        self.added: set[int] = set()

    def type_of(self, described: int) -> str:
        binary = self.binary
        kind = binary.kind(described)
        if special := SPECIAL.get(binary.name(described)):
            return special
        if kind == POINTER:
            target = self.type_of(binary.number("Q", described + 48))
            # A duration refuses null, unless it is behind a pointer.
            return "optional-duration" if target == "duration" else target
        if kind == SLICE:
            item = binary.number("Q", described + 48)
            return "base64" if binary.kind(item) == UINT8 else "[]" + self.type_of(item)
        if kind == MAP:
            return "{}" + self.type_of(binary.number("Q", described + 56))
        if kind != STRUCT:
            return SCALARS.get(kind, "any")
        steps = [step for step in binary.package(described).split("/")[:-1] if step not in ("config", "api", "apis")]
        name = f"{steps[-1]}.{binary.name(described)}"
        fields = list(binary.fields(described))
        if described not in self.added:
            self.added.add(described)
            for field, inner in fields:
                self.table.add(name, field, self.type_of(inner), self.version)
        return name if fields else "any"


def add_configurations(table: Table, version: int, folder: Path) -> None:
    for program, groups in PACKAGES.items():
        binary = Binary(folder / program)
        reader = TypeReader(table, version, binary)
        for structure in binary.structures():
            package, _, api_version = binary.package(structure).rpartition("/")
            kind = binary.name(structure).rpartition(".")[2]
            if package not in groups or not re.match(r"v\d", api_version) or kind.endswith(NOT_CONFIGURATIONS):
                continue
            if {"apiVersion", "kind"} <= {name for name, _ in binary.fields(structure)}:
                table.add("kinds", f"{groups[package]}/{api_version}/{kind}", reader.type_of(structure), version)

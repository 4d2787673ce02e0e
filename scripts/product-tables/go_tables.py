#!/usr/bin/env python3
"""Writes the tables of containerd's and KubeKey's fields.

Usage: scripts/product-tables/go_tables.py CONTAINERD_CLONE KUBEKEY_CLONE
"""

from __future__ import annotations

import sys
from pathlib import Path

from go_fields import Package, outline, source_of

TABLES = Path(__file__).resolve().parents[2] / "engine/products/src"
CONTAINERD = {"1": ["v1.6.20", "v1.6.39", "v1.7.34"], "2": ["v2.0.11", "v2.1.9", "v2.2.7", "v2.3.4"]}
KUBEKEY = ["v3.0.13", "v3.1.12"]

# Each section of the configuration, its struct, and the folders that have held it.
SECTIONS = [
    ("", "Config", ["services/server/config", "cmd/containerd/server/config"]),
    ("grpc.v1.cri", "PluginConfig", ["pkg/cri/config"]),
    ("grpc.v1.cri", "ServerConfig", ["internal/cri/config"]),
    ("cri.v1.images", "ImageConfig", ["internal/cri/config"]),
    ("cri.v1.runtime", "RuntimeConfig", ["internal/cri/config"]),
    ("gc.v1.scheduler", "config", ["gc/scheduler", "plugins/gc"]),
    ("nri.v1.nri", "Config", ["pkg/nri", "internal/nri"]),
    ("snapshotter.v1.overlayfs", "Config", ["snapshots/overlay/plugin", "plugins/snapshots/overlay/plugin"]),
    ("transfer.v1.local", "transferConfig", ["plugins/transfer"]),
]


def containerd(clone: str, revisions: list[str]) -> dict[str, str]:
    types: dict[str, str] = {}
    for revision in revisions:
        for plugin, struct, folders in SECTIONS:
            for folder in folders:
                package = Package(clone, revision, folder, "toml")
                if f"type {struct} struct" in source_of(package):
                    merge(types, dict(package.fields(struct, plugin and f"/plugins/io.containerd.{plugin}")))
    return types


def merge(types: dict[str, str], more: dict[str, str]) -> None:
    """A field on whose type two releases differ may hold anything."""
    for path, kind in more.items():
        types[path] = kind if types.get(path, kind) == kind else "any"


def write(name: str, product: str, revisions: list[str], types: dict[str, str]) -> None:
    credit = f"# From the Go types of {product} {', '.join(revisions)} (Apache-2.0, the {product} Authors).\n"
    origin = "# Made by scripts/product-tables/go_tables.py.\n"
    (TABLES / name).write_text(credit + origin + outline(types))


def main(containerd_clone: str, kubekey_clone: str) -> None:
    for major, revisions in CONTAINERD.items():
        write(f"containerd/fields-{major}.txt", "containerd", revisions, containerd(containerd_clone, revisions))
    types: dict[str, str] = {}
    for revision in KUBEKEY:
        package = Package(kubekey_clone, revision, "cmd/kk/apis/kubekey/v1alpha2", "json")
        merge(types, dict(package.fields("ClusterSpec", "")))
    write("kubekey/fields.txt", "KubeKey", KUBEKEY, types)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])

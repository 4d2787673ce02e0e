"""Installs releases of ansible-core, and runs a playbook in one with every module mocked."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("CONFORM_CACHE", Path.home() / ".cache/kjinja-conform"))
# minor version: (exact ansible-core, Python, the other packages)
RELEASES = {
    "2.12": ("2.12.5", "3.10", "ansible==5.7.1 jinja2==2.11.3 MarkupSafe==1.1.1 netaddr==0.7.19 jmespath setuptools"),
    "2.13": ("2.13.13", "3.10", "ansible==6.7.0 netaddr==0.8.0 jmespath passlib setuptools"),
    "2.14": ("2.14.18", "3.11", "ansible==7.7.0 netaddr==0.8.0 jmespath passlib"),
    "2.15": ("2.15.13", "3.11", "ansible==8.7.0 netaddr==0.9.0 jmespath passlib"),
    "2.16": ("2.16.20", "3.11", "ansible==9.13.0 netaddr jmespath passlib"),
    "2.17": ("2.17.14", "3.11", "ansible==10.7.0 netaddr jmespath passlib"),
    "2.18": ("2.18.19", "3.11", "ansible==11.13.0 netaddr jmespath passlib"),
    "2.19": ("2.19.15", "3.13", "ansible==12.3.0 netaddr jmespath passlib"),
    "2.20": ("2.20.10", "3.13", "ansible==13.8.0 netaddr jmespath passlib"),
    "2.21": ("2.21.6", "3.13", "ansible==14.5.0 netaddr jmespath passlib"),
    "2.22": ("2.22.0", "3.13", "ansible==15.0.0 netaddr jmespath passlib"),
}


def python_of(version: str) -> Path:
    """The Python that has this minor version of ansible-core. The first call installs both, with micromamba."""
    prefix = CACHE / f"ansible-{version}"
    if not (prefix / "bin/ansible-playbook").exists():
        core, python, packages = RELEASES[version]
        subprocess.run(
            ["micromamba", "create", "-qyp", prefix, "-c", "conda-forge", f"python={python}", "pip"], check=True
        )
        install = [str(prefix / "bin/pip"), "install", "-q", "--no-compile", f"ansible-core=={core}", *packages.split()]
        subprocess.run(install, check=True)
    return prefix / "bin/python"


def playbook_command(version: str, arguments: list[str]) -> list[str]:
    """`arguments` are those of `ansible-playbook`, and `--facts` and `--mocks` as kjinja takes them."""
    return [str(python_of(version)), str(HERE / "driver.py"), *arguments]


def environment(scratch: Path) -> dict[str, str]:
    """All that the command may see. It writes its trace to the file `trace` in the empty folder `scratch`."""
    return {
        "HOME": str(scratch),
        "USER": "deploy",
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "TRACE_FILE": str(scratch / "trace"),
        "TRACE_SPOOL": str(scratch),
        "ANSIBLE_STDOUT_CALLBACK": "kjinja_trace",
        "ANSIBLE_CALLBACK_PLUGINS": str(HERE / "callback"),
        "ANSIBLE_CALLBACKS_ENABLED": "kjinja_trace",
        "ANSIBLE_CACHE_PLUGIN": "memory",
        "ANSIBLE_TRANSPORT": "ssh",
        # Results then arrive in host order, which decides the order of includes.
        "ANSIBLE_FORKS": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"),
    }

# The built-in systems: what the newest Ansible reports for a stock install. `older` has what other versions report.
#
# A system's name is its distribution's `name` plus its release's `name`. In a kernel, `{machine}` is x86_64 or aarch64,
# and `{arch}` is amd64 or arm64.

- name: ubuntu
  distribution: Ubuntu
  family: Debian
  packages: apt
  security: apparmor
  releases:
    - {name: "16.04", version: "16.04", codename: xenial, kernel: 4.4.0-210-generic, python: 3.5.2}
    - {name: "18.04", version: "18.04", codename: bionic, kernel: 4.15.0-213-generic, python: 3.6.9}
    - {name: "20.04", version: "20.04", codename: focal, kernel: 5.4.0-200-generic, python: 3.8.10}
    - {name: "22.04", version: "22.04", codename: jammy, kernel: 5.15.0-130-generic, python: 3.10.12}
    - {name: "24.04", version: "24.04", codename: noble, kernel: 6.8.0-51-generic, python: 3.12.3}

- name: debian
  distribution: Debian
  family: Debian
  packages: apt
  security: apparmor
  releases:
    - {name: "8", version: "8.11", codename: jessie, kernel: "3.16.0-11-{arch}", python: 2.7.9}
    - {name: "9", version: "9.13", codename: stretch, kernel: "4.9.0-19-{arch}", python: 3.5.3}
    - {name: "10", version: "10.13", codename: buster, kernel: "4.19.0-27-{arch}", python: 3.7.3,
       older: [{minors: 12-14, distribution_version: "10"}]}
    - {name: "11", version: "11.11", codename: bullseye, kernel: "5.10.0-33-{arch}", python: 3.9.2,
       older: [{minors: 12-14, distribution_version: "11"}]}
    - {name: "12", version: "12.9", codename: bookworm, kernel: "6.1.0-30-{arch}", python: 3.11.2,
       older: [{minors: 12-14, distribution_version: "12"}]}
    - {name: "13", version: "13.1", codename: trixie, kernel: "6.12.48+deb13-{arch}", python: 3.13.5,
       older: [{minors: 12-14, distribution_version: "13"}]}

- name: rhel
  distribution: RedHat
  family: RedHat
  packages: dnf
  security: selinux
  releases:
    - {name: "7", version: "7.9", codename: Maipo, kernel: "3.10.0-1160.el7.{machine}", python: 2.7.5, packages: unknown,
       older: &yum [{minors: 12-16, pkg_mgr: yum}]}
    - {name: "8", version: "8.10", codename: Ootpa, kernel: "4.18.0-553.el8_10.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: Plow, kernel: "5.14.0-503.11.1.el9_5.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: Coughlan, kernel: "6.12.0-55.9.1.el10_0.{machine}", python: 3.12.9}

- name: centos
  distribution: CentOS
  family: RedHat
  packages: dnf
  security: selinux
  releases:
    - {name: "7", version: "7.9", codename: Core, kernel: "3.10.0-1160.el7.{machine}", python: 2.7.5, packages: unknown, older: *yum}
    - {name: "8", version: "8", codename: Stream, kernel: "4.18.0-553.el8.{machine}", python: 3.6.8}
    - {name: "9", version: "9", codename: Stream, kernel: "5.14.0-547.el9.{machine}", python: 3.9.21}
    - {name: "10", version: "10", codename: Stream, kernel: "6.12.0-55.el10.{machine}", python: 3.12.9}

- name: rocky
  distribution: Rocky
  family: RedHat
  packages: dnf
  security: selinux
  releases:
    - {name: "8", version: "8.10", codename: Green Obsidian, kernel: "4.18.0-553.el8_10.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: Blue Onyx, kernel: "5.14.0-503.14.1.el9_5.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: Red Quartz, kernel: "6.12.0-55.12.1.el10_0.{machine}", python: 3.12.9}

- name: almalinux
  distribution: AlmaLinux
  family: RedHat
  packages: dnf
  security: selinux
  releases:
    - {name: "8", version: "8.10", codename: Cerulean Leopard, kernel: "4.18.0-553.el8_10.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: Teal Serval, kernel: "5.14.0-503.11.1.el9_5.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: Purple Lion, kernel: "6.12.0-55.9.1.el10_0.{machine}", python: 3.12.9}

- name: oracle
  distribution: OracleLinux
  family: RedHat
  packages: dnf
  security: selinux
  releases:
    - {name: "7", version: "7.9", codename: NA, kernel: "5.4.17-2136.el7uek.{machine}", python: 2.7.5, packages: unknown, older: *yum}
    - {name: "8", version: "8.10", codename: NA, kernel: "5.15.0-206.el8uek.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: NA, kernel: "5.15.0-302.el9uek.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: NA, kernel: "6.12.0-100.el10uek.{machine}", python: 3.12.9}

- name: fedora
  distribution: Fedora
  family: RedHat
  packages: dnf
  security: selinux
  releases:
    - {name: "35", version: "35", codename: "", kernel: "5.14.10-300.fc35.{machine}", python: 3.10.0}
    - {name: "36", version: "36", codename: "", kernel: "5.17.5-300.fc36.{machine}", python: 3.10.4}
    - {name: "39", version: "39", codename: "", kernel: "6.5.6-300.fc39.{machine}", python: 3.12.0}
    - {name: "40", version: "40", codename: "", kernel: "6.8.5-301.fc40.{machine}", python: 3.12.2}
    - {name: "41", version: "41", codename: "", kernel: "6.11.4-301.fc41.{machine}", python: 3.13.0, packages: dnf5,
       older: &dnf [{minors: 12-14, pkg_mgr: dnf}]}
    - {name: "42", version: "42", codename: "", kernel: "6.14.0-63.fc42.{machine}", python: 3.13.2, packages: dnf5, older: *dnf}

- name: fedora-coreos
  distribution: Fedora
  family: RedHat
  packages: atomic_container
  security: selinux
  is_ostree: true
  releases:
    - {version: "42", codename: "", kernel: "6.14.0-63.fc42.{machine}", python: 3.13.2}

- name: amazon
  distribution: Amazon
  family: RedHat
  packages: unknown
  releases:
    - {name: "2", version: "2", codename: NA, kernel: "4.14.355-275.570.amzn2.{machine}", python: 3.7.16, older: *yum}
    - {name: "2023", version: "2023", codename: NA, kernel: "6.1.119-129.amzn2023.{machine}", python: 3.9.20, packages: dnf,
       older: [{minors: "12", pkg_mgr: yum}]}

- name: flatcar
  distribution: Flatcar
  family: Flatcar
  packages: unknown
  releases:
    - {version: 4081.2.1, codename: NA, kernel: 6.6.65-flatcar, python: 3.9.19}

- name: opensuse-leap
  distribution: openSUSE Leap
  family: Suse
  packages: zypper
  security: apparmor
  releases:
    - {name: "15", version: "15.6", codename: "6", kernel: 6.4.0-150600.21-default, python: 3.6.15}

- name: opensuse-tumbleweed
  distribution: openSUSE Tumbleweed
  family: Suse
  packages: zypper
  security: apparmor
  releases:
    - {version: "20250115", codename: "", kernel: 6.12.9-1-default, python: 3.11.11}

- name: openeuler
  distribution: openEuler
  family: RedHat
  packages: dnf
  security: selinux
  releases:
    - {name: "22", version: "22.03", codename: LTS, kernel: "5.10.0-60.18.0.50.oe2203.{machine}", python: 3.9.9}
    - {name: "24", version: "24.03", codename: LTS, kernel: "6.6.0-28.0.0.34.oe2403.{machine}", python: 3.11.6}

- name: kylin
  distribution: Kylin Linux Advanced Server
  family: RedHat
  packages: dnf
  releases:
    - {name: "10", version: V10, codename: Sword, kernel: "4.19.90-24.4.v2101.ky10.{machine}", python: 3.7.9,
       older: [{minors: 12-13, os_family: Kylin Linux Advanced Server}, {minors: "15", pkg_mgr: unknown}]}

- name: uos
  distribution: UnionTech
  family: RedHat
  packages: dnf
  releases:
    - {name: "20", version: "20", codename: kongzi, kernel: "4.19.0-91.82.132.uelc20.{machine}", python: 3.6.8,
       older: [{minors: 12-21, os_family: UnionTech}]}

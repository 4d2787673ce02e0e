# The built-in systems: what Ansible reports for a stock install, and the text of /etc/os-release.
#
# A system's name is its distribution's `name` plus its release's `name`. `{version}`, `{major}` and `{codename}` stand
# for the release's values; in a kernel, `{machine}` is x86_64 or aarch64, and `{arch}` is amd64 or arm64.

- name: ubuntu
  distribution: Ubuntu
  family: Debian
  packages: apt
  security: apparmor
  os_release: |
    PRETTY_NAME="Ubuntu {version} LTS"
    NAME="Ubuntu"
    VERSION_ID="{version}"
    VERSION="{version} LTS"
    VERSION_CODENAME={codename}
    ID=ubuntu
    ID_LIKE=debian
    UBUNTU_CODENAME={codename}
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
  os_release: |
    PRETTY_NAME="Debian GNU/Linux {major} ({codename})"
    NAME="Debian GNU/Linux"
    VERSION_ID="{major}"
    VERSION="{major} ({codename})"
    VERSION_CODENAME={codename}
    ID=debian
  releases:
    - {name: "8", version: "8.11", codename: jessie, kernel: "3.16.0-11-{arch}", python: 2.7.9}
    - {name: "9", version: "9.13", codename: stretch, kernel: "4.9.0-19-{arch}", python: 3.5.3}
    - {name: "10", version: "10", codename: buster, kernel: "4.19.0-27-{arch}", python: 3.7.3}
    - {name: "11", version: "11.11", codename: bullseye, kernel: "5.10.0-33-{arch}", python: 3.9.2}
    - {name: "12", version: "12.9", codename: bookworm, kernel: "6.1.0-30-{arch}", python: 3.11.2}
    - {name: "13", version: "13.1", codename: trixie, kernel: "6.12.48+deb13-{arch}", python: 3.13.5}

- name: rhel
  distribution: RedHat
  family: RedHat
  packages: dnf
  security: selinux
  os_release: |
    NAME="Red Hat Enterprise Linux"
    VERSION="{version} ({codename})"
    ID="rhel"
    ID_LIKE="fedora"
    VERSION_ID="{version}"
    PLATFORM_ID="platform:el{major}"
    PRETTY_NAME="Red Hat Enterprise Linux {version} ({codename})"
  releases:
    - {name: "7", version: "7.9", codename: Maipo, kernel: "3.10.0-1160.el7.{machine}", python: 2.7.5, packages: yum}
    - {name: "8", version: "8.10", codename: Ootpa, kernel: "4.18.0-553.el8_10.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: Plow, kernel: "5.14.0-503.11.1.el9_5.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: Coughlan, kernel: "6.12.0-55.9.1.el10_0.{machine}", python: 3.12.9}

- name: centos
  distribution: CentOS
  family: RedHat
  packages: dnf
  security: selinux
  os_release: |
    NAME="CentOS"
    VERSION="{major}"
    ID="centos"
    ID_LIKE="rhel fedora"
    VERSION_ID="{major}"
    PLATFORM_ID="platform:el{major}"
    PRETTY_NAME="CentOS {codename} {major}"
  releases:
    - {name: "7", version: "7.9", codename: Core, kernel: "3.10.0-1160.el7.{machine}", python: 2.7.5, packages: yum}
    - {name: "8", version: "8", codename: Stream, kernel: "4.18.0-553.el8.{machine}", python: 3.6.8}
    - {name: "9", version: "9", codename: Stream, kernel: "5.14.0-547.el9.{machine}", python: 3.9.21}
    - {name: "10", version: "10", codename: Stream, kernel: "6.12.0-55.el10.{machine}", python: 3.12.9}

- name: rocky
  distribution: Rocky
  family: RedHat
  packages: dnf
  security: selinux
  os_release: |
    NAME="Rocky Linux"
    VERSION="{version} ({codename})"
    ID="rocky"
    ID_LIKE="rhel centos fedora"
    VERSION_ID="{version}"
    PLATFORM_ID="platform:el{major}"
    PRETTY_NAME="Rocky Linux {version} ({codename})"
  releases:
    - {name: "8", version: "8.10", codename: Green Obsidian, kernel: "4.18.0-553.el8_10.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: Blue Onyx, kernel: "5.14.0-503.14.1.el9_5.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: Red Quartz, kernel: "6.12.0-55.12.1.el10_0.{machine}", python: 3.12.9}

- name: almalinux
  distribution: AlmaLinux
  family: RedHat
  packages: dnf
  security: selinux
  os_release: |
    NAME="AlmaLinux"
    VERSION="{version} ({codename})"
    ID="almalinux"
    ID_LIKE="rhel centos fedora"
    VERSION_ID="{version}"
    PLATFORM_ID="platform:el{major}"
    PRETTY_NAME="AlmaLinux {version} ({codename})"
  releases:
    - {name: "8", version: "8.10", codename: Cerulean Leopard, kernel: "4.18.0-553.el8_10.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: Teal Serval, kernel: "5.14.0-503.11.1.el9_5.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: Purple Lion, kernel: "6.12.0-55.9.1.el10_0.{machine}", python: 3.12.9}

- name: oracle
  distribution: OracleLinux
  family: RedHat
  packages: dnf
  security: selinux
  os_release: |
    NAME="Oracle Linux Server"
    VERSION="{version}"
    ID="ol"
    ID_LIKE="fedora"
    VARIANT="Server"
    VARIANT_ID="server"
    VERSION_ID="{version}"
    PLATFORM_ID="platform:el{major}"
    PRETTY_NAME="Oracle Linux Server {version}"
  releases:
    - {name: "7", version: "7.9", codename: NA, kernel: "5.4.17-2136.el7uek.{machine}", python: 2.7.5, packages: yum}
    - {name: "8", version: "8.10", codename: NA, kernel: "5.15.0-206.el8uek.{machine}", python: 3.6.8}
    - {name: "9", version: "9.5", codename: NA, kernel: "5.15.0-302.el9uek.{machine}", python: 3.9.19}
    - {name: "10", version: "10.0", codename: NA, kernel: "6.12.0-100.el10uek.{machine}", python: 3.12.9}

- name: fedora
  distribution: Fedora
  family: RedHat
  packages: dnf
  security: selinux
  os_release: |
    NAME="Fedora Linux"
    VERSION="{major} (Cloud Edition)"
    ID=fedora
    VERSION_ID={major}
    VERSION_CODENAME=""
    PLATFORM_ID="platform:f{major}"
    PRETTY_NAME="Fedora Linux {major} (Cloud Edition)"
    VARIANT="Cloud Edition"
    VARIANT_ID=cloud
  releases:
    - {name: "35", version: "35", codename: "", kernel: "5.14.10-300.fc35.{machine}", python: 3.10.0}
    - {name: "36", version: "36", codename: "", kernel: "5.17.5-300.fc36.{machine}", python: 3.10.4}
    - {name: "39", version: "39", codename: "", kernel: "6.5.6-300.fc39.{machine}", python: 3.12.0}
    - {name: "40", version: "40", codename: "", kernel: "6.8.5-301.fc40.{machine}", python: 3.12.2}
    - {name: "41", version: "41", codename: "", kernel: "6.11.4-301.fc41.{machine}", python: 3.13.0, packages: dnf5}
    - {name: "42", version: "42", codename: "", kernel: "6.14.0-63.fc42.{machine}", python: 3.13.2, packages: dnf5}

- name: fedora-coreos
  distribution: Fedora
  family: RedHat
  packages: atomic_container
  security: selinux
  is_ostree: true
  os_release: |
    NAME="Fedora Linux"
    VERSION="{major} (CoreOS)"
    ID=fedora
    VERSION_ID={major}
    VERSION_CODENAME=""
    PLATFORM_ID="platform:f{major}"
    PRETTY_NAME="Fedora CoreOS {major}"
    VARIANT="CoreOS"
    VARIANT_ID=coreos
  releases:
    - {version: "42", codename: "", kernel: "6.14.0-63.fc42.{machine}", python: 3.13.2}

- name: amazon
  distribution: Amazon
  family: RedHat
  packages: yum
  os_release: |
    NAME="Amazon Linux"
    VERSION="{major}"
    ID="amzn"
    ID_LIKE="centos rhel fedora"
    VERSION_ID="{major}"
    PRETTY_NAME="Amazon Linux {major}"
  releases:
    - {name: "2", version: "2", codename: NA, kernel: "4.14.355-275.570.amzn2.{machine}", python: 3.7.16}
    - {name: "2023", version: "2023", codename: NA, kernel: "6.1.119-129.amzn2023.{machine}", python: 3.9.20, packages: dnf}

- name: flatcar
  distribution: Flatcar
  family: Flatcar
  packages: unknown
  os_release: |
    NAME="Flatcar Container Linux by Kinvolk"
    ID=flatcar
    ID_LIKE=coreos
    VERSION={version}
    VERSION_ID={version}
    PRETTY_NAME="Flatcar Container Linux by Kinvolk {version} (Oklo)"
  releases:
    - {version: 4081.2.1, codename: NA, kernel: 6.6.65-flatcar, python: 3.9.19}

- name: opensuse-leap
  distribution: openSUSE Leap
  family: Suse
  packages: zypper
  security: apparmor
  os_release: |
    NAME="openSUSE Leap"
    VERSION="{version}"
    ID="opensuse-leap"
    ID_LIKE="suse opensuse"
    VERSION_ID="{version}"
    PRETTY_NAME="openSUSE Leap {version}"
  releases:
    - {name: "15", version: "15.6", codename: "6", kernel: 6.4.0-150600.21-default, python: 3.6.15}

- name: opensuse-tumbleweed
  distribution: openSUSE Tumbleweed
  family: Suse
  packages: zypper
  security: apparmor
  os_release: |
    NAME="openSUSE Tumbleweed"
    ID="opensuse-tumbleweed"
    ID_LIKE="opensuse suse"
    VERSION_ID="{version}"
    PRETTY_NAME="openSUSE Tumbleweed"
  releases:
    - {version: "20250115", codename: NA, kernel: 6.12.9-1-default, python: 3.11.11}

- name: openeuler
  distribution: openEuler
  family: RedHat
  packages: dnf
  security: selinux
  os_release: |
    NAME="openEuler"
    VERSION="{version} ({codename})"
    ID="openEuler"
    VERSION_ID="{version}"
    PRETTY_NAME="openEuler {version} ({codename})"
  releases:
    - {name: "22", version: "22.03", codename: LTS, kernel: "5.10.0-60.18.0.50.oe2203.{machine}", python: 3.9.9}
    - {name: "24", version: "24.03", codename: LTS, kernel: "6.6.0-28.0.0.34.oe2403.{machine}", python: 3.11.6}

- name: kylin
  distribution: Kylin Linux Advanced Server
  family: RedHat
  packages: dnf
  os_release: |
    NAME="Kylin Linux Advanced Server"
    VERSION="{version} ({codename})"
    ID="kylin"
    VERSION_ID="{version}"
    PRETTY_NAME="Kylin Linux Advanced Server {version} ({codename})"
  releases:
    - {name: "10", version: V10, codename: Sword, kernel: "4.19.90-24.4.v2101.ky10.{machine}", python: 3.7.9}

- name: uos
  distribution: UnionTech
  family: UnionTech
  packages: dnf
  os_release: |
    PRETTY_NAME="UnionTech OS Server {version}"
    NAME="UnionTech OS Server {version}"
    VERSION_ID="{version}"
    VERSION="{version}"
    ID="uos"
    VERSION_CODENAME={codename}
  releases:
    - {name: "20", version: "20", codename: kongzi, kernel: "4.19.0-91.82.132.uelc20.{machine}", python: 3.6.8}

//! Tells the operating system of a container image or a virtual machine's box from its name.

/// A word in an image's name, and the built-in distribution that it stands for. The first that is found decides.
const DISTRIBUTIONS: [(&str, &str); 19] = [
    ("ubuntu", "ubuntu"),
    ("debian", "debian"),
    ("rocky", "rocky"),
    ("alma", "almalinux"),
    ("centos", "centos"),
    ("oracle", "oracle"),
    ("amazon", "amazon"),
    ("amzn", "amazon"),
    ("coreos", "fedora-coreos"),
    ("fedora", "fedora"),
    ("flatcar", "flatcar"),
    ("tumbleweed", "opensuse-tumbleweed"),
    ("suse", "opensuse-leap"),
    ("openeuler", "openeuler"),
    ("kylin", "kylin"),
    ("rhel", "rhel"),
    ("ubi", "rhel"),
    ("redhat", "rhel"),
    ("enterprise", "rhel"),
];
const CODENAMES: [(&str, &str); 11] = [
    ("xenial", "ubuntu16.04"),
    ("bionic", "ubuntu18.04"),
    ("focal", "ubuntu20.04"),
    ("jammy", "ubuntu22.04"),
    ("noble", "ubuntu24.04"),
    ("jessie", "debian8"),
    ("stretch", "debian9"),
    ("buster", "debian10"),
    ("bullseye", "debian11"),
    ("bookworm", "debian12"),
    ("trixie", "debian13"),
];

/// `systems` are named `rocky-9`, the oldest first. A release that is not among them stands for the newest.
pub fn system_of<'a>(image: &str, systems: &[&'a str]) -> Option<&'a str> {
    let image = image.to_lowercase();
    let by_codename = CODENAMES.iter().find(|(codename, _)| image.contains(codename));
    let image = by_codename.map_or(&*image, |(_, release)| release);
    let (after, distribution) =
        DISTRIBUTIONS.iter().find_map(|(word, name)| Some((image.rsplit_once(word)?.1, name)))?;
    let number = after.trim_start_matches(|c: char| !c.is_ascii_digit());
    let version: String = number.chars().filter(|&c| c != '.').take_while(char::is_ascii_digit).collect();
    let mut newest = None;
    let mut matching = None;
    for &system in systems {
        let Some(release) = system.strip_prefix(distribution) else { continue };
        let release = release.replace(['-', '.'], "");
        if release.contains(char::is_alphabetic) {
            continue;
        }
        newest = Some(system);
        if !version.is_empty() && (version.starts_with(&release) || release.starts_with(&version) && version.len() == 2)
        {
            matching = Some(system);
        }
    }
    matching.or(newest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn images_name_their_systems() {
        let systems = "ubuntu-22.04 ubuntu-24.04 debian-11 debian-12 rhel-8 rhel-9 rocky-9 rocky-10 fedora-42 fedora-coreos \
                       amazon-2 amazon-2023";
        let systems: Vec<_> = systems.split(' ').collect();
        for (image, system) in [
            ("geerlingguy/docker-ubuntu2204-ansible:latest", Some("ubuntu-22.04")),
            ("ubuntu/jammy64", Some("ubuntu-22.04")),
            ("debian:bullseye-slim", Some("debian-11")),
            ("quay.io/rockylinux/rockylinux:9.3", Some("rocky-9")),
            ("registry.access.redhat.com/ubi8/ubi8-init", Some("rhel-8")),
            ("amazonlinux:2", Some("amazon-2")),
            ("amazonlinux:2023", Some("amazon-2023")),
            ("fedora:latest", Some("fedora-42")),
            ("alpine:3", None),
        ] {
            assert_eq!(super::system_of(image, &systems), system, "{image}");
        }
    }
}

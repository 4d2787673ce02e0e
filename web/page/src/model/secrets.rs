//! Lines that look secret, to warn of before a link is made. It errs towards warning.

use super::EditedProject;

/// These may stand anywhere in a name.
const SECRET_PARTS: [&str; 7] = ["password", "passwd", "passphrase", "secret", "token", "apikey", "credential"];
/// These count only as words of their own.
const SECRET_WORDS: [&str; 7] = ["pass", "pwd", "pw", "psk", "auth", "authorization", "creds"];

/// Each as `path:line`, never with the value. `is_shared` tells which lines of which files the link would hold.
pub fn places(project: &EditedProject, is_shared: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let mut places = Vec::new();
    for (path, content) in project.files() {
        // Such a file holds a bare password, with no name beside it.
        let is_password_file = path.rsplit('/').next().is_some_and(|name| name.contains("pass"));
        for (number, line) in (1..).zip(String::from_utf8_lossy(content).lines()) {
            if is_shared(path, line) && (looks_secret(&line.to_ascii_lowercase()) || (is_password_file && number == 1))
            {
                places.push(format!("{path}:{number}"));
            }
        }
    }
    places
}

fn looks_secret(line: &str) -> bool {
    let has_login = |address: &str| {
        let authority = address.split(['/', ' ']).next().unwrap_or_default();
        authority.split_once('@').is_some_and(|(login, _)| login.contains(':') && !login.contains('{'))
    };
    let sets_a_secret = |(at, _): (usize, &str)| is_secret_name(&line[..at]) && is_a_value(&line[at + 1..]);
    line.contains("private key-----")
        || line.split("://").skip(1).any(has_login)
        || line
            .split("bearer ")
            .skip(1)
            .any(|token| is_a_value(token) && token.split(' ').next().is_some_and(|it| it.len() >= 8))
        || line.match_indices([':', '=']).any(sets_a_secret)
}

/// Whether the name that a text ends in is that of a secret.
fn is_secret_name(before: &str) -> bool {
    let before = before.trim_end_matches(['"', '\'', ' ']);
    let name = before.rsplit(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).next().unwrap_or_default();
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split(['_', '-']).any(|word| SECRET_WORDS.contains(&word))
        || ["_key", "-key", "_key_data", "-key-data"].iter().any(|ending| name.ends_with(ending))
}

fn is_a_value(after: &str) -> bool {
    let value = after.trim_matches([' ', '"', '\'', ',']);
    !["", "true", "false", "yes", "no", "null"].contains(&value) && !value.starts_with("{{")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_keys_and_bearer_tokens_are_suspect() {
        for line in ["db_pwd: a", "pass: a", "registry_auth: a", "kubeadm_certificate_key: a", "- bearer abc.def.ghi"] {
            assert!(looks_secret(line), "{line}");
        }
        for line in ["author: me", "bypass: all", "key: value", "- bearer {{ token }}"] {
            assert!(!looks_secret(line), "{line}");
        }
    }

    #[test]
    fn values_are_suspect_and_references_are_not() {
        let vars = "db_password: hunter2\nalias_password: \"{{ db_password }}\"\nuse_token: true\nsecret: ''\n\
                    proxy: http://me:pw@proxy:3128\nmirror: http://mirror:80/a@b\n-----BEGIN RSA PRIVATE KEY-----\n\
                    - {name: a, \"Password\": \"x\"}\nproxy_pass http://app:80;";
        let project =
            EditedProject::example("demo", [("a.yml", vars), ("hosts", "a ansible_ssh_pass=x"), (".vault-pass", "x")]);
        assert_eq!(
            places(&project, |_, _| true),
            [".vault-pass:1", "a.yml:1", "a.yml:5", "a.yml:7", "a.yml:8", "hosts:1"]
        );
    }
}

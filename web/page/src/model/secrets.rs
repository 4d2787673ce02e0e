//! Lines that look secret, to warn of before a link is made. It errs towards warning.

use super::Project;

const SECRET_NAMES: [&str; 10] =
    ["password", "passwd", "passphrase", "_pass", "secret", "token", "private_key", "api_key", "apikey", "access_key"];

/// Each as `path:line`, never with the value.
pub fn places(project: &Project) -> Vec<String> {
    let mut places = Vec::new();
    for (path, content) in project.files() {
        // Such a file holds a bare password, with no name beside it.
        let is_password_file = path.rsplit('/').next().is_some_and(|name| name.contains("pass"));
        let text = String::from_utf8_lossy(content).to_ascii_lowercase();
        let lines = (1..).zip(text.lines());
        let suspects = lines.filter(|(number, line)| looks_secret(line) || (is_password_file && *number == 1));
        places.extend(suspects.map(|(number, _)| format!("{path}:{number}")));
    }
    places
}

fn looks_secret(line: &str) -> bool {
    let has_login = |address: &str| {
        let authority = address.split(['/', ' ']).next().unwrap_or_default();
        authority.split_once('@').is_some_and(|(login, _)| login.contains(':') && !login.contains('{'))
    };
    let sets = |name| line.split(name).skip(1).any(is_given_a_value);
    line.contains("private key-----") || line.split("://").skip(1).any(has_login) || SECRET_NAMES.into_iter().any(sets)
}

/// Whether what follows part of a name goes on to give it a value of its own.
fn is_given_a_value(after: &str) -> bool {
    let after = after.trim_start_matches(|it: char| it.is_alphanumeric() || "_-".contains(it));
    let after = after.trim_start_matches(['"', '\'', ' ']);
    after
        .strip_prefix([':', '='])
        .map(|value| value.trim_matches([' ', '"', '\'', ',']))
        .is_some_and(|value| !["", "true", "false", "yes", "no", "null"].contains(&value) && !value.starts_with("{{"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_suspect_and_references_are_not() {
        let vars = "db_password: hunter2\nalias_password: \"{{ db_password }}\"\nuse_token: true\nsecret: ''\n\
                    proxy: http://me:pw@proxy:3128\nmirror: http://mirror:80/a@b\n-----BEGIN RSA PRIVATE KEY-----\n\
                    - {name: a, \"Password\": \"x\"}\nproxy_pass http://app:80;";
        let project =
            Project::example("demo", [("a.yml", vars), ("hosts", "a ansible_ssh_pass=x"), (".vault-pass", "x")]);
        assert_eq!(places(&project), [".vault-pass:1", "a.yml:1", "a.yml:5", "a.yml:7", "a.yml:8", "hosts:1"]);
    }
}

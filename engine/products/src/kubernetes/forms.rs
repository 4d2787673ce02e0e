//! The forms that Kubernetes asks of names and other text.

use super::scalars;

#[derive(Clone, Copy)]
pub(super) struct TextForm {
    /// As the table of constraints names it.
    name: &'static str,
    test: fn(&str) -> bool,
    rule: &'static str,
}

impl TextForm {
    pub fn named(name: &str) -> Option<Self> {
        FORMS.iter().find(|form| form.name == name).copied()
    }

    pub fn fits(self, text: &str) -> bool {
        (self.test)(text)
    }

    /// It follows "but".
    pub fn rule(self) -> &'static str {
        self.rule
    }
}

macro_rules! forms {
    ($($constant:ident $name:literal $test:expr, $rule:literal;)*) => {
        $(pub(super) const $constant: TextForm = TextForm { name: $name, test: $test, rule: $rule };)*
        const FORMS: &[TextForm] = &[$($constant),*];
    };
}

forms! {
    LABEL "label" is_label,
        "it must be up to 63 lowercase letters, digits or `-`, with a letter or digit at each end";
    LETTER_LABEL "letter-label" |text| is_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
        "it must be up to 63 lowercase letters, digits or `-`, from a letter to a letter or digit";
    SUBDOMAIN "subdomain" is_subdomain,
        "it must be a DNS name: up to 253 lowercase letters, digits, `-` or `.`, with a letter or digit at each end";
    WILDCARD_HOST "wildcard-host" is_wildcard_host,
        "it must be a lowercase DNS name, which may start with `*.`";
    PATH_SEGMENT "path-segment" |text| !text.contains(['/', '%']) && !matches!(text, "." | ".."),
        "it must hold no `/` or `%`, and not be `.` or `..`";
    QUALIFIED "qualified" is_qualified,
        "it must be up to 63 letters, digits, `-`, `_` or `.`, with a letter or digit at each end, after an optional DNS name and `/`";
    ANY_CASE_QUALIFIED "any-case-qualified" |text| is_qualified(&text.to_lowercase()),
        "it must be up to 63 letters, digits, `-`, `_` or `.`, with a letter or digit at each end, after an optional DNS name and `/`";
    LABEL_VALUE "label-value" |text| text.is_empty() || is_name_part(text),
        "a label's value is up to 63 letters, digits, `-`, `_` or `.`, with a letter or digit at each end";
    PORT_NAME "port-name" is_port_name,
        "a port's name is up to 15 lowercase letters, digits or single `-`, with at least one letter; a number takes no quotes";
    CONFIG_KEY "config-key" is_config_key, "it must be up to 253 letters, digits, `-`, `_` or `.`";
    STRICT_ENV_NAME "strict-env-name" |text| is_config_key(text) && !text.starts_with(|c: char| c.is_ascii_digit()),
        "it must be letters, digits, `-`, `_` or `.`, and not start with a digit";
    ENV_NAME "env-name" |text| text.chars().all(|c| c != '=' && matches!(c, ' '..='~')),
        "it must be printable ASCII without `=`";
    HEADER_NAME "header-name" |text| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
        "it must be letters, digits or `-`";
    SYSCTL "sysctl" is_sysctl, "it must be lowercase words joined by `.` or `/`";
    ADDRESS "ip" |text| scalars::address(text).is_some(), "it must be an IP address";
    NETWORK "cidr" |text| scalars::network(text).is_some(), "it must be a network, as in `10.0.0.0/16`";
    ADDRESS_OR_HOST "ip-or-host" |text| scalars::address(text).is_some() || is_wildcard_host(text),
        "it must be an IP address, or a lowercase DNS name that may start with `*.`";
    HOST_PORT "host-port" |text| scalars::host_and_port(text).is_some(), "it must be `host:port`, without a scheme";
    ENDPOINT "endpoint" is_endpoint, "it must be an IP address or a lowercase DNS name, with an optional port";
    BIND_ADDRESS "bind-address" is_bind_address, "it must be an IP address, with an optional port";
    ABSOLUTE_PATH "absolute" |text| text.starts_with(['/', '\\']) || text.get(1..2) == Some(":"),
        "it must be an absolute path";
    RELATIVE_PATH "relative" |text| !text.starts_with('/') && has_no_step_up(text),
        "it must be a relative path without `..`";
    DOWNWARD_PATH "no-step-up" has_no_step_up, "it must not hold `..`";
    HTTPS_URL "https" |text| text.starts_with("https://"), "it must start with `https://`";
    URL "url" |text| text.contains(':') && text.starts_with(|c: char| c.is_ascii_alphabetic()),
        "it must be a URL with a scheme";
    SOCKET "socket" |text| text.split_once("://").is_none_or(|(scheme, _)| matches!(scheme, "unix" | "npipe")),
        "it must start with `unix://`";
    IMAGE_REPOSITORY "image-repository" is_image_repository,
        "it must be a registry and a lowercase path, without a scheme or a tag";
    TOKEN "token" is_token, "a token is 6 and then 16 lowercase letters or digits, joined by `.`";
    TOKEN_GROUP "token-group" |text| text.starts_with("system:bootstrappers:"),
        "it must start with `system:bootstrappers:`";
    CERTIFICATE_KEY "certificate-key" |text| text.len() == 64 && text.chars().all(|c| c.is_ascii_hexdigit()),
        "it must be 64 hexadecimal digits";
    DURATION "duration" |text| scalars::duration(text).is_some(),
        "a duration is numbers with units, as in `30s` or `1h30m`; the largest unit is `h`";
    QUANTITY "quantity" |text| scalars::quantity(text).is_some(),
        "a quantity is a number with an optional suffix, as in `500m`, `200M` or `256Mi`";
    PERCENT "percent" |text| percent(text).is_some(), "it must be a number without quotes, or a percentage as in `25%`";
    BASE64 "base64" scalars::is_base64, "it must be Base64";
}

pub(super) fn percent(text: &str) -> Option<u32> {
    text.strip_suffix('%').filter(|number| !number.starts_with('+'))?.parse().ok()
}

fn is_lowercase_or_digit(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

/// Whether all of a text is of one class or of some marks, and its ends are of that class.
fn is_word(text: &str, class: fn(char) -> bool, marks: &str) -> bool {
    text.starts_with(class) && text.ends_with(class) && text.chars().all(|c| class(c) || marks.contains(c))
}

fn is_label(text: &str) -> bool {
    text.len() <= 63 && is_word(text, is_lowercase_or_digit, "-")
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|part| is_word(part, is_lowercase_or_digit, "-"))
}

fn is_wildcard_host(text: &str) -> bool {
    is_subdomain(text.strip_prefix("*.").unwrap_or(text))
}

fn is_name_part(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

fn is_qualified(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_name_part(name),
        None => is_name_part(text),
    }
}

fn is_port_name(text: &str) -> bool {
    text.len() <= 15 && is_label(text) && !text.contains("--") && text.contains(|c: char| c.is_ascii_lowercase())
}

fn is_config_key(text: &str) -> bool {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_plain && (1..=253).contains(&text.len()) && text != "." && !text.starts_with("..")
}

fn is_sysctl(text: &str) -> bool {
    text.split(['.', '/']).all(|part| is_word(part, is_lowercase_or_digit, "-_"))
}

fn has_no_step_up(text: &str) -> bool {
    text.split('/').all(|step| step != "..")
}

fn is_endpoint(text: &str) -> bool {
    let (host, port) = scalars::host_and_port(text).unwrap_or((text, ""));
    (port.is_empty() || scalars::port(port).is_some()) && (scalars::address(host).is_some() || is_subdomain(host))
}

fn is_bind_address(text: &str) -> bool {
    let (host, port) = scalars::host_and_port(text).unwrap_or((text, "1"));
    scalars::address(host).is_some() && scalars::port(port).is_some()
}

fn is_image_repository(text: &str) -> bool {
    let mut steps = text.split('/');
    let first = steps.next().unwrap_or_default();
    let (host, port) = scalars::host_and_port(first).unwrap_or((first, "1"));
    let is_registry = first.starts_with('[') || is_word(host, |c| c.is_ascii_alphanumeric(), "-_.");
    is_registry && port.parse::<u32>().is_ok() && steps.all(|step| is_word(step, is_lowercase_or_digit, "-_."))
}

fn is_token(text: &str) -> bool {
    let has_length = |part: &str, length| part.len() == length && part.chars().all(is_lowercase_or_digit);
    text.split_once('.').is_some_and(|(id, secret)| has_length(id, 6) && has_length(secret, 16))
}

//! Finds what one module call would download.

use std::net::IpAddr;

use kjinja_core::source::{Span, Wildcard};
use kjinja_core::value::Value;
use kjinja_modules::traits_of;
use kjinja_products::sources::{FetchKind, full_image_name, host_and_port, is_health_check, is_remote};
use kjinja_run::executor::{ActionCall, Moment};

use crate::rules::files::{WrittenFile, rendered_argument};
use crate::rules::findings::SECRET;
use crate::rules::output::{Formats, OutputFile, PLACEHOLDER_START};

/// Modules, and their argument that may be a URL.
const IMAGE_KEYS: [&str; 3] = ["image", "sandbox_image", "pause_image"];

pub(super) struct Download {
    pub kind: FetchKind,
    /// It may hold a password, so reports take [`Download::shown`].
    pub source: String,
    /// The argument, or the part of a template, that names it.
    pub span: Span,
}

/// The parts of `scheme://user@server/path`. An image has only the last two.
struct SourceAddress<'a> {
    scheme: &'a str,
    server: &'a str,
    path: &'a str,
}

impl Download {
    fn address(&self) -> SourceAddress<'_> {
        let (scheme, rest) = self.source.split_at(self.source.find("://").map_or(0, |at| at + "://".len()));
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let server = authority.rsplit('@').next().filter(|_| !scheme.is_empty()).unwrap_or(authority);
        SourceAddress { scheme, server, path }
    }

    /// The server with its port, or an image's registry.
    pub fn server(&self) -> &str {
        self.address().server
    }

    pub fn has_unknown_server(&self) -> bool {
        // A shell or another program fills in the rest.
        self.server().contains(PLACEHOLDER_START) || self.server().contains(['$', '{'])
    }

    /// An image without a registry is Docker Hub's, so a glob may name it in either way.
    pub fn matches(&self, glob: &Wildcard) -> bool {
        glob.matches(&self.without_user()) || (self.kind.is_image() && glob.matches(&full_image_name(&self.source)))
    }

    /// Whether it is a request that only asks how a server is.
    pub fn is_health_check(&self, call: &ActionCall) -> bool {
        let is_given =
            |name| call.args.field(name).is_some_and(|value| !matches!(value, Value::None | Value::Bool(false)));
        if &*call.module != "uri" || is_given("dest") {
            return false;
        }
        let is_head = call.args.field("method").is_some_and(|method| method.to_text().eq_ignore_ascii_case("head"));
        let only_knocks = matches!(self.address().path, "" | "/") && !is_given("return_content");
        is_head || only_knocks || is_health_check(&self.source)
    }

    pub fn without_user(&self) -> String {
        let SourceAddress { scheme, server, path } = self.address();
        [scheme, server, path].concat()
    }

    /// Projects put `no_log` on downloads for the sake of credentials, so a download's path stays. An API's may be one.
    pub fn shown(&self, call: &ActionCall) -> String {
        let SourceAddress { scheme, server, path } = self.address();
        let secret_from = if &*call.module == "uri" { path.find('/').or(path.find('?')) } else { path.find('?') };
        match secret_from.filter(|_| call.is_secret) {
            Some(at) => [scheme, server, &path[..=at], SECRET].concat(),
            None => self.without_user(),
        }
    }

    /// Whether it only asks this host, or another of the inventory, as a health check does.
    pub fn stays_inside(&self, at: Moment<'_>) -> bool {
        let (host, _) = host_and_port(self.server());
        let state = &at.view.state;
        host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified())
            || state.inventory().find(host).is_some()
            || state.machines().is_hosts_address(host)
    }
}

pub(super) fn downloads(at: Moment<'_>, call: &ActionCall, formats: &Formats) -> Vec<Download> {
    let mut found = Vec::new();
    if is_removal(call) {
        return found;
    }
    let argument =
        |kind, name: &str, source| Download { kind, source, span: at.step.task.action.arg_span(name).clone() };
    let traits = traits_of(&call.module);
    let given = |word| {
        let name = traits.value(word)?;
        Some((name, call.args.field(name)?.to_text()))
    };
    if let Some((name, url)) =
        given("url").filter(|(name, url)| is_remote(url) || (*name == "url" && !url.starts_with("file:")))
    {
        found.extend(
            Some(argument(FetchKind::Url, name, url)).filter(|url| &*call.module != "uri" || !url.stays_inside(at)),
        );
    }
    found.extend(given("image").map(|(name, image)| argument(FetchKind::Image, name, image)));
    for name in ["name", "pkg", "package"].into_iter().filter(|_| traits.has("packages")) {
        let kind = |package: &str| if is_remote(package) { FetchKind::Url } else { FetchKind::Package };
        found.extend(call.args.field(name).into_iter().flat_map(packages).map(|it| argument(kind(&it), name, it)));
    }
    if let Some(file) = WrittenFile::of(at, call).filter(|file| formats.of(&file.dest).is_some()) {
        found.extend(images(&OutputFile { dest: &file.dest, rendered: &file.rendered }, at));
    }
    // A manifest may be piped into a command instead.
    if let Some(rendered) = rendered_argument(at, call, "stdin") {
        found.extend(images(&OutputFile { dest: "stdin", rendered: &rendered }, at));
    }
    found
}

pub(super) fn is_removal(call: &ActionCall) -> bool {
    matches!(call.args.field("state").and_then(Value::as_str), Some("absent" | "removed"))
}

fn packages(names: &Value) -> Vec<String> {
    match &names.usual_shape().unwrap_or_else(|| names.clone()) {
        Value::None => Vec::new(),
        Value::List(names) => names.iter().flat_map(packages).collect(),
        name => name.to_text().split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect(),
    }
}

/// Reads lines rather than the parsed file, so that manifests inside a ConfigMap count, and broken files too.
fn images(file: &OutputFile, at: Moment<'_>) -> Vec<Download> {
    let (mut found, mut end) = (Vec::new(), 0);
    for line in file.rendered.text.split_inclusive('\n') {
        end += line.len();
        let Some((key, value)) = line.split_once([':', '=']) else { continue };
        let key = key.trim_matches([' ', '\t', '-', '"']);
        // containerd 2 names its pause image `sandbox`, a word that has other uses too.
        if !(IMAGE_KEYS.contains(&key) || (key == "sandbox" && value.contains('/') && value.contains(':'))) {
            continue;
        }
        let image = value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'', ',']);
        if image.starts_with(|c: char| c.is_alphanumeric() || c == '_') && !image.contains(' ') && image != "null" {
            let offset = end - value.len() + value.find(image).unwrap_or(0);
            let span = file.origin(offset).unwrap_or_else(|| at.step.task.action.name.span.clone());
            found.push(Download { kind: FetchKind::Image, source: image.to_owned(), span });
        }
    }
    found
}

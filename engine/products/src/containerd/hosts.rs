//! A registry's `hosts.toml`. containerd drops the whole of a file that it cannot decode, and pulls from upstream.

use kjinja_core::source::near_miss;

use super::{check_choice, check_duration, refuse_type};
use crate::document::{Content, Field};
use crate::{Complaints, Reaction, go};

const HOST_KEYS: [&str; 7] = ["capabilities", "ca", "client", "skip_verify", "header", "override_path", "dial_timeout"];
const CAPABILITIES: [&str; 4] = ["pull", "resolve", "push", "referrers"];

pub fn check(root: Field<'_>, complaints: &mut Complaints) {
    check_host(root, &["server", "host"], complaints);
    let server = root.get("server");
    expect(server, Content::Text, "text", complaints);
    if let Some(fault) = server.text().and_then(address_fault) {
        complaints.refuse(server, format!("is {}, but {fault}", server.shown()));
    }
    let hosts = root.get("host");
    expect(hosts, Content::Map, "a table", complaints);
    if hosts.is_missing() && root.entries().next().is_some() {
        complaints
            .add(
                Reaction::MayRefuse,
                String::new(),
                root.place(),
                "there is no `host` table, which containerd 1 needs".into(),
            )
            .help("put these settings under `[host.\"https://REGISTRY\"]`");
    }
    for (address, host) in hosts.entries() {
        if let Some(fault) = address_fault(address) {
            complaints.against_key(Reaction::Refuses, host, format!("is no URL: {fault}"));
        }
        expect(host, Content::Map, "a table", complaints);
        check_host(host, &[], complaints);
    }
}

fn address_fault(address: &str) -> Option<&'static str> {
    // Whatever does not start with `http` gets `https://` before it.
    if !address.starts_with("http") {
        return go::url_fault(address);
    }
    go::url_fault(address.split_once("://")?.1)
}

fn expect(field: Field<'_>, content: Content, wanted: &str, complaints: &mut Complaints) {
    if field.is_set() && field.content() != content {
        refuse_type(field, wanted, complaints);
    }
}

fn expect_texts(field: Field<'_>, complaints: &mut Complaints) {
    if field.content() != Content::List {
        expect(field, Content::Text, "text", complaints);
    }
    for item in field.items() {
        expect(item, Content::Text, "text", complaints);
    }
}

fn check_host(host: Field<'_>, further_keys: &[&str], complaints: &mut Complaints) {
    let keys = [&HOST_KEYS, further_keys].concat();
    for (key, value) in host.entries() {
        if !keys.iter().any(|known| known.eq_ignore_ascii_case(key)) {
            let help = near_miss(key, &keys).map(|meant| format!("did you mean `{meant}`?"));
            complaints.against_key(Reaction::Ignores, value, "is no setting of `hosts.toml` in this place").help = help;
        }
    }
    let capabilities = host.get("capabilities");
    expect(capabilities, Content::List, "a list", complaints);
    for capability in capabilities.items() {
        expect(capability, Content::Text, "text", complaints);
        check_choice(capability, &CAPABILITIES, complaints);
        if capability.text() == Some("") {
            complaints.refuse(capability, "is empty");
        }
    }
    for switch in [host.get("skip_verify"), host.get("override_path")] {
        if switch.is_set() && switch.boolean().is_none() {
            refuse_type(switch, "`true` or `false`", complaints);
        }
    }
    expect_texts(host.get("ca"), complaints);
    check_client(host.get("client"), complaints);
    expect(host.get("header"), Content::Map, "a table", complaints);
    for (_, value) in host.get("header").entries() {
        expect_texts(value, complaints);
    }
    check_duration(host.get("dial_timeout"), complaints);
}

fn check_client(client: Field<'_>, complaints: &mut Complaints) {
    if client.content() != Content::List {
        expect(client, Content::Text, "text", complaints);
    }
    for pair in client.items() {
        expect_texts(pair, complaints);
        if pair.content() == Content::List && pair.is_closed() && pair.items().count() != 2 {
            complaints.refuse(pair, "must be a pair: a certificate and its key");
        }
    }
}

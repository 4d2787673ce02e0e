//! The filters and tests of `ansible.builtin`, and the list of all families of Ansible's plugins.

pub(super) mod choices;
mod dates;
pub(super) mod dicts;
pub(super) mod documents;
pub(super) mod encodings;
pub(super) mod lists;
pub(super) mod merge;
mod numbers;
mod passwords;
mod paths;
mod patterns;
pub(super) mod random;
mod results;
mod secrets;
mod set_order;
pub(super) mod sets;
mod text;
mod urls;

use super::PluginKind::{self, Filter, Lookup, Test};
use super::{Builtin, Family, community, lookups, network};

const fn builtin(kind: PluginKind, members: &'static [Builtin]) -> Family {
    Family { collection: "ansible.builtin", kind, members }
}

const fn general(kind: PluginKind, members: &'static [Builtin]) -> Family {
    Family { collection: "community.general", kind, members }
}

const fn utils(kind: PluginKind, members: &'static [Builtin]) -> Family {
    Family { collection: "ansible.utils", kind, members }
}

/// The address filters lived here first, and it still passes their names on.
const fn netcommon(members: &'static [Builtin]) -> Family {
    Family { collection: "ansible.netcommon", kind: Filter, members }
}

pub(super) const FAMILIES: &[Family] = &[
    builtin(Filter, choices::FILTERS),
    builtin(Filter, dates::FILTERS),
    builtin(Filter, dicts::FILTERS),
    builtin(Filter, documents::FILTERS),
    builtin(Filter, encodings::FILTERS),
    builtin(Filter, lists::FILTERS),
    builtin(Filter, numbers::FILTERS),
    builtin(Filter, passwords::FILTERS),
    builtin(Filter, paths::FILTERS),
    builtin(Filter, patterns::FILTERS),
    builtin(Filter, random::FILTERS),
    builtin(Filter, secrets::FILTERS),
    builtin(Filter, sets::FILTERS),
    builtin(Filter, text::FILTERS),
    builtin(Filter, urls::FILTERS),
    builtin(Filter, lookups::disk::FILTERS),
    builtin(Test, choices::TESTS),
    builtin(Test, numbers::TESTS),
    builtin(Test, patterns::TESTS),
    builtin(Test, results::TESTS),
    builtin(Test, secrets::TESTS),
    builtin(Test, sets::TESTS),
    builtin(Test, urls::TESTS),
    builtin(Test, lookups::disk::TESTS),
    builtin(Lookup, lookups::files::LOOKUPS),
    builtin(Lookup, lookups::first_found::LOOKUPS),
    builtin(Lookup, lookups::loops::LOOKUPS),
    builtin(Lookup, lookups::outside::LOOKUPS),
    builtin(Lookup, lookups::sequence::LOOKUPS),
    builtin(Lookup, lookups::tables::LOOKUPS),
    builtin(Lookup, lookups::variables::LOOKUPS),
    utils(Filter, network::ipaddr::FILTERS),
    utils(Filter, network::arithmetic::FILTERS),
    utils(Filter, network::notation::FILTERS),
    utils(Filter, network::notation::LATER_FILTERS),
    utils(Filter, community::fact_diff::FILTERS),
    utils(Filter, community::keys::UTILS_FILTERS),
    utils(Filter, community::positions::FILTERS),
    utils(Test, network::classes::TESTS),
    utils(Lookup, community::positions::LOOKUPS),
    netcommon(network::notation::FILTERS),
    netcommon(network::ipaddr::FILTERS),
    netcommon(network::arithmetic::FILTERS),
    general(Filter, community::json_query::FILTERS),
    general(Filter, community::collections::FILTERS),
    general(Filter, community::formats::FILTERS),
    general(Filter, community::keys::GENERAL_FILTERS),
    general(Filter, &[paths::PATH_JOIN]),
    general(Filter, documents::YAML_WRITERS),
    general(Lookup, lookups::files::COMMUNITY_LOOKUPS),
    general(Lookup, lookups::variables::COMMUNITY_LOOKUPS),
    general(Lookup, lookups::loops::COMMUNITY_LOOKUPS),
    general(Lookup, lookups::dependent::LOOKUPS),
    general(Lookup, lookups::outside::COMMUNITY_LOOKUPS),
];

/// The namespaces of the collections that come with the `ansible` package.
pub(super) const PACKAGED_NAMESPACES: &str = "
    amazon ansible arista awx azure check_point chocolatey cisco cloud cloudscale_ch community containers cyberark
    dellemc everpure f5networks fortinet frr gluster google grafana graphiant hetzner hitachivantara hpe ibm
    ieisystem infinidat infoblox inspur junipernetworks kaytus kubernetes kubevirt lowlydba mellanox microsoft
    netapp netapp_eseries netbox ngine_io openstack openvswitch ovirt pcg purestorage ravendb sensu servicenow
    splunk t_systems_mms telekom_mms theforeman vmware vultr vyos wti";

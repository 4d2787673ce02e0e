//! The conventions of kubespray's inventories, and how to know its checkout.

/// The variable that holds a host's address in the cluster's own network.
pub const NODE_ADDRESS: &str = "ip";
pub const NODE_ADDRESS_V6: &str = "ip6";

pub const CLUSTER: &str = "k8s_cluster";
pub const CONTROL_PLANE: &str = "kube_control_plane";
pub const WORKERS: &str = "kube_node";
pub const ETCD: &str = "etcd";

/// The playbook that installs a cluster.
pub const PLAYBOOK: &str = "cluster.yml";
/// Every release has all of these.
pub const SIGNS: [&str; 3] = [PLAYBOOK, "roles/kubernetes", "roles/etcd"];
/// The inventories that come with it. The first has a host.
pub const SAMPLE_INVENTORIES: [&str; 2] = ["inventory/local", "inventory/sample"];

//! Rebuilds the binary when an example that it embeds appears or goes.

fn main() {
    println!("cargo::rerun-if-changed=test-inventories");
}

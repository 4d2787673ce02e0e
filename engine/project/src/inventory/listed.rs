//! Adds the hosts and groups that another product's file lists.

use kjinja_core::source::Result;
use kjinja_products::host_list::HostList;

use super::Inventory;
use super::groups::ALL;

pub(super) fn add(inventory: &mut Inventory, list: &HostList) -> Result<()> {
    for listed in &list.hosts {
        let host = inventory.declare_host(&listed.name, None, Some(&listed.span))?;
        inventory.join(host, ALL)?;
        for variable in &listed.variables {
            inventory.set_host_variable(host, &variable.name, variable.value.clone(), &variable.span);
        }
    }
    for listed in &list.groups {
        let group = inventory.declare_group(&listed.name, listed.span.as_ref())?;
        for name in &listed.children {
            let child = inventory.declare_group(name, None)?;
            inventory.add_child(group, child)?;
        }
        for name in &listed.hosts {
            if let Some(&host) = inventory.host_ids.get(name.as_str()) {
                inventory.join(host, group)?;
            }
        }
        for variable in &listed.variables {
            inventory.set_group_variable(group, &variable.name, variable.value.clone(), &variable.span)?;
        }
    }
    Ok(())
}

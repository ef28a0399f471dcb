//! Finds devices by name or by drawn label, and the fabric whose drawing shows each.

use serde::{Deserialize, Serialize};

use super::selection::BoxKey;
use crate::design::{Design, FabricId};
use crate::pipeline::wire::{DeviceId, DeviceNames, PortMap};
use crate::presentation::topology::FabricTopology;

/// The most devices that a search lists.
const MAX_FOUND_DEVICES: usize = 8;

/// A device whose name matches a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundDevice {
    pub name: String,
    /// The fabric to show it in.
    pub fabric: FabricId,
    pub key: BoxKey,
}

/// Lists the first drawn devices whose names match a text. A host that is on the `shown` fabric is
/// found there, and a switch in its own fabric. A label such as `S7` finds that fabric's switches.
pub fn find_devices(
    design: &Design,
    map: &PortMap,
    text: &str,
    shown: FabricId,
) -> Vec<FoundDevice> {
    let names = DeviceNames::new(design, map);
    let mut found = Vec::new();

    let mut matches = switches_labelled(design, map, text.trim(), shown);
    if matches.is_empty() {
        matches = names.search(text, usize::MAX);
    }

    // Planned and unwired devices match too, so the limit applies only once those are left out.
    for device in matches {
        if map.is_installed(device)
            && let Some(fabric) = fabric_to_show(design, device, shown)
        {
            let own_fabric = design.fabric_of_switch(design.groups[device.group()].id);
            let is_host = own_fabric.is_none();

            found.push(FoundDevice {
                name: names.name(device),
                fabric,
                key: BoxKey { device, is_host },
            });
        }

        if found.len() == MAX_FOUND_DEVICES {
            break;
        }
    }
    found
}

/// Lists a fabric's switches that are drawn with a label. The fabric is read only for a text that
/// could be one, which is a letter and then a number.
fn switches_labelled(
    design: &Design,
    map: &PortMap,
    text: &str,
    fabric: FabricId,
) -> Vec<DeviceId> {
    let number = text.strip_prefix(|first: char| first.is_ascii_alphabetic());

    match number.map(str::parse::<u32>) {
        Some(Ok(_)) => FabricTopology::new(design, map, fabric).switches_labelled(text),
        _ => Vec::new(),
    }
}

/// Chooses among the fabrics that a device is in. An unwired host is in none.
fn fabric_to_show(design: &Design, device: DeviceId, shown: FabricId) -> Option<FabricId> {
    let group = design.groups[device.group()].id;
    if let Some(fabric) = design.fabric_of_switch(group) {
        return Some(fabric.id);
    }

    let has_group = |fabric: &FabricId| {
        design
            .bundles_on(*fabric)
            .any(|bundle| bundle.from == group)
    };
    let all_fabrics = design.fabrics.iter().map(|fabric| fabric.id);
    std::iter::once(shown).chain(all_fabrics).find(has_group)
}

//! The RoCE settings in `closplan report`.

use closplan_core::design::Design;
use closplan_core::pipeline::roce::SwitchRoceConfig;
use serde_json::{Value, json};

use crate::table::section;

/// Describes the RoCE settings of each switch group that has them.
pub fn settings_json(design: &Design, configs: &[SwitchRoceConfig]) -> Value {
    configs
        .iter()
        .map(|config| config_json(design, config))
        .collect()
}

/// Formats a row of RoCE settings for each switch group that has them.
pub fn table(design: &Design, configs: &[SwitchRoceConfig]) -> String {
    let rows = configs.iter().map(|config| config.row(design));
    section("RoCE settings", SwitchRoceConfig::COLUMNS, rows)
}

/// Describes one switch group's settings, with the headroom of each kind of port.
fn config_json(design: &Design, config: &SwitchRoceConfig) -> Value {
    // A port's PFC headroom depends on its speed and on the length of its cable.
    let ports = config.ports.iter().map(|(gbps, metres, headroom)| {
        json!({
            "gbps": gbps,
            "metres": metres,
            "headroom_bytes": headroom.bytes,
            "estimated": headroom.is_estimate,
        })
    });

    json!({
        "name": design.group_and_fabric(config.group),
        "model": design.group(config.group).map(|group| &group.model),
        "mtu": config.mtu,
        "priority": config.priority,
        "dcbx": config.dcbx,
        "dscp": config.dscp.data,
        "cnp_dscp": config.dscp.cnp,
        "ecn_fill": config.ecn_fill,
        "ecn_estimated": config.is_ecn_estimate,
        "ecn_min_bytes": config.ecn.min,
        "ecn_max_bytes": config.ecn.max,
        "ecn_probability": config.ecn.probability,
        "ports": ports.collect::<Value>(),
        "headroom_bytes": config.headroom,
        "buffer_bytes": config.buffer.as_ref().map(|buffer| buffer.value),
    })
}

//! The topology as DOT, for Cumulus PTM's cabling checks and for NVIDIA Air.

use closplan_core::document::Tier;
use closplan_core::schedule::port_name;
use closplan_core::wire::End;

use crate::Settings;
use crate::built::{Built, device};
use crate::text::{plain, slug};

pub fn write(built: &Built, settings: &Settings) -> String {
    let mut lines: Vec<String> = built.caution().iter().map(|caution| format!("// {caution}")).collect();
    // A `strict` graph would merge parallel links.
    lines.push(format!("graph \"{}\" {{", slug(&built.project.name, "closplan")));
    for own in built.devices() {
        let (function, image) = match built.tier(own.0) {
            Some(Tier::Spine | Tier::Core) => ("spine", &settings.switch_image),
            _ if built.model(own.0).is_switch() => ("leaf", &settings.switch_image),
            _ => ("server", &settings.host_image),
        };
        let image = plain(image).replace(['"', '\\'], "");
        let image = if image.is_empty() { image } else { format!(" os=\"{image}\"") };
        lines.push(format!("  \"{}\" [function=\"{function}\"{image}]", built.name(own)));
    }
    let end = |end: End| {
        let port = port_name(&built.analysis.map, end).unwrap_or_default();
        format!("\"{}\":\"{port}\"", built.name(device(end)))
    };
    lines.extend(built.links().iter().map(|link| format!("  {} -- {}", end(link.upper), end(link.lower))));
    lines.join("\n") + "\n}\n"
}

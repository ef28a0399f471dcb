//! Where a design now differs from the template that it was started from.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::json;
use crate::base::text::join_as_list;
use crate::base::units::{Gbps, Ratio};
use crate::catalog::Catalog;
use crate::design::{Design, Project};
use crate::wizard::find_template;

/// Gives one sentence for each difference. Names and card positions do not count.
pub fn template_differences(project: &Project) -> Vec<String> {
    let Some(template) = template_project(project) else {
        return Vec::new();
    };

    let catalog = project.catalog();
    let original = template.design();
    let current = project.design();

    [
        compare(
            catalog,
            &fabric_snapshots(original),
            &fabric_snapshots(current),
        ),
        compare(
            catalog,
            &group_snapshots(original),
            &group_snapshots(current),
        ),
        compare(
            catalog,
            &bundle_snapshots(original, current),
            &bundle_snapshots(current, original),
        ),
    ]
    .concat()
}

/// The template that the shown design was started from, as it would open today.
fn template_project(project: &Project) -> Option<Project> {
    let id = project.design().template.as_deref()?;
    find_template(id).ok()?.project().ok()
}

/// A fabric, group or bundle as its saved settings, so that no setting can be overlooked.
struct SettingsSnapshot {
    /// What identifies it in both designs.
    key: String,
    title: String,
    settings: Map<String, Value>,
}

impl SettingsSnapshot {
    /// Takes an item's settings from its saved form, without its id and its name, which are no
    /// departures.
    fn new(key: String, title: String, item: &impl Serialize) -> Self {
        let mut settings = match json::to_value(item) {
            Value::Object(settings) => settings,
            _ => Map::new(),
        };

        // A switch group's settings are compared one by one, like the group's others.
        if let Some(Value::Object(switch_settings)) = settings.remove("switch") {
            settings.extend(switch_settings);
        }
        settings.remove("id");
        settings.remove("name");

        Self {
            key,
            title,
            settings,
        }
    }
}

fn fabric_snapshots(design: &Design) -> Vec<SettingsSnapshot> {
    design
        .fabrics
        .iter()
        .map(|fabric| SettingsSnapshot::new(fabric.id.0.to_string(), fabric.name.clone(), fabric))
        .collect()
}

fn group_snapshots(design: &Design) -> Vec<SettingsSnapshot> {
    design
        .groups
        .iter()
        .map(|group| {
            SettingsSnapshot::new(group.id.0.to_string(), design.group_title(group.id), group)
        })
        .collect()
}

/// Takes the bundles whose groups are in both designs. They are matched by their ends and ports,
/// and not by id.
fn bundle_snapshots(design: &Design, other_design: &Design) -> Vec<SettingsSnapshot> {
    let mut snapshots = Vec::new();

    for bundle in &design.bundles {
        // The bundles of a group that was added or removed go without saying.
        if other_design.group(bundle.from).is_none() || other_design.group(bundle.to).is_none() {
            continue;
        }

        let key = format!("{:?}", (bundle.from, bundle.to, bundle.ports));
        let title = format!(
            "The link from {} to {}",
            design.group_title(bundle.from),
            design.group_title(bundle.to)
        );
        snapshots.push(SettingsSnapshot::new(key, title, bundle));
    }

    snapshots
}

/// Words what was removed or changed, and then what was added.
fn compare(
    catalog: Catalog,
    original: &[SettingsSnapshot],
    current: &[SettingsSnapshot],
) -> Vec<String> {
    let mut sentences = Vec::new();

    for old in original {
        match current.iter().find(|new| new.key == old.key) {
            Some(new) => sentences.extend(changed_settings(catalog, old, new)),
            None => sentences.push(format!("{} is removed.", old.title)),
        }
    }

    for new in current {
        if original.iter().all(|old| old.key != new.key) {
            sentences.push(format!("{} is added.", new.title));
        }
    }

    sentences
}

/// Gives a sentence for each setting that differs, or that only one of the two has.
fn changed_settings(
    catalog: Catalog,
    old: &SettingsSnapshot,
    new: &SettingsSnapshot,
) -> Vec<String> {
    let added_keys = new
        .settings
        .keys()
        .filter(|key| !old.settings.contains_key(*key));
    let mut sentences = Vec::new();

    for key in old.settings.keys().chain(added_keys) {
        let old_value = old.settings.get(key);
        let new_value = new.settings.get(key);
        if old_value == new_value {
            continue;
        }

        let setting = match key.as_str() {
            "gbps" => "speed".to_owned(),
            "nics" => "the choice of NICs".to_owned(),
            _ => key.replace('_', " "),
        };
        sentences.push(format!(
            "{}: {setting} is {}, where the template has {}.",
            new.title,
            describe_value(catalog, key, new_value),
            describe_value(catalog, key, old_value)
        ));
    }

    sentences
}

/// Words a saved setting. One that is at its default is not saved, and so has no value.
fn describe_value(catalog: Catalog, key: &str, value: Option<&Value>) -> String {
    match (key, value) {
        ("planes", None) => "1".to_owned(),
        ("attach", None) => "block".to_owned(),
        ("routing", None) => "ecmp".to_owned(),
        ("flow_control", None) => "ideal".to_owned(),
        ("technology", None) => "ethernet".to_owned(),
        ("overlay" | "planned" | "pooled_storage", None) => "none".to_owned(),
        (_, None) => "the default".to_owned(),
        ("model", Some(Value::String(id))) => catalog
            .model(id)
            .map_or(id.clone(), |model| model.name.clone()),
        ("ratio", Some(ratio)) => Ratio(ratio.as_f64().unwrap_or(1.0)).exact(),
        ("gbps", Some(speed)) => Gbps(speed.as_u64().unwrap_or(0)).port_speed_label(),
        ("overlay", Some(_)) => "EVPN/VXLAN".to_owned(),
        ("nics", Some(Value::Object(slots))) => describe_nics(catalog, slots),
        ("links", Some(_)) => "a list".to_owned(),
        (_, Some(other)) => other
            .to_string()
            .replace(['"', '{', '}'], "")
            .replace(':', ": "),
    }
}

/// Words the NIC that was chosen for each slot.
fn describe_nics(catalog: Catalog, nic_ids_by_slot: &Map<String, Value>) -> String {
    let choices = nic_ids_by_slot.iter().map(|(slot, id)| {
        let nic = id.as_str().and_then(|id| catalog.nic(id));
        let name = nic.map_or("a card", |nic| &nic.name);
        format!("{name} for {slot}")
    });

    join_as_list(choices, "and")
}

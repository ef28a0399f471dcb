//! Gathers a device type's interfaces into ranges of similar cages.

use std::collections::BTreeSet;

use closplan_core::base::text::format_count;
use closplan_core::base::units::Gbps;
use closplan_core::catalog::{FormFactor, Role};
use serde_json::Value;

use super::interface_types::{known_ethernet_type, parse_slug};
use super::proposal::{InterfacePurpose, InterfaceRange};
use super::yaml;

/// The words in an interface's name or description that suggest a management port.
const MANAGEMENT_WORDS: [&str; 6] = ["mgmt", "management", "bmc", "ipmi", "idrac", "oob"];
/// A faster port is taken for a management port only if the file flags it as one.
const MAX_UNFLAGGED_MANAGEMENT_SPEED: Gbps = Gbps(1);
/// Fewer names than this are never read as twin-port cages.
const MIN_TWIN_PORTS: usize = 8;

/// Gathers interfaces into ranges, in the file's order. Each range's purpose is data or management.
pub fn read(interfaces: &[Value], warnings: &mut Vec<String>) -> Vec<InterfaceRange> {
    let sets = gather_similar(interfaces, warnings);
    sets.iter()
        .filter_map(|set| to_range(set, warnings))
        .collect()
}

/// Interfaces that are to form one range.
struct SimilarInterfaces {
    key: RangeKey,
    names: Vec<String>,
}

/// What the interfaces of a range share.
#[derive(PartialEq)]
struct RangeKey {
    slug: String,
    name_without_digits: String,
    is_management: bool,
}

/// Sorts the interfaces into sets of similar ones, and leaves out incomplete and repeated ones.
fn gather_similar(interfaces: &[Value], warnings: &mut Vec<String>) -> Vec<SimilarInterfaces> {
    let mut sets: Vec<SimilarInterfaces> = Vec::new();
    let mut seen_names = BTreeSet::new();

    for (number, interface) in (1..).zip(interfaces) {
        let name = yaml::text(&interface["name"]);
        let slug = yaml::text(&interface["type"]);
        let Some((name, slug)) = name.zip(slug) else {
            warnings.push(format!(
                "Interface {number} lacks a name or a type, and is left out."
            ));
            continue;
        };
        if !seen_names.insert(name.clone()) {
            warnings.push(format!("{name} is listed twice, and is counted once."));
            continue;
        }

        let mut is_management = interface["mgmt_only"] == true;
        if !is_management && looks_like_management_port(interface, &name, &slug) {
            is_management = true;
            warnings.push(format!(
                "{name} is not flagged `mgmt_only`, but is read as a management port."
            ));
        }

        let key = RangeKey {
            slug,
            name_without_digits: name.replace(|letter: char| letter.is_ascii_digit(), ""),
            is_management,
        };
        match sets.iter_mut().rfind(|set| set.key == key) {
            Some(set) => set.names.push(name),
            None => sets.push(SimilarInterfaces {
                key,
                names: vec![name],
            }),
        }
    }
    sets
}

/// Returns whether an interface is slow, and is named or described as a management port.
fn looks_like_management_port(interface: &Value, name: &str, slug: &str) -> bool {
    let is_slow = parse_slug(slug).is_some_and(|port| port.gbps <= MAX_UNFLAGGED_MANAGEMENT_SPEED);
    let description = yaml::text(&interface["description"]).unwrap_or_default();
    let text = format!("{name} {description}").to_lowercase();

    is_slow && MANAGEMENT_WORDS.iter().any(|word| text.contains(word))
}

/// Turns a set of interfaces into a range, or warns and returns `None` if their type is unknown.
fn to_range(set: &SimilarInterfaces, warnings: &mut Vec<String>) -> Option<InterfaceRange> {
    let slug = &set.key.slug;
    let span = match &set.names[..] {
        [first, .., last] => format!("{first} to {last}"),
        names => names.concat(),
    };
    let Some(interface_type) = parse_slug(slug) else {
        warnings.push(format!(
            "{span}: `{slug}` is not a kind of cabled port that Closplan knows, and is left out."
        ));
        return None;
    };

    let purpose = if set.key.is_management {
        InterfacePurpose::Role(Role::Management)
    } else {
        InterfacePurpose::Data
    };
    let interface_count = set.names.len() as u32;
    let mut range = InterfaceRange {
        names: span,
        slug: slug.clone(),
        listed: interface_count,
        gbps: interface_type.gbps,
        form: interface_type.form,
        ports_per_cage: 1,
        cages: interface_count,
        purpose,
    };

    warn_about_type(&range, warnings);
    pair_twin_ports(&mut range, &set.names, warnings);
    Some(range)
}

/// Warns if a range's type had to be interpreted.
fn warn_about_type(range: &InterfaceRange, warnings: &mut Vec<String>) {
    let span = &range.names;
    let slug = &range.slug;
    let speed = range.gbps.port_speed_label();

    if range.is_infiniband() {
        let has_no_width = slug.matches('-').count() == 1;
        if has_no_width {
            warnings.push(format!(
                "{span}: `{slug}` names one lane in NetBox, but is read as a whole {speed} port."
            ));
        }
    } else if known_ethernet_type(slug).is_none() {
        let form = range.form.label();
        warnings.push(format!(
            "{span}: `{slug}` is not a usual NetBox type, and is read as {speed} {form}."
        ));
    }
}

/// Puts two ports in each cage of an OSFP range whose names pair up, and says so in a warning.
fn pair_twin_ports(range: &mut InterfaceRange, names: &[String], warnings: &mut Vec<String>) {
    if !matches!(
        range.form,
        FormFactor::Osfp | FormFactor::OsfpFlat | FormFactor::OsfpFlatXdr
    ) {
        return;
    }
    let Some(cage_count) = count_twin_cages(names) else {
        return;
    };
    range.ports_per_cage = 2;
    range.cages = cage_count;

    let span = &range.names;
    let cages = format_count(cage_count, "twin port", "twin ports");
    warnings.push(format!(
        "{span}: the names pair up, so they are read as {cages}."
    ));

    let port_count = cage_count * range.ports_per_cage;
    if port_count > range.listed {
        warnings.push(format!(
            "{span}: the numbering runs over {port_count} ports, and only {} are listed.",
            range.listed
        ));
    }
}

/// Counts the cages behind names such as `sw3p1` and `sw3p2`, from the first cage's number to the
/// last. Returns `None` if the names do not pair up like that.
fn count_twin_cages(names: &[String]) -> Option<u32> {
    let mut port_numbers = BTreeSet::new();
    let mut cage_numbers = BTreeSet::new();
    for name in names {
        let mut numbers_from_end = name
            .rsplit(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse::<u16>().ok());
        port_numbers.insert(numbers_from_end.next()?);
        cage_numbers.insert(numbers_from_end.next()?);
    }

    let cage_count = u32::from(cage_numbers.last()? - cage_numbers.first()?) + 1;

    // Twin cages have two port numbers, and at least half of their ports must be listed.
    if port_numbers.len() != 2 || names.len() < MIN_TWIN_PORTS || cage_count > names.len() as u32 {
        return None;
    }
    Some(cage_count)
}

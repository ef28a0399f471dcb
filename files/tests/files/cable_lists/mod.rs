//! Cable lists as designs.

mod inference;
mod round_trips;
mod rows;

use closplan_core::base::InputError;
use closplan_core::base::units::Ratio;
use closplan_core::design::Project;
use closplan_core::design::finding::FindingCode;
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::cable_schedule::{CableEnd, all_cable_rows};
use closplan_core::wizard::{DesignAlternative, design_alternatives};
use closplan_files::import::cable_list::inference::ImportedNetwork;
use closplan_files::import::cable_list::{CableListOptions, read};

fn import_with(
    list: impl AsRef<[u8]>,
    options: &CableListOptions,
) -> Result<ImportedNetwork, InputError> {
    read(list.as_ref(), &[], options)?.network
}

fn import(list: impl AsRef<[u8]>) -> ImportedNetwork {
    import_with(list, &CableListOptions::default()).unwrap()
}

/// Each link's devices, ports and speed, sorted.
fn links(project: &Project) -> Vec<String> {
    let rows = all_cable_rows(project.design(), &analyse(project));
    let mut links: Vec<String> = rows
        .iter()
        .map(|row| {
            format!(
                "{} {} {} {} {}",
                row.from.device, row.from.port, row.to.device, row.to.port, row.speed.0
            )
        })
        .collect();
    links.sort();
    links
}

/// Returns each link with its ports given as cage and lanes, so that port names do not matter.
fn cage_links(project: &Project) -> Vec<String> {
    let rows = all_cable_rows(project.design(), &analyse(project));
    let end = |end: &CableEnd| {
        format!(
            "{} {}:{}-{}",
            end.device, end.cage, end.lanes.0, end.lanes.1
        )
    };
    rows.iter()
        .map(|row| format!("{} {} {}", end(&row.from), end(&row.to), row.speed.0))
        .collect()
}

fn odd_cabling(list: &str) -> Vec<String> {
    let findings = analyse(&import(list).project).summary.findings.into_iter();
    findings
        .filter(|finding| finding.code == FindingCode::OddCabling)
        .map(|finding| finding.message)
        .collect()
}

/// Two pods of two leaves under one spine. A leaf has two servers of four ports, and a spine two
/// links to the core.
fn three_tiers() -> String {
    let hosts = (0..32).map(|link| {
        format!(
            "gpu{},eth{},leaf{},swp{}\n",
            link / 4 + 1,
            link % 4,
            link / 16 * 2 + link % 2,
            link % 16 / 2 + 1
        )
    });
    let uplinks = (0..32).map(|link| {
        format!(
            "leaf{},swp{},spine{},swp{}\n",
            link / 8,
            link % 8 + 9,
            link / 16,
            link % 16 + 1
        )
    });
    let core = (0..4).map(|link| {
        format!(
            "spine{},swp{},core1,swp{}\n",
            link / 2,
            link % 2 + 17,
            link + 1
        )
    });
    "From,From port,To,To port\n".to_owned() + &hosts.chain(uplinks).chain(core).collect::<String>()
}

fn groups(network: &ImportedNetwork) -> Vec<String> {
    network
        .groups
        .iter()
        .map(|group| format!("{} {} {}", group.count, group.name, group.function))
        .collect()
}

/// Four servers of four ports on two leaves, which each have two links to one spine.
fn small(names: [&str; 3], down: fn(u32) -> String, up: fn(u32) -> String) -> String {
    let [host, leaf, spine] = names;
    let hosts = (0..16).map(|link| {
        format!(
            "{host}{},p{},{leaf}{},{}\n",
            link / 4 + 1,
            link % 4,
            link % 2 + 1,
            down(link / 2)
        )
    });
    let uplinks = (0..4).map(|link| {
        format!(
            "{spine}1,{},{leaf}{},{}\n",
            up(link),
            link % 2 + 1,
            up(30 + link / 2)
        )
    });
    "Source Device,Source Port,Destination Device,Destination Port\n".to_owned()
        + &hosts.chain(uplinks).collect::<String>()
}

fn cumulus() -> String {
    small(
        ["gpu", "leaf", "spine"],
        |link| format!("swp{}s{}", link / 2 + 1, link % 2),
        |cage| format!("swp{}", cage + 1),
    )
}

#[test]
fn listed_links_are_offered_no_alternative_that_is_false_or_broken() {
    let project = import(three_tiers()).project;
    assert!(!analyse(&project).summary.has_errors());

    for alternative in design_alternatives(&project) {
        assert!(!matches!(
            alternative,
            DesignAlternative::Oversubscription(_)
        ));
        if let Ok(design) = alternative.build_design(&project) {
            let summary = analyse(&project.with_design(design)).summary;
            assert!(!summary.has_errors(), "{}", alternative.title());
        }
    }

    let two_to_one = DesignAlternative::Oversubscription(Ratio(2.0));
    let refusal = two_to_one.build_design(&project).unwrap_err();
    assert!(
        refusal.message.contains("would change nothing"),
        "{refusal}"
    );
}

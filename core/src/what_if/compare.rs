//! "A or B?": options side by side, under one workload and one scenario.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cable_changes::cable_changes;
use super::rig::Rig;
use super::scorecard::{alike, quote, scorecard};
use super::{Better, CableChanges, Effort, ElementKind, Ranked, Reading, Unit, Watch, add_notes, rank};
use crate::analysis::analyse_trial;
use crate::bom::Quote;
use crate::catalog::{PartKind, Role};
use crate::document::{Design, Fabric, Project, Scenario, Tier, TrafficKind};
use crate::error::ensure;
use crate::finding::{Finding, Severity};
use crate::units::{Money, in_words};
use crate::{Analysis, Refusal};

pub const MOST_COMPARED: usize = 4;
/// How many changes of cable are listed for each option. `cable_changes_csv` has them all.
const CABLE_ROWS: usize = 50;
/// Building and running the options takes about this share of the time, and failing their parts the rest.
const BUILDING: f64 = 0.2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub options: Vec<Column>,
    /// The lines of the bill of materials whose quantities differ.
    pub parts: Vec<PartDifference>,
    pub currency: String,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub readings: Vec<Reading>,
    /// For each fabric, its main role and its switches in words.
    pub fabrics: Vec<(Role, String)>,
    /// Its errors and warnings.
    pub findings: Vec<Finding>,
    /// The worst single failure, and the worst of a switch. `None` until they are found.
    pub worst: Option<[Option<Ranked>; 2]>,
    /// From the first option to this one.
    pub cables: Option<CableChanges>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartDifference {
    pub kind: PartKind,
    pub part: String,
    pub description: String,
    /// By option.
    pub quantities: Vec<u32>,
    /// By option. `None` where it is bought and has no price.
    pub costs: Vec<Option<Money>>,
}

/// Compares the shown design of each named project. The first one's workload, terms and prices hold for all.
/// A scenario's failures name the parts of one design, so they are left out.
pub fn side_by_side(
    options: &[(String, Project)],
    scenario: &Scenario,
    watch: Watch<Comparison>,
) -> Result<Comparison, Refusal> {
    ensure!(
        (1..=MOST_COMPARED).contains(&options.len()),
        "At most {MOST_COMPARED} options can be compared at once."
    );
    let (scenario, first) = (&Scenario { failures: Vec::new(), ..scenario.clone() }, &options[0].1);
    let projects = alike(options);
    let (mut comparison, mut quotes, share) = (Comparison::default(), Vec::new(), 1.0 / options.len() as f64);
    if options.iter().any(|(_, own)| own.workload != first.workload) {
        comparison
            .notes
            .push(format!("The workloads differ. All are sized and run for that of {}.", options[0].0));
    }
    // Only two port maps are held at a time.
    let baseline = analyse_trial(first);
    for (index, ((name, _), project)) in options.iter().zip(&projects).enumerate() {
        let own = (index > 0).then(|| analyse_trial(project));
        let analysis = own.as_ref().unwrap_or(&baseline);
        let rig = Rig::new(project, analysis, scenario)?;
        let serious = analysis.summary.findings.iter().filter(|finding| finding.severity < Severity::Note);
        comparison.options.push(Column {
            name: name.clone(),
            readings: scorecard(&rig).into_iter().map(without_guests_as_gain).collect(),
            fabrics: topology(project.design(), analysis),
            findings: serious.map(|finding| Finding { fix: None, ..finding.clone() }).collect(),
            worst: None,
            cables: own
                .as_ref()
                .map(|own| cable_changes((first.design(), &baseline), (project.design(), own), CABLE_ROWS)),
        });
        add_notes(&mut comparison.notes, rig.notes());
        quotes.push(quote(project, &analysis.summary));
        (comparison.parts, comparison.currency) = (differences(&quotes), quotes[0].currency.clone());
        watch(share * (index + 1) as f64, &|| comparison.clone());
    }
    comparison.notes.extend(unchanged_times(&comparison.options, scenario));
    let gpus = |project: &Project| project.design().gpus(project.catalog());
    if projects.iter().any(|project| gpus(project) != gpus(first)) {
        comparison.notes.insert(
            0,
            "The options differ in their number of GPUs. An edit changes only the one that is shown."
                .to_owned(),
        );
    }
    Ok(comparison)
}

/// The same, with each option's worst failures.
pub fn compare(
    options: &[(String, Project)],
    scenario: &Scenario,
    watch: Watch<Comparison>,
) -> Result<Comparison, Refusal> {
    let mut comparison = side_by_side(options, scenario, &mut |done, so_far| watch(BUILDING * done, so_far))?;
    let (scenario, share) =
        (&Scenario { failures: Vec::new(), ..scenario.clone() }, 1.0 / options.len() as f64);
    for (index, project) in alike(options).iter().enumerate() {
        let analysis = analyse_trial(project);
        let mut report = |done: f64, _: &dyn Fn() -> _| {
            watch(BUILDING + (1.0 - BUILDING) * share * (index as f64 + done), &|| comparison.clone());
        };
        let failures = match analysis.summary.has_errors() {
            true => Vec::new(),
            false => rank(project, &analysis, scenario, Effort::Shortcuts, &mut report)?.failures,
        };
        let switch = failures.iter().find(|row| row.kind == ElementKind::Switch);
        comparison.options[index].worst = Some([failures.first().cloned(), switch.cloned()]);
    }
    Ok(comparison)
}

fn topology(design: &Design, analysis: &Analysis) -> Vec<(Role, String)> {
    let describe = |fabric: &Fabric| {
        let mut tiers: BTreeMap<(Tier, String), u32> = BTreeMap::new();
        for (group, settings) in design.switches(fabric.id) {
            let own = &analysis.map.groups[design.index_of(group.id)];
            *tiers.entry((settings.tier, own.hardware.model.short_name())).or_default() += own.count();
        }
        let terms = tiers.iter().map(|((tier, model), count)| format!("{} ({model})", tier.counted(*count)));
        (fabric.role, format!("{}: {}", fabric.technology.label(), in_words(terms, "and")))
    };
    design.fabrics.iter().map(describe).collect()
}

/// A converged fabric's bandwidth counts other roles' ports too, so more of it is no gain.
fn without_guests_as_gain(reading: Reading) -> Reading {
    let has_guests = reading.unit == Unit::Gbps && !reading.remark.is_empty();
    Reading { better: if has_guests { Better::Neither } else { reading.better }, ..reading }
}

fn unchanged_times(options: &[Column], scenario: &Scenario) -> Option<String> {
    let (first, others) = options.split_first()?;
    let times =
        || first.readings.iter().filter(|reading| reading.unit == Unit::Seconds && reading.value.is_ok());
    let is_as_fast = |other: &&Column| {
        times().all(|own| Reading::find(&other.readings, &own.key).is_some_and(|other| other.is_same(own)))
    };
    let names: Vec<&str> = others.iter().filter(is_as_fast).map(|other| other.name.as_str()).collect();
    let has_all_to_all = scenario.traffic.iter().any(|own| own.kind == TrafficKind::AllToAll);
    let advice = if has_all_to_all { "The" } else { "An all-to-all loads the spines, and the" };
    (!names.is_empty() && times().next().is_some()).then(|| {
        format!(
            "{} and {} take the same times, so this traffic is limited by something that they share. {advice} \
             Storage view shows what a protocol does to latency and to one server's rate.",
            names.join(", "),
            first.name
        )
    })
}

fn differences(quotes: &[Quote]) -> Vec<PartDifference> {
    let mut parts: Vec<PartDifference> = Vec::new();
    for (index, own) in
        quotes.iter().enumerate().flat_map(|(index, quote)| quote.lines.iter().map(move |own| (index, own)))
    {
        let line = &own.line;
        let place = parts.iter().position(|known| (known.kind, &known.part) == (line.kind, &line.part));
        let part = match place {
            Some(place) => &mut parts[place],
            None => parts.push_mut(PartDifference {
                kind: line.kind,
                part: line.part.clone(),
                description: line.description.clone(),
                quantities: vec![0; quotes.len()],
                costs: vec![Some(Money(0.0)); quotes.len()],
            }),
        };
        (part.quantities[index], part.costs[index]) = (line.quantity(), own.cost());
    }
    parts.retain(|part| part.quantities.iter().any(|quantity| *quantity != part.quantities[0]));
    // The lengths of one cable go together, the shortest first.
    parts.sort_by_cached_key(|PartDifference { kind, description, .. }| {
        let (name, last) = description.rsplit_once(", ").unwrap_or((description, ""));
        (*kind, name.to_owned(), last.trim_end_matches(" m").parse::<f64>().map_or(0, f64::to_bits))
    });
    parts
}

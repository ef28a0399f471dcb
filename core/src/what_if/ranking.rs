//! "What is the worst single failure?": every one, with like cases solved once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rig::{Rig, Run};
use super::symmetry::Colours;
use super::{Effort, ElementKind, Impact, Reading, Watch};
use crate::damage::Element;
use crate::document::{Failure, Project, Scenario};
use crate::flow::port_loads;
use crate::random::hash;
use crate::{Analysis, Refusal};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    pub before: Vec<Reading>,
    /// Worst first.
    pub failures: Vec<Ranked>,
    /// How many single failures there are, and how many cases they came to.
    pub total: u32,
    pub solved: u32,
    pub notes: Vec<String>,
    /// Why the scenario, or a part of it, has no times.
    pub refusal: Option<Refusal>,
}

/// Failures of one group or bundle, or of racks with like contents, that have the same impact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub kind: ElementKind,
    /// The first of them.
    pub title: String,
    pub failure: Failure,
    pub count: u32,
    pub impact: Impact,
}

/// Failures that are alike.
pub(super) struct Case {
    pub element: Element,
    count: u32,
    /// By part of the scenario, what is equal for failures that do the same to it. `None` where they miss it.
    keys: Vec<Option<u64>>,
}

/// Each failure comes on top of the scenario's own.
pub fn rank(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
    effort: Effort,
    watch: Watch<Ranking>,
) -> Result<Ranking, Refusal> {
    let rig = Rig::new(project, analysis, scenario)?;
    let all = rig.inventory.all();
    let cases = cases(&rig, &all, effort);
    let mut runs: Vec<BTreeMap<u64, Run>> = rig.parts.iter().map(|_| BTreeMap::new()).collect();
    let mut rows: Vec<(Element, Ranked)> = Vec::new();
    let ranking = |rows: &[(Element, Ranked)], solved: usize| {
        let mut failures: Vec<Ranked> = rows.iter().map(|(_, row)| row.clone()).collect();
        failures.sort_by_key(|row| (row.impact.order(), row.kind));
        let (total, solved) = (all.len() as u32, solved as u32);
        Ranking {
            before: rig.before.clone(),
            failures,
            total,
            solved,
            notes: rig.notes(),
            refusal: rig.refusal(),
        }
    };
    for (index, Case { element, count, keys }) in cases.iter().enumerate() {
        let mut damage = rig.base.clone();
        damage.add(&rig.inventory, *element, 0.0);
        let reruns = (keys.iter().zip(&rig.parts).zip(&mut runs)).map(|((key, part), known)| {
            Some(&*known.entry((*key)?).or_insert_with(|| rig.run(part, &damage)))
        });
        let impact = rig.impact(&damage, reruns);
        let is_like = |(other, row): &&mut (Element, Ranked)| {
            family(&rig, *other) == family(&rig, *element) && row.impact.is_same(&impact)
        };
        if let Some((_, row)) = rows.iter_mut().find(is_like) {
            row.count += count;
        } else {
            let (kind, title) = (rig.inventory.kind(*element), rig.inventory.title(*element, 0.0));
            rows.push((
                *element,
                Ranked { kind, title, failure: rig.inventory.failure(*element), count: *count, impact },
            ));
        }
        watch((index + 1) as f64 / cases.len() as f64, &|| ranking(&rows, index + 1));
    }
    Ok(ranking(&rows, cases.len()))
}

/// Some elements gathered into cases, in the order that each is first met.
pub(super) fn cases(rig: &Rig, elements: &[Element], effort: Effort) -> Vec<Case> {
    let inventory = &rig.inventory;
    let wiring = Colours::new(inventory, &rig.base, |link| inventory.carries_data(link).then_some(0));
    let parts: Vec<Colours> = (rig.parts.iter().zip(&rig.runs))
        .map(|(part, run)| {
            // A part that cannot run has no times for a failure to change.
            let loads = run.as_ref().ok().and_then(|_| port_loads(rig.trial(part, &rig.base)).ok());
            let is_pinned = part.scenario.pins_spines();
            Colours::new(inventory, &rig.base, |link| {
                let load = loads.as_ref().filter(|_| rig.is_in(part, link))?[link];
                Some(if is_pinned && inventory.role(link).is_none() { link as u64 } else { load })
            })
        })
        .collect();
    let (mut cases, mut places) = (Vec::new(), BTreeMap::new());
    for (number, &element) in (0..).zip(elements) {
        let links = inventory.links(element);
        let key = |colours: &Colours| match effort {
            Effort::Shortcuts => colours.key(inventory, &links),
            Effort::Exhaustive => Some(number),
        };
        let keys: Vec<Option<u64>> = parts.iter().map(key).collect();
        let place = *places.entry((family(rig, element), key(&wiring), keys.clone())).or_insert(cases.len());
        if place == cases.len() {
            cases.push(Case { element, count: 0, keys });
        }
        cases[place].count += 1;
    }
    cases
}

/// Only failures that are equal in this share a row.
fn family(rig: &Rig, element: Element) -> (ElementKind, u64) {
    let member = match element {
        Element::Device(group, _) => group as u64,
        Element::Link(link) | Element::Cable(link) => rig.inventory.link(link).bundle.into(),
        Element::Plane(fabric, _) => fabric.0.into(),
        Element::Rack(_) => {
            let mut groups: Vec<u64> =
                rig.inventory.devices(element).iter().map(|(group, _)| *group as u64).collect();
            groups.sort_unstable();
            hash(&groups)
        }
    };
    (rig.inventory.kind(element), member)
}

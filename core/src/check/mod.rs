//! Findings about a design as it was wired.

mod cabling;
mod hosts;
mod imported;
mod reach;
mod resilience;
mod settings;
mod spare;
mod striping;

use crate::catalog::Catalog;
use crate::compose::outgrow;
use crate::document::{Design, Group};
use crate::finding::{Finding, Severity, Subject};
use crate::hardware::Hardware;
use crate::measure::{Figures, GroupFigures, Usage};
use crate::size::Plan;

/// Which findings get their fixes. A fix that adds a fabric has to size it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fixes {
    All,
    Quick,
}

/// Everything that the checks read, and the findings so far.
struct Checker<'a> {
    catalog: Catalog<'a>,
    design: &'a Design,
    plan: &'a Plan,
    usage: &'a Usage<'a>,
    figures: &'a Figures,
    findings: Vec<Finding>,
    fixes: Fixes,
}

/// Adds to the findings of sizing and wiring, and sorts them worst first.
pub(crate) fn check(
    catalog: Catalog,
    plan: &Plan,
    usage: &Usage,
    figures: &Figures,
    findings: Vec<Finding>,
    fixes: Fixes,
) -> Vec<Finding> {
    let design = usage.design;
    let mut checker = Checker { catalog, design, plan, usage, figures, findings, fixes };
    for group in plan.outgrown.iter().filter_map(|id| design.group(*id)) {
        let mut errors = checker.findings.iter_mut().filter(|finding| finding.severity == Severity::Error);
        if let Some(finding) = errors.find(|finding| finding.subject == Subject::Group(group.id)) {
            finding.fix = outgrow(catalog, design, group);
        }
    }
    for fabric in &design.fabrics {
        checker.striping(fabric);
        checker.reach(fabric);
        checker.ratios(fabric);
        checker.spare_uplinks(fabric);
        checker.spare_tier(fabric);
        checker.resilience(fabric);
        checker.routing(fabric);
        checker.tenants(fabric);
    }
    checker.cabling();
    checker.assumed();
    checker.slow_ports();
    checker.external_ports();
    for index in 0..design.groups.len() {
        checker.group(index);
    }
    checker.findings.sort_by_key(|finding| finding.severity);
    checker.findings
}

impl<'a> Checker<'a> {
    /// A group as it is stated, built and measured.
    fn entry(&self, index: usize) -> (&'a Group, &'a Hardware, &'a GroupFigures) {
        (&self.design.groups[index], &self.plan.groups[index].hardware, &self.figures.groups[index])
    }

    fn index(&self, group: &Group) -> usize {
        self.design.index_of(group.id)
    }
}

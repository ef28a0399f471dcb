//! The pipeline: provision, size, wire, place and fit, then read everything off the result.

use serde::{Deserialize, Serialize};

use crate::bom::{self, Bom};
use crate::catalog::Role;
use crate::check::{Fixes, check};
use crate::document::{Design, Project};
use crate::finding::{Finding, Severity};
use crate::fit::{Fitting, fit};
use crate::measure::{FabricFigures, Figures, Usage, measure};
use crate::place::{Floor, place};
use crate::roce;
use crate::size::size;
use crate::wire::{PortMap, wire};

/// A design expanded, and what was read off the expansion.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub map: PortMap,
    pub floor: Floor,
    pub fitting: Fitting,
    pub summary: Summary,
}

/// The results that are always in view. Their size does not grow with the GPU count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub figures: Figures,
    pub bom: Bom,
    pub roce: Vec<roce::Sheet>,
    /// Worst first.
    pub findings: Vec<Finding>,
}

impl Summary {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    /// The figures of the fabrics that carry a role.
    pub fn carriers<'a>(&'a self, design: &'a Design, role: Role) -> impl Iterator<Item = &'a FabricFigures> {
        design.carriers(role).filter_map(|fabric| self.figures.fabric(fabric.id))
    }

    /// Whether a fabric that carries a role could be wired only in part.
    pub fn rests_on_error(&self, design: &Design, role: Role) -> bool {
        self.carriers(design, role).any(|fabric| fabric.incomplete)
    }
}

/// Runs every stage on a valid project. An impossible design gives what could be built, with findings.
pub fn analyse(project: &Project) -> Analysis {
    run(project, Fixes::All)
}

/// The same for one of many designs that are tried, whose fixes nobody will apply.
pub(crate) fn analyse_trial(project: &Project) -> Analysis {
    run(project, Fixes::Quick)
}

fn run(project: &Project, fixes: Fixes) -> Analysis {
    let (catalog, provision) = (project.catalog(), project.provision());
    let design = &provision.pin(project.design());
    let mut plan = size(catalog, design);
    for provided in provision.groups.iter().filter(|provided| !provided.node.is_pooled) {
        plan.groups[design.index_of(provided.node.group)].working = provided.working();
    }
    let (map, unwired) = wire(design, &plan);
    let (floor, unplaced) = place(design, &plan, &map);
    let (fitting, unfitted) = fit(catalog, design, &map, |link| floor.length(design, link));
    let usage = Usage::new(design, &map);
    let mut figures = measure(&usage, &plan);
    let unprovided = provision.findings(catalog, &project.workload, design);
    let roce = roce::sheets(design, &map, &floor);
    let mut findings = check(
        catalog,
        &plan,
        &usage,
        &figures,
        [unprovided, plan.findings.clone(), unwired, unplaced, unfitted, roce::findings(design, &roce)]
            .concat(),
        fixes,
    );
    findings.iter_mut().flat_map(|finding| &mut finding.fix).for_each(|fix| provision.unpin(&mut fix.edit));
    for fabric in &mut figures.fabrics {
        let concerns = |finding: &Finding| finding.subject.fabric(design) == Some(fabric.id);
        fabric.incomplete =
            findings.iter().any(|finding| finding.severity == Severity::Error && concerns(finding));
    }
    let summary = Summary { figures, bom: bom::count(design, &map, &floor, &fitting), roce, findings };
    Analysis { map, floor, fitting, summary }
}

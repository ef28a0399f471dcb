//! Which cards and lines are marked for their findings.

use std::collections::BTreeMap;

use crate::design::finding::{FindingSubject, Severity};
use crate::design::{BundleId, GroupId};
use crate::pipeline::DesignSummary;

/// The severity of the worst finding about each card and line. A mere note does not mark the canvas.
#[derive(Default)]
pub(super) struct Severities {
    pub by_group: BTreeMap<GroupId, Severity>,
    pub by_bundle: BTreeMap<BundleId, Severity>,
}

impl Severities {
    /// Reads a summary's findings, in one pass.
    pub fn of(summary: &DesignSummary) -> Self {
        let mut severities = Self::default();

        for finding in &summary.findings {
            let severity = finding.severity;
            let worst = match finding.subject {
                _ if severity == Severity::Note => continue,
                FindingSubject::Group(id) => severities.by_group.entry(id).or_insert(severity),
                FindingSubject::Bundle(id) => severities.by_bundle.entry(id).or_insert(severity),
                FindingSubject::Fabric(_) => continue,
            };
            *worst = severity.min(*worst);
        }
        severities
    }
}

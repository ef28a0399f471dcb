//! Warns of what was assumed when a cable list was read, until the user confirms it.

use super::checker::DesignChecker;
use crate::base::sort;
use crate::catalog::FormFactor;
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{Assumption, Edit, FabricId, GroupId};

impl DesignChecker<'_> {
    /// Reports each model and each fabric's speeds that an imported cable list left open.
    pub(super) fn check_import_assumptions(&mut self) {
        for &assumption in &self.design.assumptions {
            let finding = match assumption {
                Assumption::Model(group) => self.assumed_model_finding(group),
                Assumption::Speeds(fabric) => self.assumed_speeds_finding(fabric),
                _ => None,
            };

            if let Some(finding) = finding {
                let fix = Fix::new("Confirm", Edit::Confirm(assumption));
                self.findings.push(finding.with_fix(fix));
            }
        }
    }

    /// Describes a group's stand-in model. Returns `None` once the group has a real model.
    fn assumed_model_finding(&self, id: GroupId) -> Option<Finding> {
        let group = self.design.group(id)?;
        let hardware = self.hardware(id)?;

        let is_generic = hardware
            .banks
            .iter()
            .all(|installed| installed.bank.form == FormFactor::Generic);
        if !is_generic {
            return None;
        }

        let message = format!(
            "{}: the cable list gave no known model, so a generic {} is assumed.",
            group.name, hardware.model.name
        );
        let subject = FindingSubject::Group(id);
        Some(Finding::warning(
            FindingCode::AssumedModel,
            subject,
            message,
        ))
    }

    /// Lists the link speeds that a fabric's figures rest on.
    fn assumed_speeds_finding(&self, id: FabricId) -> Option<Finding> {
        let fabric = self.design.fabric(id)?;

        let bundles = self.design.bundles_on(id);
        let mut speeds: Vec<_> = bundles.filter_map(|bundle| bundle.gbps).collect();
        sort::ascending(&mut speeds);
        speeds.dedup();
        let labels: Vec<String> = speeds
            .iter()
            .map(|speed| speed.port_speed_label())
            .collect();

        let message = format!(
            "{}: the cable list left out speeds. Its figures assume {}.",
            fabric.name,
            labels.join(", ")
        );
        let subject = FindingSubject::Fabric(id);
        Some(Finding::warning(
            FindingCode::AssumedSpeed,
            subject,
            message,
        ))
    }
}

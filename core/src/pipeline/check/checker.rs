//! The state that all the checks share.

use crate::catalog::Catalog;
use crate::catalog::hardware::DeviceHardware;
use crate::design::finding::Finding;
use crate::design::{Design, Group, GroupId};
use crate::pipeline::measure::{DesignFigures, GroupFigures, PortUsage};
use crate::pipeline::size::{SizedDesign, SizedGroup};
use crate::pipeline::wire::DeviceNames;

/// Which findings come with a fix.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FixScope {
    /// Every fix is worked out.
    All,
    /// Slow work is skipped: fixes that add a fabric and so have to size it, and the trial of
    /// whether a core is needed.
    WithoutSizing,
}

/// Everything that the checks read, and the findings so far.
pub(super) struct DesignChecker<'a> {
    pub catalog: Catalog<'a>,
    pub design: &'a Design,
    pub plan: &'a SizedDesign,
    pub usage: &'a PortUsage<'a>,
    pub figures: &'a DesignFigures,
    pub names: DeviceNames<'a>,
    /// The findings of the earlier stages, followed by those of the checks that have run.
    pub findings: Vec<Finding>,
    pub fix_scope: FixScope,
}

impl<'a> DesignChecker<'a> {
    /// Returns what sizing decided for one of the design's groups.
    pub fn sized(&self, group: &Group) -> &'a SizedGroup {
        &self.plan.groups[self.design.expect_group_index(group.id)]
    }

    /// Returns the measured figures of one of the design's groups.
    pub fn figures_of(&self, group: &Group) -> &'a GroupFigures {
        &self.figures.groups[self.design.expect_group_index(group.id)]
    }

    /// Returns the hardware of a group's devices, or `None` if the design has no such group.
    pub fn hardware(&self, id: GroupId) -> Option<&'a DeviceHardware> {
        let group_index = self.design.group_index(id)?;
        Some(&self.plan.groups[group_index].hardware)
    }
}

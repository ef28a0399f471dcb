//! A wiring offer, and the state that is kept while offers are collected.

use crate::base::{ErrorCode, InputError, sort};
use crate::catalog::{Role, Technology};
use crate::design::finding::{Finding, FindingCode};
use crate::design::{DeviceCount, Edit, FabricLayout, Group, GroupId, Project, apply};
use crate::pipeline::fixes::check_connectable;
use crate::pipeline::fixes::draft::DesignDraft;
use crate::pipeline::size::size_fabrics;
use crate::pipeline::storage_sizing::size_project_storage;

/// One way to wire two groups.
#[derive(Clone, Debug, PartialEq)]
pub struct WiringOffer {
    pub label: String,
    /// The group that the line was drawn to, or that the dropped group would be wired to or like.
    pub other_group: GroupId,
    /// Whether an architect would expect this offer. The others converge, merge or repeat
    /// something.
    pub is_recommended: bool,
    /// Whether the offer is recommended for a dropped card when no other is.
    pub is_last_resort: bool,
    /// Whether the offer wires new hosts just as the other group is wired.
    pub is_copy: bool,
    /// Whether the offer swaps NICs or adds switches, which the user must agree to.
    pub changes_hardware: bool,
    pub edit: Edit,
}

/// What the user did on the canvas to ask for wiring.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::wizard) enum Gesture {
    /// A line was drawn between two groups, so an offer wires only those.
    DrawnLine,
    /// A new group was dropped, so an offer may wire it to everything that it should serve.
    DroppedCard,
}

/// Collects offers, and the first reason that one could not be made.
pub(super) struct WiringOfferBuilder<'a> {
    pub project: &'a Project,
    /// The project's design, for queries. It is never changed, as each offer edits a fresh draft.
    pub draft: DesignDraft<'a>,
    pub gesture: Gesture,
    /// The reason to give the user if there turns out to be no offer.
    pub obstacle: Option<String>,
    other_group: GroupId,
    /// An edit that each offer starts with, while offers are being made for refitted hosts.
    pub preparation: Option<Edit>,
    pub offers: Vec<WiringOffer>,
}

impl<'a> WiringOfferBuilder<'a> {
    /// Starts with no offers. Each that is added will name `other_group`.
    pub fn new(project: &'a Project, gesture: Gesture, other_group: GroupId) -> Self {
        Self {
            project,
            draft: DesignDraft::new(project.catalog(), project.design()),
            gesture,
            obstacle: None,
            other_group,
            preparation: None,
            offers: Vec::new(),
        }
    }

    /// Adds an offer whose edit is whatever `build` does to the design.
    pub fn add_offer(
        &mut self,
        label: String,
        is_recommended: bool,
        build: impl FnOnce(&mut DesignDraft),
    ) {
        // Whether new leaves need spines depends on how many storage nodes the workload takes.
        let storage = size_project_storage(self.project);
        let pinned = storage.pin_node_counts(&self.draft.design);
        let mut draft = DesignDraft::new(self.draft.catalog, &pinned);

        if let Some(preparation) = &self.preparation {
            draft.apply(preparation.clone());
        }
        build(&mut draft);
        let mut edit = draft.into_edit();
        storage.unpin_node_counts(&mut edit);

        self.offers.push(WiringOffer {
            label,
            other_group: self.other_group,
            is_recommended,
            is_last_resort: false,
            is_copy: false,
            changes_hardware: false,
            edit,
        });
    }

    /// Records why an offer could not be made, unless there is an earlier reason.
    pub fn note_obstacle(&mut self, reason: String) {
        self.obstacle.get_or_insert(reason);
    }

    /// Whether `lower`'s ports of a role, or its uplinks, can join `upper`. If not, notes the
    /// reason.
    pub fn can_connect(
        &mut self,
        technology: Technology,
        lower: GroupId,
        role: Option<Role>,
        upper: GroupId,
    ) -> bool {
        match check_connectable(&self.draft, technology, lower, role, upper) {
            Ok(()) => true,
            Err(reason) => {
                self.note_obstacle(format!("{reason} Choose another model for one of them."));
                false
            }
        }
    }

    /// Returns the technology of a new fabric for a switch group: the first that its model
    /// supports.
    pub fn default_technology(&self, switches: &Group) -> Technology {
        let model = self.draft.catalog.model(&switches.model);
        model
            .and_then(|model| model.technologies.first().copied())
            .unwrap_or_default()
    }

    /// Returns the offers whose links can be made, the recommended ones first, or why there is
    /// none.
    pub fn finish(mut self, start: &Group, end: &Group) -> Result<Vec<WiringOffer>, InputError> {
        for offer in std::mem::take(&mut self.offers) {
            match check_offer(self.project, &offer.edit) {
                Ok(()) => self.offers.push(offer),
                Err(reason) => self.note_obstacle(reason),
            }
        }

        // `false` sorts first, and the sort keeps the order within each kind.
        sort::by_key(&mut self.offers, |offer| !offer.is_recommended);
        if !self.offers.is_empty() {
            return Ok(self.offers);
        }

        let reason = self.obstacle.unwrap_or_else(|| {
            format!(
                "{} and {} have no ports left that can be wired to each other. To rewire a group, \
                 delete one of its lines first.",
                self.project.design().group_label(start.id),
                self.project.design().group_label(end.id)
            )
        });
        Err(InputError::new(ErrorCode::Impossible, reason))
    }
}

/// Checks that an offer gives a valid design, with no new bundle whose ends do not connect. The
/// error says why not, and what to do.
pub(in crate::wizard) fn check_offer(project: &Project, edit: &Edit) -> Result<(), String> {
    let wired = apply(project, edit).map_err(|error| error.message)?;
    let mismatches = find_mismatches(&wired);
    if mismatches.is_empty() {
        return Ok(());
    }

    let earlier = find_mismatches(project);
    for mismatch in mismatches {
        if earlier
            .iter()
            .all(|other| other.subject != mismatch.subject)
        {
            return Err(format!(
                "{} Choose another model, or give them a fabric of their own.",
                mismatch.message
            ));
        }
    }
    Ok(())
}

/// Returns the errors of the bundles whose ends cannot be connected.
fn find_mismatches(project: &Project) -> Vec<Finding> {
    // Whether two ends connect depends on neither counts nor layouts, and the least is quickest.
    let mut design = project.design().clone();
    for group in design
        .groups
        .iter_mut()
        .filter(|group| group.switch.is_none())
    {
        group.count = DeviceCount::Pinned(1);
        group.planned = None;
    }
    for fabric in &mut design.fabrics {
        fabric.layout = FabricLayout::Conventions;
    }

    let mut findings = size_fabrics(project.catalog(), &design).findings;

    findings.retain(|finding| {
        matches!(
            finding.code,
            FindingCode::SpeedMismatch | FindingCode::TechnologyMismatch | FindingCode::NoSuchPorts
        )
    });
    findings
}

//! What is selected, and the edits that act on it.

use std::collections::BTreeMap;

use closplan_core::design::finding::FindingSubject;
use closplan_core::design::{
    Bundle, BundleId, Design, Edit, Fabric, FabricId, Group, GroupId, Project, unused_name,
};
use closplan_core::pipeline::with_follow_up;
use closplan_core::presentation::canvas::{CARD_SIZE, Layout, Point};

/// The horizontal gap between a card and its copy, in canvas units.
const COPY_GAP: f64 = 100.0;

/// What is selected on the canvas, and so what the inspector shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    Nothing,
    /// One or more groups. The list is never empty.
    Groups(Vec<GroupId>),
    Bundle(BundleId),
    Fabric(FabricId),
    /// The custom model with this id.
    Model(String),
}

impl From<FindingSubject> for Selection {
    fn from(subject: FindingSubject) -> Self {
        match subject {
            FindingSubject::Fabric(id) => Self::Fabric(id),
            FindingSubject::Group(id) => Self::Groups(vec![id]),
            FindingSubject::Bundle(id) => Self::Bundle(id),
        }
    }
}

impl Selection {
    /// Selects some groups, or nothing if the list is empty.
    pub fn of_groups(groups: Vec<GroupId>) -> Self {
        if groups.is_empty() {
            Self::Nothing
        } else {
            Self::Groups(groups)
        }
    }

    /// Returns the selected groups. There are none if something else is selected.
    pub fn groups(&self) -> &[GroupId] {
        if let Self::Groups(groups) = self {
            groups
        } else {
            &[]
        }
    }

    /// Returns the selected group, if exactly one is selected.
    pub fn group(&self) -> Option<GroupId> {
        if let [group] = self.groups() {
            Some(*group)
        } else {
            None
        }
    }

    /// Returns the selected group, bundle or fabric, if exactly one is selected.
    pub fn subject(&self) -> Option<FindingSubject> {
        match self {
            Self::Groups(_) => self.group().map(FindingSubject::Group),
            Self::Bundle(id) => Some(FindingSubject::Bundle(*id)),
            Self::Fabric(id) => Some(FindingSubject::Fabric(*id)),
            Self::Model(_) | Self::Nothing => None,
        }
    }

    /// Returns the selection with a group added, or removed if it was selected.
    pub fn toggled(&self, id: GroupId) -> Self {
        let mut groups = self.groups().to_vec();
        if groups.contains(&id) {
            groups.retain(|other| *other != id)
        } else {
            groups.push(id)
        }
        Self::of_groups(groups)
    }

    /// Returns the part of the selection that still exists in a project, after an undo or a
    /// deletion.
    pub fn retained_in(&self, project: &Project) -> Self {
        let design = project.design();
        match self {
            Self::Groups(groups) => {
                let mut groups = groups.clone();
                groups.retain(|id| design.group(*id).is_some());
                Self::of_groups(groups)
            }
            Self::Bundle(id) if design.bundle(*id).is_some() => self.clone(),
            Self::Fabric(id) if design.fabric(*id).is_some() => self.clone(),
            Self::Model(id) if project.has_custom_model(id) => self.clone(),
            _ => Self::Nothing,
        }
    }

    /// Returns the edit that deletes what is selected. Deleting a fabric deletes its switches.
    pub fn delete(&self, design: &Design) -> Edit {
        let removals = match self {
            Self::Nothing => Vec::new(),
            Self::Groups(groups) => groups.iter().copied().map(Edit::RemoveGroup).collect(),
            Self::Bundle(id) => vec![Edit::RemoveBundle(*id)],
            Self::Fabric(id) => design
                .switch_groups(*id)
                .map(|(group, _)| Edit::RemoveGroup(group.id))
                .collect(),
            Self::Model(id) => vec![Edit::RemoveModel(id.clone())],
        };
        Edit::Batch(removals)
    }

    /// Returns the edit that copies the selected groups, and the selection of the copies.
    ///
    /// The copies are placed beside the existing cards. Each is wired upwards like its original,
    /// to the copy of the upper group if there is one. Copying all of a fabric's switches makes a
    /// second fabric, and any other fabric gets the tiers that it then needs.
    pub fn duplicate(&self, project: &Project) -> (Edit, Self) {
        let design = project.design();
        let layout = Layout::of(design);
        let offset = layout.free_offset(self.groups(), Point::new(CARD_SIZE.x + COPY_GAP, 0.0));

        // The cards are pinned first, so that the automatic layout does not move them for the
        // copies.
        let mut edits = vec![layout.pin_positions()];

        // The copies are added to a scratch design too, so that each gets a fresh id and name.
        let mut scratch = design.clone();
        let fabric_copies = self.copy_whole_fabrics(&mut scratch);
        edits.extend(fabric_copies.values().cloned().map(Edit::PutFabric));

        let mut copy_ids = BTreeMap::new();
        for group in &design.groups {
            if !self.groups().contains(&group.id) {
                continue;
            }

            let mut copy = copy_of_group(&scratch, group);
            if let Some(settings) = &mut copy.switch
                && let Some(fabric) = fabric_copies.get(&settings.fabric)
            {
                // The edit names these switches after their new fabric, unlike their originals.
                let old_fabric = design.fabric(settings.fabric);
                let tier_name = old_fabric.and_then(|old| old.tier_name_in(&group.name));
                copy.name = tier_name.unwrap_or_else(|| group.name.clone());
                settings.fabric = fabric.id;
            }
            copy_ids.insert(group.id, copy.id);
            if let Some(card) = layout.card(group.id) {
                edits.push(Edit::Move(copy.id, (card.origin + offset).snapped()));
            }
            edits.push(Edit::PutGroup(copy.clone()));
            scratch.groups.push(copy);
        }

        for bundle in &design.bundles {
            if let Some(copy) = copy_of_bundle(&scratch, bundle, &copy_ids) {
                edits.push(Edit::PutBundle(copy.clone()));
                scratch.bundles.push(copy);
            }
        }

        let selection = Self::of_groups(copy_ids.into_values().collect());
        (with_follow_up(project, Edit::Batch(edits)), selection)
    }

    /// Adds a copy of each fabric whose switches are all selected, and returns the copies by the
    /// ids of their originals.
    fn copy_whole_fabrics(&self, design: &mut Design) -> BTreeMap<FabricId, Fabric> {
        let mut copies = BTreeMap::new();

        for fabric in design.fabrics.clone() {
            let is_whole = design
                .switch_groups(fabric.id)
                .all(|(group, _)| self.groups().contains(&group.id));
            if !is_whole {
                continue;
            }

            let taken_names = design.fabrics.iter().map(|other| &other.name);
            let copy = Fabric {
                id: design.next_fabric_id(),
                name: unused_name(name_stem(&fabric.name), taken_names),
                ..fabric.clone()
            };
            design.fabrics.push(copy.clone());
            copies.insert(fabric.id, copy);
        }
        copies
    }
}

/// Copies a group under an id and a name that the design does not use yet.
fn copy_of_group(design: &Design, group: &Group) -> Group {
    let stem = name_stem(&group.name);

    Group {
        id: design.next_group_id(),
        name: unused_name(stem, design.groups.iter().map(|group| &group.name)),
        ..group.clone()
    }
}

/// Drops a number from the end of a name, so that a copy gets the next free one.
fn name_stem(name: &str) -> &str {
    let unnumbered = name.trim_end_matches(|letter: char| letter.is_ascii_digit());

    match unnumbered.trim_end() {
        "" => name,
        stem => stem,
    }
}

/// Copies a bundle if its lower group was copied. `copy_ids` maps each original to its copy.
fn copy_of_bundle(
    design: &Design,
    bundle: &Bundle,
    copy_ids: &BTreeMap<GroupId, GroupId>,
) -> Option<Bundle> {
    let from = *copy_ids.get(&bundle.from)?;
    let to = match copy_ids.get(&bundle.to) {
        Some(upper_copy) => *upper_copy,
        None if bundle.links.is_empty() => bundle.to,
        // Listed links name their ports, which are free only on a copy of the upper group.
        None => return None,
    };

    Some(Bundle {
        id: design.next_bundle_id(),
        from,
        to,
        ..bundle.clone()
    })
}

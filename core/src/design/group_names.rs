//! The names of groups, which must tell apart the spines of several fabrics.
//!
//! A new switch group is named after its fabric: `Compute spine`. A stored design keeps its names,
//! and equal ones are told apart wherever they are shown.

use super::limits::MAX_NAME_CHARS;
use super::{Design, Fabric, Group, GroupId, unused_name};

/// The names that say nothing of a fabric, and that switches have while they are being wired.
const TIER_NAMES: [&str; 3] = ["Leaf", "Spine", "Core"];
/// This name says which hosts the leaves serve, and so suits them in any fabric.
const STORAGE_LEAF_NAME: &str = "Storage leaf";
/// The characters that a name may gain to make it unique, as in ` 1000`.
const ROOM_FOR_NUMBER: usize = 5;

impl Design {
    /// Returns a group's name for a short label. If other groups have the same name, it is told
    /// from them: `Compute spine`, or `GPU servers (2)`.
    pub fn group_label(&self, id: GroupId) -> String {
        let Some(group) = self.group(id) else {
            return String::new();
        };
        if !self.has_namesake(group) {
            return group.name.clone();
        }

        if let Some(fabric) = self.fabric_of_group(group)
            && let Some(label) = fabric.qualify(&group.name)
            && self.groups.iter().all(|other| other.name != label)
        {
            return self.with_place_among_twins(group, label);
        }
        self.group_title(id)
    }

    /// Returns a group's name for the start of a sentence. A switch group's includes its fabric, as
    /// in `Rail leaf (Compute fabric)`, unless its own name says as much.
    pub fn group_title(&self, id: GroupId) -> String {
        let Some(group) = self.group(id) else {
            return String::new();
        };

        let fabric = self.fabric_of_group(group);
        let is_fabric_named = fabric.is_some_and(|fabric| fabric.is_named_in(&group.name));
        let title = if is_fabric_named && !self.has_namesake(group) {
            group.name.clone()
        } else {
            self.group_and_fabric(id)
        };
        self.with_place_among_twins(group, title)
    }

    /// Returns a group's name, always with its fabric if it is in one. Programs read this form.
    pub fn group_and_fabric(&self, id: GroupId) -> String {
        let Some(group) = self.group(id) else {
            return String::new();
        };

        match self.fabric_of_group(group) {
            Some(fabric) => format!("{} ({})", group.name, fabric.name),
            None => group.name.clone(),
        }
    }

    /// Names after their fabrics the switch groups that have joined one since `before`. A group
    /// that is named so follows its fabric's name. Any other name is the user's, and stays.
    pub(crate) fn name_switches_after_fabrics(&mut self, before: &Self) {
        let wanted_names: Vec<Option<String>> = self
            .groups
            .iter()
            .map(|group| self.name_after_fabric(group, before))
            .collect();

        for (index, wanted) in wanted_names.into_iter().enumerate() {
            if let Some(wanted) = wanted
                && wanted != self.groups[index].name
            {
                let taken_names = self.groups.iter().map(|group| &group.name);
                self.groups[index].name = unused_name(&wanted, taken_names);
            }
        }
    }

    /// Returns the name that a switch group should take from its fabric, if it should take one.
    fn name_after_fabric(&self, group: &Group, before: &Self) -> Option<String> {
        let fabric = self.fabric_of_group(group)?;

        let Some(old_fabric) = before.fabric_of_switch(group.id) else {
            let is_unclear = is_tier_name(&group.name) || self.has_namesake(group);
            return fabric.qualify(&group.name).filter(|_| is_unclear);
        };

        if old_fabric.name == fabric.name {
            return None;
        }
        fabric.qualify(&old_fabric.tier_name_in(&group.name)?)
    }

    /// Returns the fabric of a switch group.
    fn fabric_of_group(&self, group: &Group) -> Option<&Fabric> {
        self.fabric(group.switch.as_ref()?.fabric)
    }

    /// Whether another group has a group's name.
    fn has_namesake(&self, group: &Group) -> bool {
        let mut others = self.groups.iter().filter(|other| other.id != group.id);
        others.any(|other| other.name == group.name)
    }

    /// Numbers a group's label if earlier groups have both its name and its fabric's.
    fn with_place_among_twins(&self, group: &Group, label: String) -> String {
        let fabric_name = |group| self.fabric_of_group(group).map(|fabric| &fabric.name);

        let earlier = self.groups.iter().take_while(|other| other.id != group.id);
        let twin_count = earlier
            .filter(|other| other.name == group.name && fabric_name(other) == fabric_name(group))
            .count();

        match twin_count {
            0 => label,
            _ => format!("{label} ({})", twin_count + 1),
        }
    }
}

impl Fabric {
    /// Puts the fabric's name before that of one of its groups: `Compute spine`. The answer is
    /// `None` if that adds nothing, or does not read as a name, like `2 storage leaf`.
    ///
    /// These are the words that the group's host names start with, so a group that is renamed to
    /// this keeps its host names.
    pub fn qualify(&self, group_name: &str) -> Option<String> {
        let words = self.words_missing_from(group_name).join(" ");
        let name = format!("{words} {}", without_capital(group_name));

        let is_usable = words.starts_with(char::is_alphabetic)
            && name.chars().count() + ROOM_FOR_NUMBER <= MAX_NAME_CHARS;
        is_usable.then_some(name)
    }

    /// Returns the tier's name, such as `Spine`, that [`Self::qualify`] made a group's name from.
    pub fn tier_name_in(&self, group_name: &str) -> Option<String> {
        let lowercase = group_name.to_ascii_lowercase();
        let start = TIER_NAMES
            .iter()
            .filter_map(|tier| lowercase.rfind(&tier.to_ascii_lowercase()))
            .max()?;

        let mut name = group_name[start..].to_owned();
        name[..1].make_ascii_uppercase();

        let is_made_from_it = is_tier_name(&name) && self.qualify(&name)? == group_name;
        (is_made_from_it && group_name != STORAGE_LEAF_NAME).then_some(name)
    }

    /// Whether a group's name holds all that the fabric's name says.
    fn is_named_in(&self, group_name: &str) -> bool {
        self.words_missing_from(group_name).is_empty()
    }

    /// Lists the words of the fabric's name, apart from "fabric", that a group's name lacks.
    fn words_missing_from(&self, group_name: &str) -> Vec<&str> {
        let is_known = |word: &str| {
            let mut known_words = group_name.split_whitespace().chain(["fabric"]);
            known_words.any(|known| known.eq_ignore_ascii_case(word))
        };

        let words = self.name.split_whitespace();
        words.filter(|word| !is_known(word)).collect()
    }
}

/// Whether a name is only a tier's, with or without a number: `Spine`, `Leaf 2`.
fn is_tier_name(name: &str) -> bool {
    let unnumbered = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    TIER_NAMES.contains(&unnumbered.trim_end())
}

/// Lowers a name's first letter for the middle of a phrase, unless it starts like `WEKA` or `A100`.
fn without_capital(name: &str) -> String {
    let mut name = name.to_owned();
    let is_ordinary_word = name.as_bytes().get(1).is_some_and(u8::is_ascii_lowercase);

    if is_ordinary_word && let Some(first_letter) = name.get_mut(..1) {
        first_letter.make_ascii_lowercase();
    }
    name
}

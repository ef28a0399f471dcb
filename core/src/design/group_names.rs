//! The names under which groups are shown, which tell apart the spines of several fabrics.

use super::{Design, Fabric, Group, GroupId};

impl Design {
    /// Returns a group's name, for a place that does not show its fabric. If other groups have the
    /// same name, it is told from them: `Compute spine`, or `GPU servers (2)`.
    pub fn group_label(&self, id: GroupId) -> String {
        let Some(group) = self.group(id) else {
            return String::new();
        };

        let label = self.name_among_namesakes(group);
        let mut place = 1;
        for earlier in self.groups.iter().take_while(|other| other.id != id) {
            // A label ends with its group's name, which rules out most groups cheaply.
            if ends_with_name(&label, &earlier.name) && self.name_among_namesakes(earlier) == label
            {
                place += 1;
            }
        }

        if place == 1 {
            label
        } else {
            format!("{label} ({place})")
        }
    }

    /// Returns a group's name, after its fabric's if another group has the same name.
    fn name_among_namesakes(&self, group: &Group) -> String {
        let mut others = self.groups.iter().filter(|other| other.id != group.id);
        let has_namesake = others.any(|other| other.name == group.name);

        match self.fabric_of_switch(group.id) {
            Some(fabric) if has_namesake => fabric.qualify(&group.name),
            _ => group.name.clone(),
        }
    }
}

impl Fabric {
    /// Puts the fabric's name before that of one of its groups: `Compute spine`. These are the
    /// words that the group's host names start with, so a group renamed to this keeps them.
    pub fn qualify(&self, group_name: &str) -> String {
        let is_in_group_name = |word: &str| {
            let mut group_words = group_name.split_whitespace();
            group_words.any(|other| other.eq_ignore_ascii_case(word))
        };

        let mut words: Vec<&str> = self.name.split_whitespace().collect();
        words.retain(|word| !word.eq_ignore_ascii_case("fabric") && !is_in_group_name(word));
        if words.is_empty() {
            return group_name.to_owned();
        }

        format!("{} {}", words.join(" "), without_capital(group_name))
    }
}

/// Whether a label ends with a name, in any case.
fn ends_with_name(label: &str, name: &str) -> bool {
    let start = label.len().saturating_sub(name.len());
    label.as_bytes()[start..].eq_ignore_ascii_case(name.as_bytes())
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

//! Decides what a link or an exported file may hold. Nothing private goes out unless it was chosen
//! for that one export.

use std::collections::BTreeSet;

use closplan_core::design::{Design, Project};
use closplan_core::pipeline::analyse;

/// What the user has chosen to include in an export. The default is the shown option, at indicative
/// prices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Disclosure {
    /// Whether the user's prices and discounts go out.
    pub includes_prices: bool,
    /// The indices of the options that go out beside the shown one.
    pub other_options: BTreeSet<usize>,
}

impl Disclosure {
    /// Returns a disclosure of all of a project's options, with this one's choice about prices.
    pub fn with_every_option(&self, project: &Project) -> Self {
        Self {
            includes_prices: self.includes_prices,
            other_options: (0..project.options.len()).collect(),
        }
    }

    /// Returns the project for a link or a design file. If it has prices, it has the user's whole
    /// list, which [`with_used_prices`] must still cut down.
    pub fn project_for_sharing(&self, priced: &Project) -> Project {
        let mut project = self.chosen_options(priced);
        if !self.includes_prices {
            project.prices = None;
        }
        project
    }

    /// Returns the project to write a proposal or a spreadsheet from. Those show only the prices
    /// that they use, and keep the user's currency even at indicative prices.
    pub fn project_for_documents(&self, priced: &Project) -> Project {
        let mut project = self.project_for_sharing(priced);

        if project.prices.is_none() {
            let private = priced.prices.clone().unwrap_or_default();
            project.prices = Some(private.with_only_currency());
        }
        project
    }

    /// Returns the project with only the shown option and the chosen ones.
    fn chosen_options(&self, project: &Project) -> Project {
        let chosen: Vec<usize> = (0..project.options.len())
            .filter(|index| *index == project.shown || self.other_options.contains(index))
            .collect();
        if chosen.len() == project.options.len() {
            return project.clone();
        }

        let mut outgoing = match chosen.len() {
            1 => project.with_only_shown_option(),
            _ => with_only_options(project, &chosen),
        };

        // A custom model would reveal the option that was left out, and may have a list price.
        let used_before = used_model_ids(project);
        let used_now = used_model_ids(&outgoing);
        outgoing
            .models
            .retain(|model| used_now.contains(&model.id) || !used_before.contains(&model.id));
        outgoing
    }
}

/// Returns the project with only the prices of parts that one of its options uses.
///
/// This wires every option, so it is a job for a worker.
pub fn with_used_prices(project: &Project) -> Project {
    let Some(mut prices) = project.prices.clone() else {
        return project.clone();
    };

    let mut used_parts: BTreeSet<String> = project
        .terms
        .own_lines
        .iter()
        .map(|line| line.part.clone())
        .collect();
    for (_, option) in project.options_as_projects() {
        let bom = analyse(&option).summary.bom;
        for line in bom.lines {
            // A rack with no price of its own takes that of its trays.
            if !prices.parts.contains_key(&line.part) {
                used_parts.extend(line.priced_like.map(|equivalent| equivalent.part));
            }
            used_parts.insert(line.part);
        }
    }

    prices.parts.retain(|part, _| used_parts.contains(part));
    Project {
        prices: Some(prices),
        ..project.clone()
    }
}

/// Returns the project with only the options at `indices`, which are sorted and include the shown
/// one.
fn with_only_options(project: &Project, indices: &[usize]) -> Project {
    let mut options = Vec::new();
    for &index in indices {
        // An option without a name is called after its position, which is about to change.
        options.push(Design {
            name: Some(project.option_name(index)),
            ..project.options[index].clone()
        });
    }

    Project {
        options,
        shown: indices.partition_point(|index| *index < project.shown),
        ..project.clone()
    }
}

/// Returns the ids of the models that any group of any option uses.
fn used_model_ids(project: &Project) -> BTreeSet<String> {
    let groups = project.options.iter().flat_map(|design| &design.groups);
    groups.map(|group| group.model.clone()).collect()
}

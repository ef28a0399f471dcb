//! What the page works from while a design is presented: a copy with no private price in it.
//!
//! Every figure on screen is derived from a project and a price list. Presenting swaps both, so no
//! view needs to know which of its figures are private.

use std::sync::Arc;

use closplan_core::base::{ErrorCode, InputError};
use closplan_core::design::{Edit, Prices, Project, apply, unused_name};

use crate::prices::private_prices::with_effective_prices;

/// The name of an option that was opened from the search.
pub const FOUND_OPTION_NAME: &str = "Search result";

/// Version 0.1 named such an option after its cost, at the user's prices: `Found, $1.2M`.
const PRICED_OPTION_PREFIX: &str = "Found, ";

/// Why an edit of the design is refused while presenting.
pub const REFUSAL: &str = "The design is locked while you present. Stop presenting to edit it.";

/// The questions that have been asked of a design while presenting it, such as failures and forks.
/// They are shown, and are not saved unless the user keeps them.
#[derive(Clone, Debug, Default)]
pub struct Trials {
    /// The state of the saved project that the edits were made for.
    base: Option<Arc<Project>>,
    edits: Vec<Edit>,
}

impl Trials {
    /// Returns the project to present: `saved` without the prices that came with it, and with the
    /// trials.
    pub fn presented(&self, saved: &Arc<Project>) -> Project {
        let public = without_prices(saved);
        apply(&public, &self.as_edit(saved)).unwrap_or(public)
    }

    /// Adds an edit to the trials. It is refused unless it only asks a question.
    pub fn add(&mut self, saved: &Arc<Project>, edit: &Edit) -> Result<(), InputError> {
        if !is_question(edit) {
            return Err(InputError::new(ErrorCode::Impossible, REFUSAL));
        }
        apply(&self.presented(saved), edit)?;

        self.edits = [self.edits_of(saved), std::slice::from_ref(edit)].concat();
        self.base = Some(Arc::clone(saved));
        Ok(())
    }

    /// Returns the edit that makes the trials part of `saved`, unless they added nothing to it.
    pub fn edit_to_keep(&self, saved: &Arc<Project>) -> Option<Edit> {
        if self.edits_of(saved).is_empty() {
            return None;
        }

        let edit = self.as_edit(saved);
        let kept = apply(saved, &edit).ok()?;

        // Looking at another option, or failing a part and repairing it, leaves nothing to keep.
        let has_same_scenarios = kept.scenario() == saved.scenario()
            && kept.scenarios.len() <= saved.scenarios.len().max(1);
        let is_same = has_same_scenarios
            && kept.options == saved.options
            && kept.questions == saved.questions;
        (!is_same).then_some(edit)
    }

    /// Keeps the trials of one state of the saved project for the next, which another tab has made.
    pub fn carry_over(&mut self, from: &Arc<Project>, to: &Arc<Project>) {
        self.edits = self.edits_of(from).to_vec();
        self.base = Some(Arc::clone(to));
    }

    /// Returns all the trials as one edit.
    fn as_edit(&self, saved: &Arc<Project>) -> Edit {
        Edit::Batch(self.edits_of(saved).to_vec())
    }

    /// Returns the edits, or none if the saved project has changed since they were made.
    fn edits_of(&self, saved: &Arc<Project>) -> &[Edit] {
        match &self.base {
            Some(base) if Arc::ptr_eq(base, saved) => &self.edits,
            _ => &[],
        }
    }
}

/// Returns the price list to present a saved project with. It has only the currency that the
/// project is otherwise shown in.
pub fn presented_prices(saved: &Project, private: &Prices) -> Prices {
    let effective = with_effective_prices(saved, private).prices;
    effective.unwrap_or_default().with_only_currency()
}

/// Returns a project without the prices that came with it, or that an option is named after.
fn without_prices(saved: &Project) -> Project {
    let mut public = Project {
        prices: None,
        ..saved.clone()
    };

    for index in 0..public.options.len() {
        if public.option_name(index).starts_with(PRICED_OPTION_PREFIX) {
            let taken_names: Vec<String> = (0..public.options.len())
                .map(|other| public.option_name(other))
                .collect();
            public.options[index].name = Some(unused_name(FOUND_OPTION_NAME, taken_names.iter()));
        }
    }
    public
}

/// Whether an edit leaves every existing option, the workload and the prices as they are.
fn is_question(edit: &Edit) -> bool {
    match edit {
        Edit::ShowOption(_)
        | Edit::AddOption(_)
        | Edit::SetScenarios(_)
        | Edit::SetQuestions(_) => true,
        Edit::Batch(edits) => edits.iter().all(is_question),
        _ => false,
    }
}

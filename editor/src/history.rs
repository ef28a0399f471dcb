//! Undo and redo, as whole snapshots: projects are small.

use std::sync::Arc;

use closplan_core::Refusal;
use closplan_core::document::{Edit, Project, apply};
use closplan_core::units::thousands;

const MOST_STEPS: usize = 500;

/// A project and the states before and after it.
#[derive(Clone, Debug)]
pub struct History {
    opened: Arc<Project>,
    current: Arc<Project>,
    past: Vec<Arc<Project>>,
    future: Vec<Arc<Project>>,
}

impl History {
    pub fn new(project: Project) -> Self {
        let opened = Arc::new(project);
        Self { current: Arc::clone(&opened), opened, past: Vec::new(), future: Vec::new() }
    }

    /// The project before any of its edits.
    pub fn opened(&self) -> &Arc<Project> {
        &self.opened
    }

    /// The states that undo leads to, the latest first.
    pub fn past(&self) -> impl Iterator<Item = &Arc<Project>> {
        self.past.iter().rev()
    }

    pub fn project(&self) -> &Arc<Project> {
        &self.current
    }

    /// Makes one undo step. An edit that is refused, or that changes nothing, leaves no trace.
    pub fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        let changed = recounted(&self.current, apply(&self.current, edit)?);
        if changed != *self.current {
            self.past.push(std::mem::replace(&mut self.current, Arc::new(changed)));
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
            self.future.clear();
        }
        Ok(())
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.past.pop() {
            self.future.push(std::mem::replace(&mut self.current, earlier));
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.future.pop() {
            self.past.push(std::mem::replace(&mut self.current, later));
        }
    }
}

/// A name that starts with the shown option's GPU count, as the wizard's does, follows it. It heads the proposal.
fn recounted(before: &Project, after: Project) -> Project {
    let [old, new] = [before, &after].map(|own| own.design().gpus(own.catalog()));
    let rest = after
        .name
        .strip_prefix(&format!("{} ", thousands(old)))
        .filter(|_| before.name == after.name && old != new);
    let renamed =
        rest.and_then(|rest| apply(&after, &Edit::Rename(format!("{} {rest}", thousands(new)))).ok());
    renamed.unwrap_or(after)
}

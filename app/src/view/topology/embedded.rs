//! The drawing as a panel of another view: Traffic's link loads, and the parts to fail in What-if.

use closplan_core::catalog::Role;
use closplan_core::presentation::inspection::Selected;
use closplan_editor::topology::{Colouring, Exploration};
use leptos::prelude::*;

use super::explorer::{Explorer, Purpose};
use super::footer::footer;
use super::keys::handle_escape;
use super::stage::stage;
use super::toolbar::fabric_buttons;
use crate::state::AppState;
use crate::view::widgets::accent;

/// A drawing that is coloured by load.
pub struct LoadDrawing {
    pub view: AnyView,
    /// The index of the moment that its slider has chosen, which is also that of the run's frame.
    pub moment: Memo<usize>,
}

/// Draws the load of the current scenario, on a fabric that its traffic runs on.
pub fn load_drawing(state: AppState) -> LoadDrawing {
    let exploration = RwSignal::new(Exploration::default());
    exploration.write().colouring = Colouring::Load;
    let explorer = Explorer::new(state, Purpose::ShowLoad, exploration);

    let busy_fabric = Memo::new(move |_| {
        let project = state.project.read();
        let traffic = project.scenario().traffic;
        let roles = || traffic.iter().map(|pattern| pattern.role());

        let role = roles()
            .find(|role| *role == Role::Compute)
            .or(roles().next())?;
        Some(project.design().fabrics_carrying(role).next()?.id)
    });
    Effect::new(move || {
        if let Some(fabric) = busy_fabric.get() {
            exploration.write().choose_fabric(fabric);
        }
    });

    LoadDrawing {
        view: panel(explorer),
        moment: explorer.moment,
    }
}

/// Draws a fabric in which a press fails a device or a link, or repairs one that has failed.
pub fn failure_drawing(state: AppState) -> AnyView {
    let explorer = Explorer::new(state, Purpose::Fail, RwSignal::default());

    // A press only selects, since it is the worker that knows which device or link is next.
    Effect::new(move || {
        explorer.details.track();
        if explorer.selected.get() != Selected::Nothing && explorer.has_current_details() {
            untrack(|| {
                explorer.fail_or_repair();
                explorer.select(Selected::Nothing);
            });
        }
    });

    // A failure that was made elsewhere brings its fabric into view.
    let failed_fabrics = Memo::new(move |_| {
        let shown = explorer.shown.get();
        shown.map_or(Vec::new(), |shown| shown.picture.failed_fabrics.clone())
    });
    Effect::new(move || {
        let failed = failed_fabrics.read();
        let is_any_shown = explorer
            .fabric
            .get_untracked()
            .is_some_and(|shown| failed.contains(&shown));

        if !is_any_shown && let Some(&fabric) = failed.last() {
            explorer.exploration.write().choose_fabric(fabric);
        }
    });

    panel(explorer)
}

/// Draws the stage between the fabrics' buttons and the footer.
fn panel(explorer: Explorer) -> AnyView {
    let fabric_accent = move || accent(explorer.read_fabric(|fabric| fabric.role));
    let has_no_fabric = move || explorer.fabric.get().is_none();

    view! {
        <div
            class="topology explorer embedded"
            data-accent=fabric_accent
            hidden=has_no_fabric
            on:keydown=move |event| handle_escape(explorer, &event)
        >
            <div class="bar">{fabric_buttons(explorer)}</div>
            {stage(explorer)}
            {footer(explorer)}
        </div>
    }
    .into_any()
}

//! The controls above the drawing: the fabrics, and what to colour by.

use closplan_core::design::Fabric;
use closplan_editor::topology::Colouring;
use leptos::prelude::*;

use super::explorer::Explorer;

/// Draws the toolbar.
pub fn toolbar(explorer: Explorer) -> AnyView {
    let colouring_buttons = Colouring::ALL.map(|(colouring, label)| {
        view! {
            <button
                type="button"
                aria-pressed=move || (explorer.colouring.get() == colouring).to_string()
                on:click=move |_| explorer.exploration.write().colouring = colouring
            >
                {label}
            </button>
        }
        .into_any()
    });

    view! {
        <div class="bar">
            {fabric_buttons(explorer)}
            <div class="colourings" role="group" aria-label="Colour by">
                <span aria-hidden="true">"Colour by"</span>
                {Vec::from(colouring_buttons)}
            </div>
        </div>
    }
    .into_any()
}

/// Draws a button for each fabric.
pub fn fabric_buttons(explorer: Explorer) -> AnyView {
    let fabrics = Memo::new(move |_| explorer.state.project.read().design().fabrics.clone());
    let buttons = move || {
        let fabrics = fabrics.read();
        let buttons = fabrics.iter().map(|fabric| fabric_button(explorer, fabric));
        buttons.collect::<Vec<AnyView>>()
    };

    view! { <div class="fabrics" role="group" aria-label="Shown fabric">{buttons}</div> }.into_any()
}

/// Draws a fabric's button, with a mark if something in it has failed.
fn fabric_button(explorer: Explorer, fabric: &Fabric) -> AnyView {
    let id = fabric.id;
    let has_failures = move || {
        let shown = explorer.shown.get();
        shown.is_some_and(|shown| shown.picture.failed_fabrics.contains(&id))
    };

    // They are all fabrics, so the word is left out.
    let label = fabric.name.strip_suffix(" fabric").unwrap_or(&fabric.name);

    view! {
        <button
            type="button"
            class:has-failures=has_failures
            title=move || has_failures().then_some("This fabric has failures")
            aria-label=fabric.name.clone()
            aria-pressed=move || (explorer.fabric.get() == Some(id)).to_string()
            on:click=move |_| explorer.explore(&|exploration, _| exploration.choose_fabric(id))
        >
            {label.to_owned()}
        </button>
    }
    .into_any()
}

//! The controls above the drawing: the fabrics, the search, and what to colour by.

use closplan_core::design::Fabric;
use closplan_editor::topology::Colouring;
use leptos::prelude::*;

use super::explorer::Explorer;
use super::search::search;

/// Draws the toolbar.
pub fn toolbar(explorer: Explorer) -> AnyView {
    let fabrics = Memo::new(move |_| explorer.state.project.read().design().fabrics.clone());
    let fabric_buttons = move || {
        let fabrics = fabrics.read();
        let buttons = fabrics.iter().map(|fabric| fabric_button(explorer, fabric));
        buttons.collect::<Vec<AnyView>>()
    };
    let colouring_buttons = Colouring::ALL.map(|(colouring, label)| {
        choice(
            label,
            Signal::derive(move || explorer.colouring.get() == colouring),
            Box::new(move || explorer.exploration.write().colouring = colouring),
        )
    });

    view! {
        <div class="bar">
            <div class="fabrics" role="group" aria-label="Fabric">{fabric_buttons}</div>
            {search(explorer)}
            <div class="colourings" role="group" aria-label="Colour by">
                <span aria-hidden="true">"Colour by"</span>
                {Vec::from(colouring_buttons)}
            </div>
        </div>
    }
    .into_any()
}

/// Draws a fabric's button. They are all fabrics, so the word is left out.
fn fabric_button(explorer: Explorer, fabric: &Fabric) -> AnyView {
    let id = fabric.id;
    let is_shown = Signal::derive(move || explorer.fabric.get() == Some(id));
    let show = move || explorer.explore(&|exploration, _| exploration.choose_fabric(id));

    let label = fabric.name.strip_suffix(" fabric").unwrap_or(&fabric.name);
    choice(label, is_shown, Box::new(show))
}

/// Draws one of several buttons, of which one is pressed.
fn choice(label: &str, is_chosen: Signal<bool>, choose: Box<dyn Fn()>) -> AnyView {
    view! {
        <button
            type="button"
            aria-pressed=move || is_chosen.get().to_string()
            on:click=move |_| choose()
        >
            {label.to_owned()}
        </button>
    }
    .into_any()
}

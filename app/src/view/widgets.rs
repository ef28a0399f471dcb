//! Small pieces of interface that many views share.

use std::hash::Hash;

use closplan_core::catalog::Role;
use closplan_core::presentation::canvas::Point;
use closplan_editor::glossary::definitions_in;
use leptos::prelude::*;
use leptos::tachys::html::class::class;

/// Draws a plain button that calls `on_click`.
pub fn button(label: impl Into<String>, on_click: impl Fn() + 'static) -> AnyView {
    view! {
        <button type="button" on:click=move |_| on_click()>{label.into()}</button>
    }
    .into_any()
}

/// Draws a button that edits the design, and so is hidden while presenting.
pub fn edit_button(label: impl Into<String>, on_click: impl Fn() + 'static) -> AnyView {
    button(label, on_click)
        .add_any_attr(class(("edits", true)))
        .into_any()
}

/// Draws a list whose items keep their elements, and so the focus, while their contents change.
/// `draw_item` runs once for each key, and gets a memo that follows the item with that key.
pub fn keyed<T, K>(
    items: impl Fn() -> Vec<T> + Send + Sync + 'static,
    key_of: fn(&T) -> K,
    draw_item: impl Fn(Memo<T>) -> AnyView + Clone + Send + Sync + 'static,
) -> AnyView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    K: Eq + Hash + Send + Sync + 'static,
{
    let items = Memo::new(move |_| items());

    let draw_row = move |(first_index, initial): (usize, T)| {
        let item = Memo::new(move |_| {
            let items = items.read();
            let is_this = |item: &&T| key_of(item) == key_of(&initial);

            // An item seldom moves, so a long list need not be searched for each of its rows.
            let in_place = items.get(first_index).filter(is_this);
            let current = in_place.or_else(|| items.iter().find(is_this));

            // A row's memo can run once more after its item has gone.
            current.unwrap_or(&initial).clone()
        });
        draw_item(item)
    };

    let rows = move || items.get().into_iter().enumerate();
    let row_key = move |(_, item): &(usize, T)| key_of(item);
    view! { <For each=rows key=row_key children=draw_row /> }.into_any()
}

/// Draws names and values, one pair to a line. Each name's tooltip defines its terms.
pub fn figures(rows: impl IntoIterator<Item = (String, String)>) -> AnyView {
    let rows = rows.into_iter().map(|(name, value)| {
        let definitions = definitions_in(&name);
        view! {
            <div>
                <dt title=definitions>{name}</dt>
                <dd>{value}</dd>
            </div>
        }
    });

    view! { <dl class="figures">{rows.collect_view()}</dl> }.into_any()
}

/// Draws a bar that is filled to `share`, from 0 to 1.
pub fn meter(share: impl Fn() -> f64 + Send + Sync + 'static) -> AnyView {
    let width = move || format!("{:.1}%", share().clamp(0.0, 1.0) * 100.0);

    view! { <span class="meter" aria-hidden="true"><i style:width=width></i></span> }.into_any()
}

/// Draws a table row's heading, whose tooltip defines its terms.
pub fn row_name(name: &str) -> AnyView {
    view! { <th scope="row" title=definitions_in(name)>{name.to_owned()}</th> }.into_any()
}

/// Draws a source's title, as a link if it has an address.
pub fn citation(title: &str, address: Option<&'static str>) -> AnyView {
    let title = title.to_owned();
    let Some(address) = address else {
        return title.into_any();
    };

    view! { <a href=address target="_blank" rel="noreferrer">{title}</a> }.into_any()
}

/// The name of a role's accent colour in the style sheets.
pub fn accent(role: Option<Role>) -> &'static str {
    match role {
        Some(Role::Compute) => "compute",
        Some(Role::Storage) => "storage",
        Some(Role::StorageBackend) => "backend",
        Some(Role::Frontend) => "frontend",
        Some(Role::Management) => "management",
        None => "plain",
    }
}

/// The CSS transform that moves an element by an offset, rounded to whole pixels.
pub fn translate(offset: Point) -> String {
    format!("translate({}px, {}px)", offset.x.round(), offset.y.round())
}

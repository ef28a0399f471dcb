//! The cable schedule, of which only the rows in view are drawn.

use closplan_core::document::BundleId;
use closplan_core::finding::Subject;
use closplan_core::schedule::{CableEnd, CableRow};
use closplan_core::units::counted;
use closplan_editor::jobs::Job;
use closplan_editor::scrolling::{DRAWN_ROWS, height, page_around, top_row};
use leptos::prelude::*;

use super::button;
use crate::state::State;

pub fn cables(state: State) -> AnyView {
    let (page, scroller) = (state.results.cables, NodeRef::<leptos::html::Div>::new());
    let (total, scrolled) = (Memo::new(move |_| page.read().total), RwSignal::new((0.0, 0.0)));
    let top = Memo::new(move |_| top_row(total.get(), scrolled.get().0, scrolled.get().1));
    let first = Memo::new(move |_| page_around(top.get()));
    let chosen = RwSignal::<Option<BundleId>>::new(None);
    let bundle = Memo::new(move |_| {
        chosen.get().filter(|id| state.results.intent.read().design().bundle(*id).is_some())
    });
    state.results.keep_asking(move || Job::Cables(bundle.get(), first.get()));
    let scroll = move |event| {
        let element = event_target::<web_sys::Element>(&event);
        scrolled.set((element.scroll_top().into(), element.client_height().into()));
    };
    let rows = move || {
        let page = page.read();
        // Until the page that was asked for comes, the nearest rows of the last one stand in.
        let skipped = top.get().saturating_sub(page.first) as usize;
        let last_start = if page.first + page.rows.len() as u32 == page.total {
            skipped
        } else {
            page.rows.len().saturating_sub(DRAWN_ROWS as usize)
        };
        page.rows
            .iter()
            .skip(skipped.min(last_start))
            .take(DRAWN_ROWS as usize)
            .cloned()
            .map(row)
            .collect_view()
    };
    let options = move || {
        let project = state.results.intent.get();
        let options = project.design().bundles.iter().map(|own| {
            view! { <option value=own.id.0 selected=bundle.get_untracked() == Some(own.id)>{Subject::Bundle(own.id).title(project.design())}</option> }
        });
        options.collect_view()
    };
    let choose = move |event: leptos::ev::Event| {
        chosen.set(event_target_value(&event).parse().ok().map(BundleId));
        scroller.get().into_iter().for_each(|element| element.set_scroll_top(0));
    };
    let columns = ["Label", "Speed", "From", "Its port", "To", "Its port", "Cable or fibre", "Length"];
    view! {
        <div class="listing cables">
            <header>
                <h2>"Cable schedule"</h2>
                <select aria-label="Bundle" on:change=choose><option value="">"Every bundle"</option>{options}</select>
                <span class="hint">{move || counted(total.get(), "link", "links")}</span>
                <div class="buttons">
                    {button("Download CSV", move || state.download_cables())}
                </div>
            </header>
            <div class="scroller" node_ref=scroller tabindex="0" role="region" aria-label="Links" on:scroll=scroll>
                <div style:height=move || format!("{}px", height(total.get()))>
                    <table class="derived" aria-rowcount=move || total.get() + 1>
                        <thead><tr>{columns.map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
                        <tbody>{rows}</tbody>
                    </table>
                </div>
            </div>
        </div>
    }
    .into_any()
}

fn row(row: CableRow) -> AnyView {
    let part = match (row.part.is_empty(), row.count) {
        (true, _) => "nothing fits".to_owned(),
        (_, 1) => row.part,
        (_, count) => format!("{count} × {}", row.part),
    };
    view! {
        <tr>
            <th scope="row">{row.label}</th>
            <td>{row.speed.port_speed()}</td>
            {end(row.from)}
            {end(row.to)}
            <td title=part.clone()>{part.clone()}</td>
            <td>{row.metres.map(|metres| metres.to_string())}</td>
        </tr>
    }
    .into_any()
}

fn end(end: CableEnd) -> AnyView {
    let place = end.unit.map(|unit| format!("{}, U{unit}", end.rack));
    let lanes = if end.lanes.0 == end.lanes.1 {
        format!("lane {}", end.lanes.0)
    } else {
        format!("lanes {}–{}", end.lanes.0, end.lanes.1)
    };
    view! {
        <td>{end.device}<small>{place}</small></td>
        <td>{end.port}" "<span class="absent">{lanes}</span><small>{end.module}</small></td>
    }
    .into_any()
}

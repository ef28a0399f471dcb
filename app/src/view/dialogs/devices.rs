//! The dialog that opens up a card: each of its devices, and every link of one of them.

use closplan_core::base::units::format_thousands;
use closplan_core::design::{Failure, GroupId};
use closplan_core::presentation::device_table::{DEVICES_PER_PAGE, DeviceLinkRow, DeviceRow};
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::card::faceplate;
use crate::view::widgets::{button, keyed};

const LINK_COLUMNS: [&str; 6] = [
    "Port/link",
    "Lanes",
    "Speed",
    "Remote device",
    "Remote port/link",
    "Fail",
];

/// Draws a page of the devices of the group `id`, beside the links of the chosen device.
pub fn content(state: AppState, id: GroupId) -> AnyView {
    let page = state.results.devices;

    // The signal may still hold a page from the last time that the dialog was open.
    page.set(None);
    show_device(state, id, 0);

    // Following a link to its far end leads to another group.
    let group_id = Memo::new(move |_| page.read().as_ref().map_or(id, |page| page.group));

    let devices = move || match page.read().as_ref() {
        Some(page) => page.devices.clone(),
        None => Vec::new(),
    };
    let entries = keyed(
        devices,
        |row| row.device,
        move |row| device_entry(state, group_id, row),
    );

    view! {
        <div class="devices">
            <section aria-label="Devices">
                {page_header(state, group_id)}
                <ul class="entries">{entries}</ul>
            </section>
            <section class="links" aria-label="Links" tabindex="0">
                {move || link_table(state)}
            </section>
        </div>
    }
    .into_any()
}

/// Asks the worker for the page that has a device, with that device's links.
fn show_device(state: AppState, group_id: GroupId, ordinal: u32) {
    state.results.ask(WorkerJob::Devices(group_id, ordinal));
}

/// Names the group and the devices on the page, beside the buttons that turn it.
fn page_header(state: AppState, group_id: Memo<GroupId>) -> AnyView {
    let page = state.results.devices;
    let total = move || page.read().as_ref().map_or(0, |page| page.total);
    let page_start = move || match page.read().as_ref() {
        Some(page) => page.device - page.device % DEVICES_PER_PAGE,
        None => 0,
    };
    let next_page_start = move || page_start() + DEVICES_PER_PAGE;

    let range = move || {
        let first = format_thousands(page_start() + 1);
        let last = format_thousands(total().min(next_page_start()));
        format!("{first} to {last} of {}", format_thousands(total()))
    };

    let is_only_page = move || total() <= DEVICES_PER_PAGE;
    let is_first_page = move || page_start() == 0;
    let is_last_page = move || next_page_start() >= total();
    let show_earlier = move |_| show_device(state, group_id.get(), page_start() - DEVICES_PER_PAGE);
    let show_later = move |_| show_device(state, group_id.get(), next_page_start());

    view! {
        <header>
            <b>{move || state.project.read().design().group_title(group_id.get())}</b>
            <span class="hint">{range}</span>
            <span class="buttons" hidden=is_only_page>
                <button type="button" data-repeats disabled=is_first_page on:click=show_earlier>
                    "Earlier"
                </button>
                <button type="button" data-repeats disabled=is_last_page on:click=show_later>
                    "Later"
                </button>
            </span>
        </header>
    }
    .into_any()
}

/// Draws a device with its faceplate, as a button that lists its links.
fn device_entry(state: AppState, group_id: Memo<GroupId>, row: Memo<DeviceRow>) -> AnyView {
    let ordinal = row.read_untracked().device;
    let is_chosen = move || {
        let page = state.results.devices.read();
        page.as_ref().is_some_and(|page| page.device == ordinal)
    };

    view! {
        <li>
            <button
                type="button"
                class="entry"
                aria-pressed=move || is_chosen().to_string()
                on:click=move |_| show_device(state, group_id.get(), ordinal)
            >
                <b>{move || row.get().name}</b>
                {move || faceplate(state.project.read().design(), &row.read().faceplate)}
                <small>{move || device_summary(&row.read())}</small>
            </button>
        </li>
    }
    .into_any()
}

/// Sums up a device's links, oversubscription and free cages in one line.
fn device_summary(row: &DeviceRow) -> String {
    let mut facts = Vec::new();

    if !row.present {
        facts.push("planned".to_owned());
    }
    if row.down.link_count() > 0 {
        facts.push(format!("{} down", row.down));
    }
    if row.up.link_count() > 0 {
        facts.push(format!("{} up", row.up));
    }
    if let Some(ratio) = row.oversubscription {
        facts.push(ratio.to_string());
    }
    facts.push(format!("{} free", row.free_cages));

    facts.join(" · ")
}

/// Lists the links of the chosen device, once the worker has sent them.
fn link_table(state: AppState) -> Option<AnyView> {
    let page = state.results.devices.get()?;
    let device = page.devices.iter().find(|row| row.device == page.device)?;

    // A device that is only planned cannot fail.
    let fail_device = move || state.fail(Failure::of_device(page.group, page.device));
    let fail_button = device
        .present
        .then(|| button("Fail this device", fail_device));

    let headers = LINK_COLUMNS.map(|name| view! { <th scope="col">{name}</th> });
    let rows = page.links.into_iter().map(|link| link_row(state, link));

    let table = view! {
        {fail_button}
        <table>
            <caption>{format!("Links of {}", device.name)}</caption>
            <thead><tr>{headers}</tr></thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    };
    Some(table.into_any())
}

/// Draws one link, with a button that goes to its far device and two that fail it.
fn link_row(state: AppState, link: DeviceLinkRow) -> AnyView {
    let project = state.project.read();
    let far_fabric = project.design().fabric_of_switch(link.far_group);
    let far_fabric_name = far_fabric.map(|fabric| format!(" {}", fabric.name));
    let show_far_device = move |_| show_device(state, link.far_group, link.far_device);

    // A link that is only reserved for growth has nothing to fail.
    let is_reserved = link.failure.is_none();
    let reserved_badge = is_reserved.then(|| view! { " " <span class="grade">"reserved"</span> });
    let failure = link.failure.as_ref();
    let fail_link = failure.map(|failure| fail_button(state, failure, false));
    let fail_cable = failure.map(|failure| fail_button(state, failure, true));

    view! {
        <tr>
            <td>{link.port}</td>
            <td>{link.lanes}</td>
            <td>{link.speed.port_speed_label()} {reserved_badge}</td>
            <td>
                <button type="button" class="link" on:click=show_far_device>{link.far_name}</button>
                <span class="absent">{far_fabric_name}</span>
            </td>
            <td>{link.far_port}</td>
            <td>{fail_link} " " {fail_cable}</td>
        </tr>
    }
    .into_any()
}

/// Draws a button that fails one link, or the whole cable that carries it.
fn fail_button(state: AppState, link_failure: &Failure, is_whole_cable: bool) -> AnyView {
    let label = if is_whole_cable { "cable" } else { "link" };
    let failure = Failure {
        cable: is_whole_cable,
        ..link_failure.clone()
    };
    let fail = move |_| state.fail(failure.clone());

    view! { <button type="button" class="link" on:click=fail>{label}</button> }.into_any()
}

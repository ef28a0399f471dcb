//! The share link.

use closplan_core::document::Prices;
use closplan_core::format::write_link;
use closplan_core::units::thousands;
use closplan_editor::jobs::Job;
use closplan_editor::library::Store;
use closplan_editor::sharing::{ADDRESS_KEY, SAFE_LINK_LENGTH, link_base};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::fault;
use crate::browser;
use crate::state::State;
use crate::store::BrowserStore;
use crate::view::button;

/// Offered only where there are prices to let out.
pub fn price_choice(state: State) -> Option<AnyView> {
    let has_prices =
        state.priced.read_untracked().prices.as_ref().is_some_and(|prices| *prices != Prices::default());
    has_prices.then(|| {
        view! {
            <label class="choice">
                <input type="checkbox" prop:checked=state.includes_prices on:change=move |event| state.includes_prices.set(event_target_checked(&event)) />
                <span>"Include my prices and discounts"<small>"Otherwise only the indicative prices are used."</small></span>
            </label>
        }
        .into_any()
    })
}

pub fn share(state: State) -> AnyView {
    let base = RwSignal::new(link_address());
    let link = Memo::new(move |_| {
        let summary = state.results.summary.get();
        let bom = state.results.is_fresh(Job::Summary).then_some(&summary.bom);
        base.get() + &write_link(&state.outgoing(), bom)
    });
    let status = RwSignal::new("");
    let copy = move || {
        let link = link.get();
        spawn_local(async move {
            status.try_set(if browser::copy(&link).await {
                "Copied to the clipboard."
            } else {
                "Copy it with Ctrl+C."
            });
        });
    };
    // The clipboard must not keep a link with prices after they have been taken out.
    Effect::new(copy);
    browser::focus("dialog input");
    let caution = move || {
        let length = Some(link.read().len()).filter(|length| *length > SAFE_LINK_LENGTH)?;
        let message = format!(
            "At {} characters, some chat programs will cut this link. A file is safer.",
            thousands(length as u32)
        );
        Some(
            view! { <p class="banner"><span>{message}</span>{button("Download a file", move || state.download_design())}</p> },
        )
    };
    view! {
        <p>"The whole design is in the link, as it is now. No server sees it, and it opens as the reader's own copy."</p>
        <div class="inline"><input readonly aria-label="Link" prop:value=link />{button("Copy", copy)}</div>
        <p class="hint" role="status">{status}</p>
        {is_local().then(|| base_choice(base))}
        {price_choice(state)}
        {caution}
    }
    .into_any()
}

fn is_local() -> bool {
    window().location().protocol().is_ok_and(|protocol| protocol == "file:")
}

/// Where links point. In the single file that is the user's choice, or else the one that it was built with.
pub fn link_address() -> String {
    if !is_local() {
        return browser::address();
    }
    let built_in =
        || document().query_selector("meta[name='closplan-address']").ok()??.get_attribute("content");
    let chosen = BrowserStore::new().read(ADDRESS_KEY).or_else(built_in);
    chosen.and_then(|address| link_base(&address).ok()).unwrap_or_default()
}

/// A path on this computer means nothing to a reader, so the single file's links point elsewhere.
fn base_choice(base: RwSignal<String>) -> AnyView {
    let message = RwSignal::new(None);
    let choose = move |event: leptos::ev::Event| {
        let chosen = link_base(&event_target_value(&event)).map(|address| {
            BrowserStore::new().write(ADDRESS_KEY, &address);
            base.set(address);
        });
        message.set(chosen.err().map(|refusal| refusal.0));
    };
    view! {
        <div class="field">
            <label><span>"Hosted at"</span><input name="Hosted at" placeholder="https://" prop:value=base on:change=choose /></label>
        </div>
        {fault(message)}
        <p class="hint">"Links point at this copy of Closplan. With no address, the reader pastes the link under Open in any copy."</p>
    }
    .into_any()
}

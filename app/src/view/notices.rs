//! Messages outside any panel: banners, which stay, and the toast, which goes away by itself.

use std::sync::Arc;

use closplan_core::base::text::format_count;
use closplan_core::design::Edit;
use closplan_editor::library::SavedDesign;
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use super::welcome::greeting;
use super::widgets::{button, edit_button};
use crate::exports::download_without_catalog;
use crate::save_state::SaveStatus;
use crate::state::{AppState, Dialog, Tab};
use crate::store::BrowserStore;

const TOAST_MILLISECONDS: u32 = 9_000;

/// The end of every sentence that says that something is not saved.
const SAVE_FAILURE_CAUSE: &str = "the browser's storage is full or blocked.";

/// Draws a banner for each problem. It stays in view until it is resolved or dismissed.
pub fn banners(state: AppState) -> AnyView {
    let has_save_failed = Memo::new(move |_| state.saving.status.get() == SaveStatus::Failed);

    view! {
        <div>
            {move || message_banner(state)}
            <Show when=move || has_save_failed.get()>{unsaved_open_design_banner(state)}</Show>
            {move || unsaved_other_designs_banner(state)}
            {move || unsaved_prices_banner(state)}
            {move || unreadable_entries_banner(state)}
            {move || trials_banner(state)}
            {move || worker_failure_banner(state)}
            {saved_catalog_banner(state)}
            {greeting(state)}
        </div>
    }
    .into_any()
}

/// Draws the toast, and clears it after a while.
pub fn toast(state: AppState) -> AnyView {
    // Each run returns its timer, and so drops and cancels the timer of the run before it.
    Effect::new(move |_: Option<Option<Timeout>>| {
        if state.toast.read().is_none() {
            return None;
        }
        let timer = Timeout::new(TOAST_MILLISECONDS, move || state.toast.set(None));
        Some(timer)
    });

    let message = move || {
        let text = state.toast.get()?;
        Some(view! { <p class="toast">{text}</p> })
    };
    view! { <div role="status">{message}</div> }.into_any()
}

/// Draws a message with the buttons that deal with it. Screen readers announce it.
fn banner(message: impl Into<String>, actions: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! {
        <p class="banner" role="alert">
            <span>{message.into()}</span>
            {actions.into_iter().collect_view()}
        </p>
    }
    .into_any()
}

/// Shows the message that [`AppState::show_banner`] was given.
fn message_banner(state: AppState) -> Option<AnyView> {
    let message = state.banner.get()?;
    let dismiss = button("Dismiss", move || state.banner.set(None));
    Some(banner(message, [dismiss]))
}

/// Warns that the open design could not be saved, and offers the ways to rescue it.
fn unsaved_open_design_banner(state: AppState) -> AnyView {
    let message = format!("This design is not saved: {SAVE_FAILURE_CAUSE}");
    let actions = [
        button("Download it", move || state.download_design()),
        library_button(state, "Free up storage"),
        retry_saving_button(state),
    ];
    banner(message, actions)
}

/// Warns of designs that could not be saved before another one was opened.
fn unsaved_other_designs_banner(state: AppState) -> Option<AnyView> {
    match state.saving.unsaved_designs.read().as_slice() {
        [] => None,
        [design] => unsaved_design_banner(state, design),
        designs => {
            let count = designs.len();
            let message = format!("{count} other designs are not saved: {SAVE_FAILURE_CAUSE}");
            let actions = [library_button(state, "Show"), retry_saving_button(state)];
            Some(banner(message, actions))
        }
    }
}

/// Offers the ways to rescue or discard one unsaved design that is no longer open.
fn unsaved_design_banner(state: AppState, design: &SavedDesign) -> Option<AnyView> {
    // It may be another customer's design, so it waits until the meeting is over.
    if state.is_presenting.get() {
        return None;
    }

    let (project, _) = design.open().ok()?;
    let message = format!(
        "“{}”, which you had open before, is not saved: {SAVE_FAILURE_CAUSE}",
        project.name
    );

    let download = button("Download it", move || download_without_catalog(&project));

    let key = design.key.clone();
    let discard = button("Discard it", move || {
        BrowserStore::new().discard(&key);
        state.refresh_library();
    });

    let design = design.clone();
    let reopen = button("Go back to it", move || {
        // This cannot fail, since the same design was opened above.
        let _ = state.open_saved(&design);
    });

    let actions = [download, reopen, retry_saving_button(state), discard];
    Some(banner(message, actions))
}

/// Warns that the user's prices could not be saved, if that is so.
fn unsaved_prices_banner(state: AppState) -> Option<AnyView> {
    if !state.saving.has_unsaved_prices.get() {
        return None;
    }

    let message = format!("Your prices are not saved: {SAVE_FAILURE_CAUSE}");
    Some(banner(message, [retry_saving_button(state)]))
}

/// Counts the entries in the browser's storage that cannot be read, if there are any.
fn unreadable_entries_banner(state: AppState) -> Option<AnyView> {
    let count = state.saving.unreadable.read().len() as u32;
    if count == 0 {
        return None;
    }

    let entries = format_count(count, "entry", "entries");
    let message =
        format!("{entries} in this browser's storage cannot be read. Nothing has been removed.");
    Some(banner(message, [library_button(state, "Show")]))
}

/// Offers to keep what was tried while presenting, until the design is next edited.
fn trials_banner(state: AppState) -> Option<AnyView> {
    if state.is_presenting.get() {
        return None;
    }
    let saved = Arc::clone(state.history.read().project());
    let edit = state.trials.read().edit_to_keep(&saved)?;

    let message =
        "The failures, options and targets that you tried while presenting are not saved.";
    let keep = button("Keep them", move || {
        state.edit(&edit);
    });
    let discard = button("Discard them", move || state.discard_trials());
    Some(banner(message, [keep, discard]))
}

/// Says that a worker has died, if one has, and offers a download that needs no worker.
fn worker_failure_banner(state: AppState) -> Option<AnyView> {
    if !state.results.has_failed.get() {
        return None;
    }

    let message = "The calculation stopped, so the dimmed figures are out of date. The design itself is \
         unchanged. If trying again does not help, reload the page.";
    let retry = button("Try again", move || state.results.recompute());
    let download = button("Download the design", move || {
        download_without_catalog(&state.saved_project());
    });
    Some(banner(message, [retry, download]))
}

/// Says that the design uses catalog entries which were saved with it, and differ from today's.
/// Once it is dismissed, it shows only above the bill of materials.
fn saved_catalog_banner(state: AppState) -> AnyView {
    let notice = Memo::new(move |_| {
        let project = state.project.read();
        Some(project.saved_catalog.as_ref()?.difference_notice())
    });
    let dismissed_notice = RwSignal::new(None);

    let draw_banner = move || {
        let is_dismissed = dismissed_notice.get() == notice.get();
        let message = notice.get()?;
        if is_dismissed && state.tab.get() != Tab::Bom {
            return None;
        }

        let mut actions = vec![edit_button("Use the current catalog", move || {
            state.edit(&Edit::UseCurrentCatalog);
        })];
        if !is_dismissed {
            actions.push(button("Keep the saved catalog", move || {
                dismissed_notice.set(notice.get());
            }));
        }
        Some(banner(message, actions))
    };
    draw_banner.into_any()
}

/// Draws a button that opens the list of saved designs.
fn library_button(state: AppState, label: &str) -> AnyView {
    button(label, move || state.open_dialog(Dialog::Open))
}

/// Draws a button that tries the failed writes again, which refreshing the library does.
fn retry_saving_button(state: AppState) -> AnyView {
    button("Try again", move || state.refresh_library())
}

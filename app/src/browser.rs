//! Small services of the browser: the address, dates, downloads, the clipboard and the focus.

use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Element, FocusOptions, HtmlAnchorElement, HtmlElement, HtmlInputElement, ResizeObserver, Worker,
};

/// How long a download's object URL stays valid.
const DOWNLOAD_URL_MILLISECONDS: u32 = 60_000;

// The scripts in `public/scripts` provide these.
#[wasm_bindgen]
extern "C" {
    /// Starts a worker that runs one of the binaries in `app/Cargo.toml`.
    #[wasm_bindgen(js_name = closplanWorker, catch)]
    pub fn start_worker(program: &str) -> Result<Worker, JsValue>;

    /// Takes a JSON list of file names and texts, which the page offers after a crash.
    #[wasm_bindgen(js_name = closplanKeep)]
    pub fn keep_for_rescue(files: &str);

    /// Shows the crash notice.
    #[wasm_bindgen(js_name = closplanCrashed)]
    pub fn show_crash(cause: &str);
}

/// The page's address without its fragment.
pub fn address() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().to_owned()
}

/// Removes a share link's fragment from the address, so that a reload brings back the open design
/// and not the link that was opened before it.
pub fn forget_link() {
    let fragment = window().location().hash().unwrap_or_default();

    if !fragment.is_empty()
        && let Ok(history) = window().history()
    {
        let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&address()));
    }
}

/// Whether the window is narrow enough for the styles in `phone.css`.
pub fn is_phone() -> bool {
    let query = window().match_media("(width < 900px)");
    matches!(query, Ok(Some(query)) if query.matches())
}

/// Formats milliseconds since 1970 as a date and time in the user's locale.
pub fn local_time(milliseconds: f64) -> String {
    let date = js_sys::Date::new(&milliseconds.into());
    date.to_locale_string("default", &JsValue::UNDEFINED).into()
}

/// Today's date, written in full in the user's locale.
pub fn today() -> String {
    let options = js_sys::JSON::parse(r#"{"dateStyle": "long"}"#).unwrap_or_default();
    let now = js_sys::Date::new_0();
    now.to_locale_date_string("default", &options).into()
}

/// A number for a new id, which no earlier id in this browser has: the time in milliseconds.
pub fn serial() -> u64 {
    js_sys::Date::now() as u64
}

/// Downloads text as a UTF-8 file.
pub fn download_text(name: &str, text: &str) {
    download(name, text.as_bytes());
}

/// Downloads bytes as a file, by clicking a temporary link to them.
pub fn download(name: &str, bytes: &[u8]) {
    // With any other type, some browsers add an extension to the name.
    let media_type = "application/octet-stream";
    let url = ObjectUrl::from(Blob::new_with_options(bytes, Some(media_type)));

    if let Ok(element) = document().create_element("a") {
        let link: HtmlAnchorElement = element.unchecked_into();
        link.set_href(&url);
        link.set_download(name);
        link.click();
    }

    // Some browsers read the URL only after the click has returned.
    Timeout::new(DOWNLOAD_URL_MILLISECONDS, move || drop(url)).forget();
}

/// Copies text to the clipboard. Returns whether that succeeded.
pub async fn copy(text: &str) -> bool {
    // Pages that are served over plain HTTP have no clipboard.
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() {
        return false;
    }

    JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

/// Focuses the element that matches a CSS selector once it has been drawn, and selects its text.
pub fn focus(selector: impl Into<String>) {
    // Cards can lie outside the canvas's frame, which must never scroll.
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    focus_in_next_frame(selector.into(), options);
}

/// Focuses an element that is already drawn, so that the very next key goes to it.
pub fn focus_now(selector: &str) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    focus_match(selector, &options);
}

/// Focuses an element as [`focus`] does, and also scrolls it into view.
pub fn focus_in_view(selector: String) {
    focus_in_next_frame(selector, FocusOptions::new());
}

/// Calls `on_resize` whenever an element changes size, until the current reactive owner is cleaned
/// up.
pub fn watch_size(element: &Element, on_resize: impl Fn() + 'static) {
    let callback = Closure::<dyn Fn()>::new(on_resize);
    let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) else {
        return;
    };
    observer.observe(element);

    // The callback must live for as long as the observer may call it.
    let observation = StoredValue::new_local((observer, callback));
    on_cleanup(move || {
        observation.try_with_value(|(observer, _)| observer.disconnect());
    });
}

/// Whether an element or one of its ancestors matches a CSS selector.
pub fn is_within(element: &Element, selector: &str) -> bool {
    matches!(element.closest(selector), Ok(Some(_)))
}

/// Waits a frame, because the change that draws the element may only just have been made.
fn focus_in_next_frame(selector: String, options: FocusOptions) {
    request_animation_frame(move || focus_match(&selector, &options));
}

/// Focuses the first element that matches a selector, and selects its text.
fn focus_match(selector: &str, options: &FocusOptions) {
    let Ok(Some(element)) = document().query_selector(selector) else {
        return;
    };

    let element: HtmlElement = element.unchecked_into();
    let _ = element.focus_with_options(options);
    if let Some(input) = element.dyn_ref::<HtmlInputElement>() {
        input.select();
    }
}

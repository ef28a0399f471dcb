//! Forms of settings, drawn from the editor's description of their fields.

use std::rc::Rc;

use closplan_core::pipeline::measure::DesignFigures;
use closplan_editor::forms::{
    FormField, FormTopic, changes_demand, commit, fields, fields_with_layout,
};
use closplan_editor::glossary::definitions_in;
use leptos::ev::{Event, KeyboardEvent};
use leptos::prelude::*;
use web_sys::{HtmlInputElement, HtmlSelectElement};

use super::widgets::keyed;
use crate::state::AppState;
use crate::typing::{CommitText, Typing};

/// Draws the fields of one topic, with the advanced ones folded away. They stay with that topic
/// even if the selection moves on while one has the focus. While presenting, the form is empty.
pub fn form(state: AppState, topic: impl Into<FormTopic>) -> AnyView {
    let topic: FormTopic = topic.into();
    let content = move || (!state.is_presenting.get()).then(|| form_content(state, topic.clone()));

    view! { <div class="form">{content}</div> }.into_any()
}

/// Draws the basic fields of a topic, and then the fold with the advanced ones.
fn form_content(state: AppState, topic: FormTopic) -> AnyView {
    let form_fields = Memo::new({
        let topic = topic.clone();
        move |_| {
            let summary = state.results.summary.read();

            // A layout setting that is left empty shows what the job model chose for it.
            let job = state.results.job.performance.read();
            let chosen = job.as_ref().map(|job| &job.detail);
            fields_with_layout(
                &state.priced_project.read(),
                &summary.figures,
                chosen,
                &topic,
            )
        }
    });

    let basic_fields = field_list(state, topic.clone(), form_fields, |field| {
        !field.is_advanced
    });
    let advanced_fields = field_list(state, topic, form_fields, |field| field.is_advanced);
    let has_advanced_fields = move || form_fields.read().iter().any(|field| field.is_advanced);

    view! {
        {basic_fields}
        <details hidden=move || !has_advanced_fields()>
            <summary>"More settings"</summary>
            {advanced_fields}
        </details>
    }
    .into_any()
}

/// Draws one field of a topic for a table cell. Only screen readers get its label, which is
/// followed by `row_name`. While presenting, it is plain text.
pub fn cell(
    state: AppState,
    topic: FormTopic,
    label: &'static str,
    row_name: Signal<String>,
) -> AnyView {
    let field = Memo::new({
        let topic = topic.clone();
        move |_| {
            fields(
                &state.priced_project.read(),
                &DesignFigures::default(),
                &topic,
            )
            .into_iter()
            .find(|field| field.label == label)
            .unwrap_or_default()
        }
    });

    let content = move || {
        if state.is_presenting.get() {
            return (move || field.get().value).into_any();
        }

        let control = Control::new(state, topic.clone(), field);
        view! {
            <label>
                <span class="unseen">{move || format!("{label}, {}", row_name.get())}</span>
                {control.input}
            </label>
            {control.error_message}
        }
        .into_any()
    };
    content.into_any()
}

/// Draws a text input that commits on Enter, on losing the focus, and before a file is saved or the
/// page is left. `submit` returns whether it accepted the text.
pub fn text_input(
    state: AppState,
    field: Memo<FormField>,
    error: ArcRwSignal<Option<String>>,
    submit: impl Fn(String) -> bool + 'static,
) -> AnyView {
    let draft = FieldDraft::new(state.saving.typing, error.clone(), submit);

    // Only a new value for this field replaces what is being typed. Other results leave it alone.
    let value = Memo::new(move |_| field.get().value);
    let outdated_draft = draft.clone();
    Effect::watch(
        move || value.track(),
        move |(), _, _| outdated_draft.discard(),
        false,
    );
    draft.typing.end_on_cleanup(&draft.commit);

    let is_dirty = {
        let text = draft.text.clone();
        move || text.read().is_some()
    };
    let shown_text = {
        let text = draft.text.clone();
        move || text.get().unwrap_or_else(|| value.get())
    };
    let input_draft = draft.clone();
    let blur_draft = draft.clone();

    view! {
        <input
            name=field.read_untracked().label.clone()
            autocomplete="off"
            spellcheck="false"
            placeholder=move || field.get().placeholder
            aria-invalid=move || error.read().is_some().then_some("true")
            data-dirty=is_dirty
            prop:value=shown_text
            on:input=move |event| input_draft.handle_input(&event)
            on:blur=move |_| blur_draft.handle_blur()
            on:keydown=move |event| draft.handle_key(&event)
        />
    }
    .into_any()
}

/// Text that has been typed into an input and is not yet accepted. Its signals are
/// reference-counted, because an input that loses the focus by being removed still commits.
#[derive(Clone)]
struct FieldDraft {
    /// This is `None` while the input shows the field's value.
    text: ArcRwSignal<Option<String>>,
    error: ArcRwSignal<Option<String>>,
    commit: CommitText,
    typing: Typing,
}

impl FieldDraft {
    /// Starts with no text. `submit` is given each entry, and returns whether it accepted it.
    fn new(
        typing: Typing,
        error: ArcRwSignal<Option<String>>,
        submit: impl Fn(String) -> bool + 'static,
    ) -> Self {
        let text = ArcRwSignal::new(None::<String>);

        // Invalid text stays in the input, so that it can be corrected.
        let commit: CommitText = Rc::new({
            let text = text.clone();
            move || {
                let is_accepted = text.get_untracked().is_none_or(&submit);
                if is_accepted {
                    text.set(None);
                }
                is_accepted
            }
        });

        Self {
            text,
            error,
            commit,
            typing,
        }
    }

    /// Keeps what has been typed, and registers it as not yet committed.
    fn handle_input(&self, event: &Event) {
        let input = event_target::<HtmlInputElement>(event);
        self.text.set(Some(input.value()));
        self.typing.begin(&self.commit);
    }

    /// Commits the text when the focus leaves. Invalid text stays in the input, with its error.
    fn handle_blur(&self) {
        self.typing.end(&self.commit);
        (self.commit)();
    }

    /// Commits the text on Enter, and discards it on Escape.
    fn handle_key(&self, event: &KeyboardEvent) {
        let key = event.key();

        if key == "Enter" {
            let is_accepted = (self.commit)();
            if is_accepted {
                self.typing.end(&self.commit);
            }
        } else if key == "Escape" {
            self.discard();
        }
    }

    /// Drops the text and its error, so that the input shows the field's value again.
    fn discard(&self) {
        self.text.set(None);
        self.error.set(None);
        self.typing.end(&self.commit);
    }
}

/// The two views that make up a field, apart from its label.
struct Control {
    /// A text input, or a drop-down list if the field has choices.
    input: AnyView,
    /// Says why the last entry was invalid, and is otherwise empty.
    error_message: AnyView,
}

impl Control {
    /// Builds a field's input, which turns each entry into an edit of the project, or shows why it
    /// cannot.
    fn new(state: AppState, topic: FormTopic, field: Memo<FormField>) -> Self {
        let FormField { label, choices, .. } = field.get_untracked();

        // This is reference-counted, since a field that is being removed still commits.
        let error = ArcRwSignal::new(None::<String>);
        let submit = {
            let error = error.clone();
            move |text: String| {
                let before = state.priced_project.get_untracked();
                let edit = commit(&before, &topic, &label, &text);
                let result = edit.and_then(|edit| state.try_field_edit(&edit));

                let is_accepted = result.is_ok();
                if is_accepted && changes_demand(&before, &topic) {
                    state.report_follow_up(&before);
                }
                error.set(result.err().map(|error| error.for_field(&label).message));
                is_accepted
            }
        };

        let input = if choices.is_empty() {
            text_input(state, field, error.clone(), submit)
        } else {
            drop_down(field, submit)
        };
        let error_message = move || {
            let message = error.get()?;
            Some(view! { <p class="fault" role="alert">{message}</p> })
        };

        Self {
            input,
            error_message: error_message.into_any(),
        }
    }
}

/// Draws those of a form's fields for which `is_listed` is true.
fn field_list(
    state: AppState,
    topic: FormTopic,
    form_fields: Memo<Vec<FormField>>,
    is_listed: fn(&FormField) -> bool,
) -> AnyView {
    keyed(
        move || form_fields.get().into_iter().filter(is_listed).collect(),
        // A field that gains or loses its choices needs another kind of input.
        |field: &FormField| (field.label.clone(), field.choices.is_empty()),
        move |field| labelled_field(state, topic.clone(), field),
    )
}

/// Draws a field with its label. The tooltip is its help, or else the definitions of its terms.
fn labelled_field(state: AppState, topic: FormTopic, field: Memo<FormField>) -> AnyView {
    let FormField { label, help, .. } = field.get_untracked();
    let control = Control::new(state, topic, field);
    let tooltip = if help.is_empty() {
        definitions_in(&label)
    } else {
        Some(help.to_owned())
    };

    view! {
        <div class="field">
            <label title=tooltip>
                <span>{label}</span>
                {control.input}
            </label>
            {control.error_message}
        </div>
    }
    .into_any()
}

/// Draws a list of a field's choices, which submits as soon as one is picked.
fn drop_down(field: Memo<FormField>, submit: impl Fn(String) -> bool + 'static) -> AnyView {
    let choose = move |event: Event| {
        let select = event_target::<HtmlSelectElement>(&event);
        submit(select.value());

        // The choice may have been invalid, led to another value, or removed this field.
        let value = field.try_get_untracked().map(|field| field.value);
        select.set_value(&value.unwrap_or_default());
    };

    view! {
        <select name=field.read_untracked().label.clone() on:change=choose>
            {move || drop_down_options(field.get())}
        </select>
    }
    .into_any()
}

/// Draws a field's choices, after a hidden option that shows while the field has no value.
fn drop_down_options(field: FormField) -> impl IntoView {
    let is_unset = field.value.is_empty();
    let placeholder = if field.placeholder.is_empty() {
        "Other".to_owned()
    } else {
        field.placeholder
    };

    let options = field.choices.into_iter().map(|choice| {
        let is_selected = choice == field.value;
        view! { <option value=choice.clone() prop:selected=is_selected>{choice.clone()}</option> }
    });
    let options = options.collect_view();

    view! {
        <option value="" disabled hidden prop:selected=is_unset>{placeholder}</option>
        {options}
    }
}

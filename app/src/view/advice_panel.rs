//! The panel under the canvas: findings, growth limits, assumptions to confirm, and departures from
//! the design's template.

use closplan_core::advice::{explain_assumption, template_differences};
use closplan_core::design::finding::{Finding, FindingCode, FindingSubject, Severity};
use closplan_core::design::{Assumption, Edit, Project};
use closplan_core::wizard::{Template, add_missing_tiers, find_template};
use leptos::prelude::*;

use super::findings::{advice_row, finding_row, findings, growth, list, mark};
use super::widgets::{button, citation};
use crate::state::AppState;

/// A tab of the panel.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Findings,
    Growth,
    Assumptions,
    Departures,
}

/// What the panel's tabs list.
#[derive(Clone, Copy)]
struct Advice {
    state: AppState,
    findings: Memo<Vec<Finding>>,
    /// The ways in which the design differs from its template.
    departures: Memo<Vec<String>>,
    assumption_count: Memo<usize>,
}

/// Draws the advice panel, with a tab for each topic that applies to the design.
pub fn advice_panel(state: AppState) -> AnyView {
    let advice = Advice::new(state);

    // A chosen tab can go away, as when its last assumption is confirmed.
    let chosen_topic = RwSignal::new(Topic::Findings);
    let shown_topic = Memo::new(move |_| match advice.count(chosen_topic.get()) {
        Some(_) if !state.is_presenting.get() => chosen_topic.get(),
        _ => Topic::Findings,
    });
    switch_to_urgent_topics(advice, chosen_topic);

    let tabs = [
        (Topic::Findings, "Findings"),
        (Topic::Growth, "Growth"),
        (Topic::Assumptions, "To confirm"),
        (Topic::Departures, "Template changes"),
    ];
    let tabs = tabs.map(|(topic, label)| {
        view! {
            <button
                type="button"
                hidden=move || advice.count(topic).is_none()
                aria-pressed=move || (shown_topic.get() == topic).to_string()
                on:click=move |_| chosen_topic.set(topic)
            >
                {label} " " <span>{move || advice.count(topic)}</span>
            </button>
        }
    });

    let is_tall = RwSignal::new(false);
    let is_hidden = move || state.is_presenting.get() && advice.findings.read().is_empty();
    view! {
        <section class="advice" class:tall=is_tall hidden=is_hidden aria-label="Advice">
            <div class="topics">
                {tabs}
                <span class="all">{move || add_tiers_button(state, &advice.findings.read())}</span>
                <button type="button" class="resize" on:click=move |_| is_tall.set(!is_tall.get())>
                    {move || if is_tall.get() { "Show less" } else { "Show more" }}
                </button>
            </div>
            <div class="rows" tabindex="0">{move || advice.list(shown_topic.get())}</div>
        </section>
    }
    .into_any()
}

impl Advice {
    fn new(state: AppState) -> Self {
        let project = state.results.wiring_inputs;

        Self {
            state,
            findings: Memo::new(move |_| listed_findings(state)),
            departures: Memo::new(move |_| template_differences(&project.read())),
            assumption_count: Memo::new(move |_| count_assumptions(&project.read())),
        }
    }

    /// The number on a topic's tab, or `None` if the tab is hidden.
    fn count(self, topic: Topic) -> Option<usize> {
        let results = self.state.results;

        match topic {
            Topic::Findings => Some(self.findings.read().len()),
            Topic::Growth => Some(results.growth_limits.read().len()),
            Topic::Assumptions => match self.assumption_count.get() {
                0 => None,
                count => Some(count),
            },
            Topic::Departures if results.wiring_inputs.read().design().template.is_none() => None,
            Topic::Departures => Some(self.departures.read().len()),
        }
    }

    /// Draws a topic's rows.
    fn list(self, topic: Topic) -> AnyView {
        let state = self.state;

        match topic {
            Topic::Findings => {
                let findings = self.findings.get().into_iter();
                let rows = findings.map(|finding| finding_row(state, finding));
                list(rows.collect(), "Nothing to report.")
            }
            Topic::Growth => list(growth(state, None), "Growth needs no more switches."),
            Topic::Assumptions => list(assumption_rows(state), ""),
            Topic::Departures => list(template_rows(state, self.departures.get()), ""),
        }
    }
}

/// The findings that the panel lists. While presenting, only an error is worth the room.
fn listed_findings(state: AppState) -> Vec<Finding> {
    let mut listed = findings(state);
    if state.is_presenting.get() {
        listed.retain(|finding| finding.severity == Severity::Error);
    }
    listed
}

/// Changes the chosen tab when something appears that the user should see first.
fn switch_to_urgent_topics(advice: Advice, chosen_topic: RwSignal<Topic>) {
    // A wizard's defaults are the first thing to go through.
    let has_assumptions = Memo::new(move |_| advice.assumption_count.get() > 0);
    Effect::new(move || {
        if has_assumptions.get() {
            chosen_topic.set(Topic::Assumptions);
        } else {
            chosen_topic.set(Topic::Findings);
        }
    });

    // A new error must not stay behind another tab.
    let error_count = Memo::new(move |_| {
        let findings = advice.findings.read();
        findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count()
    });
    Effect::new(move || {
        if error_count.get() > 0 {
            chosen_topic.set(Topic::Findings);
        }
    });
}

/// Draws a button that adds every missing switch tier, if more than one finding offers to add one.
fn add_tiers_button(state: AppState, findings: &[Finding]) -> Option<AnyView> {
    let tier_codes = [FindingCode::UnreachableHosts, FindingCode::NeedsThirdTier];
    let fixable_count = findings
        .iter()
        .filter(|finding| tier_codes.contains(&finding.code) && finding.fix.is_some())
        .count();
    if fixable_count < 2 {
        return None;
    }

    Some(button("Add every missing tier", move || {
        state.apply_fix(&add_missing_tiers(&state.project.get()));
    }))
}

/// Counts the assumptions that still apply to the design, which are those with an explanation.
fn count_assumptions(project: &Project) -> usize {
    let assumptions = project.design().assumptions.iter();
    assumptions
        .filter_map(|assumption| explain_assumption(project, *assumption))
        .count()
}

/// Draws a row with a Confirm button for each assumption that still applies.
fn assumption_rows(state: AppState) -> Vec<AnyView> {
    let project = state.results.wiring_inputs.get();

    let mut rows = Vec::new();
    for &assumption in &project.design().assumptions {
        let Some(message) = explain_assumption(&project, assumption) else {
            continue;
        };

        let subject = assumption_subject(assumption);
        let confirm = button("Confirm", move || {
            state.edit(&Edit::Confirm(assumption));
        });
        let row = advice_row(state, Severity::Note, message, subject, Some(confirm));
        rows.push(row);
    }
    rows
}

/// The group or fabric that an assumption's row leads to, if any.
fn assumption_subject(assumption: Assumption) -> Option<FindingSubject> {
    match assumption {
        Assumption::Servers(group)
        | Assumption::Storage(group)
        | Assumption::Nics(group)
        | Assumption::Ports(group)
        | Assumption::Appliances(group) => Some(FindingSubject::Group(group)),
        Assumption::Switches(fabric)
        | Assumption::Attachment(fabric)
        | Assumption::Ratio(fabric) => Some(FindingSubject::Fabric(fabric)),
        Assumption::Workload | Assumption::Model(_) | Assumption::Speeds(_) => None,
    }
}

/// Draws the design's template with its source, then the departures from it, then its notes.
fn template_rows(state: AppState, departures: Vec<String>) -> Vec<AnyView> {
    let project = state.results.wiring_inputs.get();
    let Some(template_id) = &project.design().template else {
        return Vec::new();
    };
    let Ok(template) = find_template(template_id) else {
        return Vec::new();
    };

    let mut rows = vec![template_heading(template, departures.is_empty())];
    for departure in departures {
        rows.push(plain_row(Severity::Warning, departure));
    }
    for note in &template.notes {
        rows.push(plain_row(Severity::Note, note.clone()));
    }
    rows
}

/// Draws the row that says whether the design matches its template, and cites the source.
fn template_heading(template: &'static Template, is_matched: bool) -> AnyView {
    let verdict = if is_matched {
        "The design matches the template"
    } else {
        "The design differs from the template"
    };
    let sentence = format!("{verdict} “{}”.", template.name);

    let source = template.source.as_ref().map(|source| {
        let link = citation(&source.title, source.address.as_deref());
        view! { " Source: " {link} }
    });

    view! { <li><span>{sentence}{source}</span></li> }.into_any()
}

/// Draws a row that has no subject and no action.
fn plain_row(severity: Severity, text: String) -> AnyView {
    view! { <li>{mark(severity)}<span>{text}</span></li> }.into_any()
}

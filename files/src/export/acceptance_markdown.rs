//! Writes the storage acceptance plan as a Markdown page.

use closplan_core::storage_report::{AcceptanceGate, AcceptancePlan, FailureDrill};

/// The characters that could start markup or end a table's cell.
const MARKUP_CHARACTERS: &str = "\\`*_[]<>|&~$";

/// Writes the gates, the drills and the stop criteria, with empty columns for the results.
pub fn acceptance_markdown(plan: &AcceptancePlan) -> String {
    let mut page = String::from("# Storage acceptance plan\n\n");
    page += &format!("Predictions are modelled. {}\n", plan.scope());

    for gate in &plan.gates {
        page += &format!("\n## {}\n\n", gate.title());
        page += &check_table(gate);
    }

    page += "\n## Failure drills, at full scale\n\n";
    page += &drill_table(&plan.drills);

    page += "\n## Stop if\n\n";
    for criterion in &plan.stop_criteria {
        page += &format!("- {criterion}\n");
    }
    page
}

/// Writes a gate's checks. The last column is left empty for whoever runs them.
fn check_table(gate: &AcceptanceGate) -> String {
    let mut table = String::from("| Measure | fio job | Predicted | Pass threshold | Measured |\n");
    table += "|---|---|---|---|---|\n";

    for check in &gate.checks {
        let measure = escape_markdown(&check.measure);
        table += &format!(
            "| {measure} | `{}` | {} | {} | |\n",
            check.job, check.predicted, check.passes
        );
    }
    table
}

/// Writes the failure drills. The last column is left empty for whoever runs them.
fn drill_table(drills: &[FailureDrill]) -> String {
    let mut table = String::from("| Drill | Expected | Seen |\n|---|---|---|\n");
    for drill in drills {
        let action = escape_markdown(&drill.action);
        let expected = escape_markdown(&drill.expected);
        table += &format!("| {action} | {expected} | |\n");
    }
    table
}

/// Keeps the user's names for devices from becoming markup, or ending a table's cell or row.
fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.replace(char::is_control, " ").chars() {
        if MARKUP_CHARACTERS.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

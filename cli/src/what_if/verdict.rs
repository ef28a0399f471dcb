//! Formats the verdict that `closplan compare` opens with.

use closplan_core::what_if::{ComparisonVerdict, VerdictText};
use serde_json::{Value, json};

use crate::table::{list, printable};

/// Gives a verdict's figures beside its words.
pub fn verdict_json(verdict: &ComparisonVerdict) -> Value {
    let text = VerdictText::new(verdict);

    let mut tradeoffs = Vec::new();
    for (index, line) in (1..).zip(&text.tradeoffs) {
        let mut tradeoff = json!(verdict.tradeoff(index));
        tradeoff["name"] = json!(line.name);
        tradeoff["message"] = json!(line.sentence);
        tradeoff["working"] = json!(line.working.plain_steps());
        tradeoffs.push(tradeoff);
    }

    json!({
        "message": text.conclusions().join(" "),
        "tradeoffs": tradeoffs,
        "better_buy": verdict.better_buy().map(|index| &verdict.options[index].name),
        "years": verdict.years,
        "caveats": text.caveats,
    })
}

/// Lists a verdict's sentences, and the working of each option's line if that is asked for.
pub fn verdict_lists(verdict: &ComparisonVerdict, shows_working: bool) -> String {
    let text = VerdictText::new(verdict);
    let mut lists = list("Verdict", [text.conclusions(), text.caveats].concat());

    if shows_working {
        for line in text.tradeoffs {
            lists += &list(
                &format!("Calculation for {}", printable(&line.name)),
                line.working.plain_steps(),
            );
        }
    }
    lists
}

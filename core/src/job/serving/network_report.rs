//! Reports what a service asks of the networks, and what the design gives it.

use super::fabric_need::MAX_FIRST_TOKEN_DELAY;
use super::outcome::{Outcome, in_gbps};
use super::timeline::kv_transfer_steps;
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::units::{ByteRate, Bytes, Ratio, format_percent, format_significant};
use crate::job::results::NEGLIGIBLE_LOSS;
use crate::pipeline::demand::service::frontend_bytes_per_request;

/// Builds the section on the compute fabric, the frontend and the storage.
pub(super) fn network_section(outcome: &Outcome) -> ReportSection {
    let mut network = ReportSection::new("Network");
    add_wait_rows(&mut network, outcome);
    add_fabric_rows(&mut network, outcome);
    add_frontend_row(&mut network, outcome);
    add_storage_rows(&mut network, outcome);
    network
}

/// Reports a request's wait for the fabric, and the time of its KV transfer.
fn add_wait_rows(section: &mut ReportSection, outcome: &Outcome) {
    let share = outcome.network_share();
    section
        .add_row(
            "network_share",
            "Waiting for the fabric",
            Quantity::Share(share),
        )
        .add_step(format!(
            "{} of a request's {} = *{}*",
            outcome.fabric_wait(),
            outcome.request.total(),
            format_percent(share)
        ));

    section
        .add_row(
            "kv_transfer_seconds",
            "KV transfer",
            outcome.request.kv_transfer,
        )
        .add_steps(kv_transfer_steps(outcome));
}

/// Reports the compute fabric that a GPU needs and has, and the oversubscription that would do.
fn add_fabric_rows(section: &mut ReportSection, outcome: &Outcome) {
    let needed = outcome.needed_rate();
    let quantity = outcome.need.map(|_| in_gbps(needed));
    section
        .add_row("needed_fabric_gbps", "Fabric needed per GPU", quantity)
        .add_steps(need_steps(outcome));

    let designed = in_gbps(outcome.supply.compute_rate());
    let step = match outcome.supply.compute {
        Some(fabric) => format!(
            "Of {} at a GPU's ports, *{designed}* is left across the top of the fabric",
            in_gbps(fabric.at_ports)
        ),
        None => "The design has no compute fabric".to_owned(),
    };
    section
        .add_row("designed_fabric_gbps", "Fabric provided per GPU", designed)
        .add_step(step);

    if let Some(need) = outcome.need
        && needed > ByteRate(0.0)
    {
        let ratio = Ratio(need.port_rate / needed);
        section
            .add_row(
                "tolerable_oversubscription",
                "Tolerable oversubscription",
                Quantity::Number(ratio.0),
            )
            .set_suffix(":1".to_owned())
            .add_step(format!(
                "{} at the ports ÷ {} = *{ratio}*, if no flows collide",
                in_gbps(need.port_rate),
                in_gbps(needed)
            ));
    }
}

/// Explains the least compute fabric that would do.
fn need_steps(outcome: &Outcome) -> Vec<String> {
    let Some(need) = outcome.need else {
        return vec!["The model would not fit on these GPUs with any fabric".to_owned()];
    };
    if !need.plan.uses_fabric(outcome.hardware.gpus_per_domain) {
        return vec![
            "In the best layout all traffic stays inside a scale-up domain: *none*".to_owned(),
        ];
    }

    let tokens = |requests| format_significant(outcome.tokens_of(requests));
    let mut steps = vec![
        format!(
            "On an ideal fabric of {} per GPU, the service generates {} tokens per second",
            in_gbps(need.port_rate),
            tokens(need.best_capacity)
        ),
        format!(
            "It must keep {}: its load, or at most all but {} of that",
            tokens(need.wanted_capacity),
            format_percent(NEGLIGIBLE_LOSS)
        ),
    ];

    if let Some(capacity) = need.capacity_without {
        steps.push(format!(
            "A layout that uses no fabric generates {}",
            tokens(capacity)
        ));
    }
    steps.push(if need.rate > ByteRate(0.0) {
        format!(
            "The slowest fabric that keeps it, and delays the first token by at most {}, is *{}*",
            format_percent(MAX_FIRST_TOKEN_DELAY),
            in_gbps(need.rate)
        )
    } else {
        "That is enough: *none*".to_owned()
    });
    steps
}

/// Reports the traffic of requests and answers, beside what the frontend carries.
fn add_frontend_row(section: &mut ReportSection, outcome: &Outcome) {
    let rate = outcome.frontend_rate();
    let supply = match outcome.frontend_supply() {
        Some(supply) => format!("The frontend fabric carries {supply}"),
        None => "The design has no frontend fabric, so this is not checked".to_owned(),
    };

    section
        .add_row("frontend_bytes_per_second", "Frontend traffic", rate)
        .mark_estimate_if(true)
        .add_step(format!(
            "{} requests per second × {} of text and protocol overhead, in the busier direction = \
             *{rate}*",
            format_significant(outcome.served),
            frontend_bytes_per_request(&outcome.project.workload.serving)
        ))
        .add_step(supply);
}

/// Reports the reads from shared storage and the writes to it, each only if the service has any.
fn add_storage_rows(section: &mut ReportSection, outcome: &Outcome) {
    let storage = outcome.supply.storage;
    let mut add_rate = |key, label, per_request: Bytes, supply: Option<ByteRate>| {
        if per_request == Bytes(0.0) {
            return;
        }

        let rate = ByteRate(per_request.0 * outcome.served);
        let row = section.add_row(key, label, rate).mark_estimate_if(true);
        row.add_step(format!(
            "{} requests per second × {per_request} = *{rate}*",
            format_significant(outcome.served)
        ));
        if let Some(supply) = supply {
            row.add_step(format!("The path to storage carries {supply}"));
        }
    };

    let read_supply = storage.map(|storage| storage.read);
    add_rate(
        "storage_read_bytes_per_second",
        "Reads from storage",
        outcome.io.bytes_read(),
        read_supply,
    );

    let write_supply = storage.map(|storage| storage.write);
    add_rate(
        "storage_write_bytes_per_second",
        "Writes to storage",
        outcome.io.cache_written,
        write_supply,
    );
}

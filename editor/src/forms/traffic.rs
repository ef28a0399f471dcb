//! The form for one of a scenario's traffic patterns.

use closplan_core::base::units::{Seconds, format_decimals};
use closplan_core::base::{ErrorCode, InputError, parse};
use closplan_core::catalog::Role;
use closplan_core::design::{
    CollectiveAlgorithm, Edit, ListedFlow, ParallelismDimension, Project, TrafficEndpoints,
    TrafficKind, TrafficPattern,
};

use super::builder::{FormBuilder, count_up_to, named};
use super::struct_fields::StructFields;
use crate::scenarios::{default_traffic, edit_current_scenario};

const MAX_SENDERS: u32 = 1_000_000;
const MAX_CONNECTIONS: u32 = 100_000;
const MAX_QUEUE_PAIRS: u32 = 128;

type PatternFields<'f, 'a> = StructFields<'f, 'a, TrafficPattern>;

/// Adds the fields of the traffic pattern at `index` of the current scenario.
pub(super) fn add_traffic_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    index: usize,
) {
    let Some(pattern) = project.scenario().traffic.get(index).cloned() else {
        return;
    };

    add_kind(form, project, index, pattern.clone());

    let mut fields = StructFields::new(form, &pattern, move |pattern| {
        replace_pattern(project, index, pattern)
    });
    add_size(&mut fields, &pattern);

    // A training step's call has its groups from the job's layout.
    if pattern.step.is_none() {
        add_participants(&mut fields, pattern.kind);
    }

    // The fields from here on are shown only when the user asks for more settings.
    fields.form.is_advanced = true;
    add_algorithm(&mut fields, pattern.kind);
    add_connections(&mut fields, pattern.kind);
    add_scheduling(&mut fields, &pattern, index);
}

/// Adds the choice of the kind of traffic. A new kind keeps the queue pairs, start and weight.
fn add_kind<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    index: usize,
    pattern: TrafficPattern,
) {
    let current = pattern.kind;
    let options = named(TrafficKind::ALL.map(|kind| (kind, kind.title())));

    form.choice("Traffic", &current, options, move |kind| {
        let new_pattern = TrafficPattern {
            queue_pairs: pattern.queue_pairs,
            start_seconds: pattern.start_seconds,
            after: pattern.after,
            weight: pattern.weight,
            ..default_traffic(kind)
        };
        Ok(replace_pattern(project, index, new_pattern))
    });
}

/// Adds the field that says how much is sent: a list of flows, or a single size.
fn add_size(fields: &mut PatternFields, pattern: &TrafficPattern) {
    if pattern.kind == TrafficKind::Flows {
        let flows: Vec<String> = pattern.flows.iter().map(format_flow).collect();
        fields
            .required("Flows", flows.join("; "), parse_flows, |pattern| {
                &mut pattern.flows
            })
            .with_help(
                "Such as 0 > 8: 1 GB; 1 > 8: 2 GB at 5 ms via 3. \
                 Host ports count from 0, server by server, and so do the spines after via.",
            );
    } else if pattern.step.is_some() {
        fields
            .optional("Size", "", parse::bytes, |pattern| &mut pattern.bytes)
            .with_help(
                "The buffer of one call. The entry runs all of a training step's calls of this \
                 kind, among the groups of the job's layout.",
            );
    } else {
        fields
            .optional("Size", "Auto", parse::bytes, |pattern| &mut pattern.bytes)
            .with_help(
                "For a collective, its buffer. For a permutation or an incast, the bytes per \
                 port. Otherwise, the total.",
            );
    }
}

/// Adds the fields that say which GPUs or ports take part.
fn add_participants(fields: &mut PatternFields, kind: TrafficKind) {
    if kind.endpoints() == TrafficEndpoints::Gpus && kind != TrafficKind::Pipeline {
        let options = [
            (None, "All the job's GPUs"),
            (Some(ParallelismDimension::Tensor), "Tensor groups"),
            (Some(ParallelismDimension::Data), "Data groups"),
            (Some(ParallelismDimension::Expert), "Expert groups"),
        ];
        fields.choice("Participants", options, |pattern| &mut pattern.over);
    }

    if kind.endpoints() == TrafficEndpoints::Ports {
        // The compute network is the default, so it is stored as no role.
        let options = Role::ALL.map(|role| match role {
            Role::Compute => (None, role.label()),
            _ => (Some(role), role.label()),
        });
        fields.choice("Network", options, |pattern| &mut pattern.role);
    }

    if kind == TrafficKind::Incast {
        fields.optional("Senders", "Auto", count_up_to(MAX_SENDERS), |pattern| {
            &mut pattern.senders
        });
    }
}

/// Adds the choice of an all-reduce's algorithm.
fn add_algorithm(fields: &mut PatternFields, kind: TrafficKind) {
    if kind != TrafficKind::AllReduce {
        return;
    }

    let mut options = vec![(None, "As NCCL would choose")];
    for algorithm in CollectiveAlgorithm::FOR_ALL_REDUCE {
        options.push((Some(algorithm), algorithm.title()));
    }
    fields.choice("Algorithm", options, |pattern| &mut pattern.algorithm);
}

/// Adds the fields that say where each sender connects, and with how many flows.
fn add_connections(fields: &mut PatternFields, kind: TrafficKind) {
    if kind == TrafficKind::Incast {
        fields
            .optional("To port", "0", parse_index, |pattern| &mut pattern.to)
            .with_help("Host ports count from 0, server by server.");
    }

    if kind.endpoints() == TrafficEndpoints::ServersAndStorage {
        fields
            .optional(
                "Connections",
                "All",
                count_up_to(MAX_CONNECTIONS),
                |pattern| &mut pattern.connections,
            )
            .with_help("How many storage ports each server port talks to.");
    }

    // A collective has one for each of the library's channels.
    let is_collective = kind.endpoints() == TrafficEndpoints::Gpus;
    fields
        .optional(
            "Queue pairs",
            if is_collective { "Auto" } else { "1" },
            count_up_to(MAX_QUEUE_PAIRS),
            |pattern| &mut pattern.queue_pairs,
        )
        .with_help("Splits each transfer into flows that are hashed separately.");
}

/// Adds the fields that say when the pattern at `index` starts, and how it shares the links.
fn add_scheduling(fields: &mut PatternFields, pattern: &TrafficPattern, index: usize) {
    // The first pattern has none above it to wait for.
    if index > 0 {
        let options = [(false, "With the scenario"), (true, "After the one above")];
        fields.choice("Starts", options, |pattern| &mut pattern.after);
    }

    fields.required("Delay", pattern.start_seconds, parse_delay, |pattern| {
        &mut pattern.start_seconds
    });

    fields
        .optional_formatted(
            "Class weight",
            pattern.weight.map(|weight| format_decimals(weight, 2)),
            "Shared class",
            parse::positive_number,
            |pattern| &mut pattern.weight,
        )
        .with_help(
            "Gives it a traffic class of its own. Classes share a full link by weight, and the \
             shared class has a weight of 1.",
        );

    fields.optional("Rate limit", "None", parse::byte_rate, |pattern| {
        &mut pattern.bytes_per_second
    });
}

/// Returns the edit that replaces the traffic pattern at `index` of the current scenario.
fn replace_pattern(project: &Project, index: usize, pattern: TrafficPattern) -> Edit {
    edit_current_scenario(project, |scenario| scenario.traffic[index] = pattern)
}

/// Formats a flow as [`parse_flow`] reads it.
fn format_flow(flow: &ListedFlow) -> String {
    let mut text = format!("{} > {}: {}", flow.from, flow.to, flow.bytes);
    if let Some(start) = flow.start_seconds {
        text += &format!(" at {start}");
    }
    if let Some(spine) = flow.via {
        text += &format!(" via {spine}");
    }
    text
}

/// Parses flows that are separated by semicolons or line breaks.
fn parse_flows(text: &str) -> Result<Vec<ListedFlow>, InputError> {
    let mut flows = Vec::new();
    for entry in text.split([';', '\n']).map(str::trim) {
        if entry.is_empty() {
            continue;
        }
        let flow = parse_flow(entry).map_err(|error| error.introduced_by(format!("“{entry}”:")))?;
        flows.push(flow);
    }
    Ok(flows)
}

/// Parses a flow such as `1 > 8: 2 GB at 5 ms via 3`, where `at` and `via` are optional.
fn parse_flow(text: &str) -> Result<ListedFlow, InputError> {
    // The arrow may be typed in several ways.
    let text = text
        .replace("->", ">")
        .replace('→', ">")
        .replace(" to ", ">");

    let (from, after_source) = text.split_once('>').ok_or_else(malformed_flow)?;
    let (to, details) = after_source.split_once(':').ok_or_else(malformed_flow)?;
    let (size_and_start, via) = split_off_clause(details, " via ");
    let (size, start) = split_off_clause(size_and_start, " at ");

    Ok(ListedFlow {
        from: parse_index(from)?,
        to: parse_index(to)?,
        bytes: parse::bytes(size.trim())?,
        via: via.map(parse_index).transpose()?,
        start_seconds: start.map(parse_delay).transpose()?,
    })
}

fn malformed_flow() -> InputError {
    InputError::new(
        ErrorCode::Syntax,
        "write two ports and a size, as in 0 > 8: 1 GB.",
    )
}

/// Returns the text before `keyword`, and the text after it if the keyword occurs.
fn split_off_clause<'t>(text: &'t str, keyword: &str) -> (&'t str, Option<&'t str>) {
    match text.split_once(keyword) {
        Some((before, clause)) => (before, Some(clause)),
        None => (text, None),
    }
}

/// Parses the index of a host port or a spine, which counts from 0.
fn parse_index(text: &str) -> Result<u32, InputError> {
    let text = text.trim();
    text.parse().map_err(|_| {
        let message = format!("“{text}” is not a whole number from 0.");
        InputError::new(ErrorCode::Syntax, message)
    })
}

/// Parses a delay. Unlike other times, it may be empty or zero.
fn parse_delay(text: &str) -> Result<Seconds, InputError> {
    let number = text.trim_end_matches(char::is_alphabetic).trim();
    if text.is_empty() || number.parse() == Ok(0.0) {
        return Ok(Seconds(0.0));
    }
    parse::seconds(text.trim())
}

//! A hardware model's figures, each with its grade and its source.

use std::fmt::Display;

use closplan_core::catalog::{Catalog, Model, Role, Sourced};
use leptos::prelude::*;

use crate::view::widgets::citation;

/// Draws a closed list of every sourced figure that a model has.
pub fn model_sources(model: &Model) -> AnyView {
    let mut rows = cage_rows(model);
    for slot in &model.slots {
        let value = format!("{} for {}", slot.cards.value, slot.name);
        rows.push(figure_row("Cards", &slot.cards, value));
    }
    if let Some(rack) = model.whole_rack() {
        rows.push(figure_row(
            "Whole rack",
            &rack.contents,
            rack.describe_contents(),
        ));
        if let Some(share) = &rack.liquid_share {
            let percent = format!("{}%", (share.value * 100.0).round());
            rows.push(figure_row("Heat to liquid", share, percent));
        }
    }
    rows.extend(specification_rows(&model.as_sold()));

    view! {
        <details class="evidence">
            <summary>"Hardware figures and sources"</summary>
            <ul>{rows}</ul>
        </details>
    }
    .into_any()
}

/// Draws a row for each bank of cages, with its breakout modes. Management ports are left out.
fn cage_rows(model: &Model) -> Vec<AnyView> {
    let mut rows = Vec::new();

    for bank in &model.ports {
        if bank.role == Some(Role::Management) {
            continue;
        }

        let mut modes = Vec::new();
        for mode in &bank.modes {
            let suffix = if mode.estimate { " (est.)" } else { "" };
            modes.push(format!("{mode}{suffix}"));
        }

        // Modes that differ only in their lanes or their technology read the same.
        modes.dedup();

        let value = format!(
            "{} {}: {}",
            bank.cages.value,
            bank.form.label(),
            modes.join(", ")
        );
        rows.push(figure_row("Physical ports", &bank.cages, value));
    }

    rows
}

/// Draws a row for each switching, storage and physical figure that the model has.
fn specification_rows(model: &Model) -> Vec<AnyView> {
    let switching = model.switching.clone().unwrap_or_default();
    let storage = model.storage.clone().unwrap_or_default();

    let rows = [
        optional_row("Logical ports", switching.logical_ports.as_ref()),
        optional_row("Buffer", switching.buffer_bytes.as_ref()),
        optional_row("Latency", switching.latency_seconds.as_ref()),
        optional_row("Read", storage.read_bytes_per_second.as_ref()),
        optional_row("Write", storage.write_bytes_per_second.as_ref()),
        optional_row("Random read IOPS", storage.iops.as_ref()),
        optional_row("Raw capacity", storage.raw_bytes.as_ref()),
        optional_row("Usable capacity", storage.usable_bytes.as_ref()),
        optional_row("Drives", storage.drives.as_ref()),
        optional_row("DWPD", storage.dwpd.as_ref()),
        optional_row("Minimum nodes", storage.minimum_nodes.as_ref()),
        optional_row("Rack units", model.rack_units.as_ref()),
        optional_row("Typical power", model.typical_watts.as_ref()),
        optional_row("Maximum power", model.maximum_watts.as_ref()),
        optional_row("Indicative price", model.price.as_ref()),
    ];
    rows.into_iter().flatten().collect()
}

/// Draws a [`figure_row`], if the model has that figure.
fn optional_row<T: Display>(name: &'static str, figure: Option<&Sourced<T>>) -> Option<AnyView> {
    let figure = figure?;
    Some(figure_row(name, figure, figure.value.to_string()))
}

/// Draws `value`, with the grade, the note and the source of the figure that it describes.
fn figure_row<T>(name: &'static str, figure: &Sourced<T>, value: String) -> AnyView {
    let source_link = figure
        .source
        .as_deref()
        .and_then(|id| Catalog::default().source(id))
        .map(|source| citation(&source.title, source.address.as_deref()));

    view! {
        <li>
            <b>{name} ": "</b>
            {value}
            " "
            <span class="grade" class:estimate=figure.is_estimate()>{figure.grade.label()}</span>
            <small>{figure.note.clone()} " " {source_link}</small>
        </li>
    }
    .into_any()
}

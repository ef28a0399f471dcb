//! Media for vendor-neutral cages, made from their speed. Every figure is an estimate.

use super::sets::{Port, Shape};
use crate::catalog::{
    Catalog, Connector, FibreType, Figure, Form, Medium, MediumEnd, MediumKind, Optics, Technology,
};
use crate::units::{Metres, Money, Watts};

const BASIS: &str = "A vendor-neutral part, after the catalog's parts of its speed.";
/// By a cage's Gb/s, the price of a typical module and of the cheapest passive cable.
const PRICES: [(u64, f64, f64); 4] =
    [(100, 99.0, 30.0), (200, 239.0, 60.0), (400, 659.0, 100.0), (800, 1399.0, 150.0)];
/// What the catalog adds to the price of a module for duplex single-mode fibre, and of a split cable.
const DUPLEX_PREMIUM: f64 = 1.4;
const SPLIT_PREMIUM: f64 = 1.5;
const COPPER_REACH: Metres = Metres(2.0);
const DUPLEX_REACH: Metres = Metres(2000.0);
/// Slower parts cost no less.
const CHEAPEST_RATE: u64 = 25;
/// Slower ports are twisted pair.
const SLOWEST_COPPER: u64 = 10;

/// A module that sends a catalog signal, with connectors of its own for each link.
pub fn module(catalog: Catalog, port: Port, signal: &str) -> Option<Medium> {
    let patterns = catalog.media().filter_map(|medium| {
        let optics = medium.optics?;
        let sends =
            |end: &&MediumEnd| end.signal.as_deref() == Some(signal) && end.links <= optics.connectors;
        Some((medium, optics, medium.ends.iter().find(sends)?.links))
    });
    let (pattern, optics, links) = patterns
        .max_by(|left, right| left.0.reach_metres.value.0.total_cmp(&right.0.reach_metres.value.0))?;
    let optics = Optics { connectors: optics.connectors / links * port.links, ..optics };
    let share = f64::from(port.links) / f64::from(links);
    Some(Medium {
        watts: pattern.watts.as_ref().map(|watts| Figure::estimate(Watts(watts.value.0 * share), BASIS)),
        ..transceiver(port, signal, optics, pattern.reach_metres.value)
    })
}

/// A module for either end of a link to a vendor-neutral cage, where the catalog has none for the mode.
pub fn unlisted_module(port: Port, length: Metres) -> Option<Medium> {
    let optics = Optics { fibre: FibreType::SingleMode, connector: Connector::Lc, connectors: port.links };
    (port.form != Form::Rj45 && length <= DUPLEX_REACH)
        .then(|| transceiver(port, "duplex", optics, DUPLEX_REACH))
}

/// A passive cable, straight or split, for a set of vendor-neutral cages alone.
pub fn copper(shape: &Shape) -> Option<Medium> {
    let head = *shape.cages.iter().max_by_key(|port| port.links)?;
    if head.gbps.0 < SLOWEST_COPPER || shape.cages.iter().any(|port| port.form != Form::Generic) {
        return None;
    }
    let is_split = shape.cages.iter().any(|port| port.links < head.links);
    let (id, name, premium) =
        if is_split { ("split-dac", "split DAC", SPLIT_PREMIUM) } else { ("dac", "DAC", 1.0) };
    let price = (prices(head).1 * premium).round();
    Some(Medium {
        tail: is_split.then(|| end(Port { links: 1, ..head }, None)),
        lengths: vec![Metres(1.0), COPPER_REACH],
        watts: Some(Figure::estimate(Watts(0.1), BASIS)),
        // The catalog's passive cables about double in price over their reach.
        per_metre: Money(price / COPPER_REACH.0),
        ..blank(head, (id, name), MediumKind::PassiveCopper, COPPER_REACH, price)
    })
}

fn transceiver(port: Port, signal: &str, optics: Optics, reach: Metres) -> Medium {
    let is_duplex = (optics.fibre, optics.connector) == (FibreType::SingleMode, Connector::Lc);
    let price = (prices(port).0 * if is_duplex { DUPLEX_PREMIUM } else { 1.0 }).round();
    let name = format!("transceiver, {}", signal.to_uppercase().replace('X', "×"));
    Medium {
        ends: vec![end(port, Some(signal))],
        optics: Some(optics),
        ..blank(port, (signal, &name), MediumKind::Transceiver, reach, price)
    }
}

/// In proportion to the next speed up in the table, or to its last.
fn prices(port: Port) -> (f64, f64) {
    let rate = (port.gbps * port.links).0.max(CHEAPEST_RATE);
    let (gbps, module, cable) = PRICES.into_iter().find(|row| row.0 >= rate).unwrap_or(PRICES[3]);
    let share = rate as f64 / gbps as f64;
    (module * share, cable * share)
}

fn end(Port { form, links, gbps, lane_gbps }: Port, signal: Option<&str>) -> MediumEnd {
    MediumEnd { plug: form, links, gbps, lane_gbps, signal: signal.map(str::to_owned) }
}

fn blank(port: Port, (id, name): (&str, &str), kind: MediumKind, reach: Metres, price: f64) -> Medium {
    let (cage_id, cage) = match port.form {
        Form::Generic => Default::default(),
        form => (format!("-{form:?}-{}", port.lane_gbps.0).to_lowercase(), format!(", {}", form.label())),
    };
    Medium {
        id: format!("generic-{}x{}g-{id}{cage_id}", port.links, port.gbps.0),
        name: format!("Generic {} {name}{cage}", port.socket().1),
        kind,
        technologies: vec![Technology::Ethernet, Technology::InfiniBand],
        part_number: None,
        ends: vec![end(port, None)],
        tail: None,
        optics: None,
        lengths: Vec::new(),
        reach_metres: Figure::estimate(reach, BASIS),
        watts: None,
        tail_watts: None,
        price: Some(Figure::estimate(Money(price), BASIS)),
        per_metre: Money(0.0),
    }
}

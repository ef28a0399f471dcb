//! Finds the GPUs of a design that a job runs on, and describes them.

use std::collections::BTreeSet;

use super::hardware::JobHardware;
use crate::base::error::ensure;
use crate::base::units::{ByteRate, format_thousands};
use crate::base::{ErrorCode, InputError};
use crate::catalog::packet_overhead::payload_efficiency;
use crate::catalog::{Catalog, Model};
use crate::flow::network::{FlowHost, FlowNetwork};
use crate::flow::traffic::scale_up_domains::{
    ScaleUpDomain, count_gpus, find_connected_domains, find_unconnected_domains,
};

/// The GPUs that a workload runs on.
pub(super) struct JobGpus {
    pub hardware: JobHardware,
    /// The domains that can reach each other, which take the first ranks.
    pub connected: Vec<ScaleUpDomain>,
    /// The other domains of the same kind of server.
    pub unconnected: Vec<ScaleUpDomain>,
}

impl JobGpus {
    /// Chooses a kind of server, and its largest set on one fabric and tenant. The kind is the one
    /// that computes most, among those with `chip` if the design has any.
    ///
    /// With `skips_failed`, servers that are down are left out, as a service goes on without them.
    pub fn find(
        network: &FlowNetwork,
        chip: Option<&str>,
        payload_bytes: u32,
        skips_failed: bool,
    ) -> Result<Self, InputError> {
        let mut notes = Vec::new();
        let kind = choose_server_kind(network, chip, &mut notes)?;
        let is_of_kind = |server: &FlowHost| {
            ServerKind::of(server.model) == kind && !(skips_failed && is_down(network, server))
        };

        // Of sets that are equally large, the first is taken.
        let sets = find_connected_domains(network, &is_of_kind).into_iter();
        let largest = sets.rev().max_by_key(|domains| count_gpus(domains));
        let mut connected = largest.unwrap_or_default();

        let connected_hosts: BTreeSet<u32> = connected
            .iter()
            .flat_map(|domain| domain.hosts.iter().copied())
            .collect();
        let mut unconnected = find_unconnected_domains(network, &|host, server| {
            is_of_kind(server) && !connected_hosts.contains(&host)
        });
        if skips_failed && network.has_failures {
            put_largest_first(&mut connected);
            put_largest_first(&mut unconnected);
        }

        // With no compute fabric, the GPUs that reach each other are those of one domain.
        if connected.is_empty() {
            ensure!(!unconnected.is_empty(), NoPath, "Every GPU server is down.");
            connected.push(unconnected.remove(0));
        }

        let mut hardware = describe_hardware(network, &connected, payload_bytes);
        hardware.gpus += count_gpus(&unconnected);
        hardware.notes = notes;

        Ok(Self {
            hardware,
            connected,
            unconnected,
        })
    }
}

/// Whether failures have taken down every link of a server.
fn is_down(network: &FlowNetwork, server: &FlowHost) -> bool {
    let mut ports = server.ports.clone();
    !ports.is_empty() && ports.all(|port| !network.port(port).is_up())
}

/// Moves the domains that lack a server to the end, so that the others' ranks stay aligned.
fn put_largest_first(domains: &mut Vec<ScaleUpDomain>) {
    let largest = domains.iter().map(|domain| domain.gpu_count).max();
    let smaller: Vec<ScaleUpDomain> = domains
        .extract_if(.., |domain| Some(domain.gpu_count) < largest)
        .collect();

    domains.extend(smaller);
}

/// Describes the GPUs of one or more domains that can reach each other, by their first server.
pub(in crate::flow) fn describe_hardware(
    network: &FlowNetwork,
    domains: &[ScaleUpDomain],
    payload_bytes: u32,
) -> JobHardware {
    let server = network.host(domains[0].hosts[0]);
    let kind = ServerKind::of(server.model);
    let spec = server.model.gpus.as_ref();
    let gpus = count_gpus(domains);

    let ports = domains.iter().flat_map(|domain| &domain.ports);
    let line_rate: ByteRate = ports
        .map(|port| network.port(*port).speed.byte_rate())
        .sum();
    let first_port = domains[0].ports.first();
    let fabric = first_port.and_then(|port| network.design.fabric(network.port(*port).fabric));
    let technology = fabric.map(|fabric| fabric.technology).unwrap_or_default();

    let largest_domain = domains.iter().map(|domain| domain.gpu_count).max();
    JobHardware {
        gpu_name: spec.map(|spec| spec.name.clone()).unwrap_or_default(),
        chip: spec.and_then(|spec| Catalog::default().chip_of(spec)),
        gpus,
        connected_gpus: gpus,
        gpus_per_server: kind.gpus,
        gpus_per_domain: largest_domain.unwrap_or(kind.gpus),
        scale_up_rate: server
            .scale_up_resource
            .map(|resource| network.resource(resource).capacity),
        fabric_rate: line_rate / f64::from(gpus),
        payload_share: payload_efficiency(technology, payload_bytes, false),
        has_in_network_reduction: fabric.is_some_and(|fabric| fabric.reduces_in_network()),
        notes: Vec::new(),
    }
}

/// What servers must have in common to share a job.
#[derive(Clone, Copy, PartialEq)]
struct ServerKind<'a> {
    /// The chip's id, or the GPUs' name if the chip is not known.
    chip: &'a str,
    /// The chip's peak operations a second, or 1 if it is not known.
    flops: f64,
    gpus: u32,
    servers_per_domain: u32,
}

impl<'a> ServerKind<'a> {
    /// Reads the kind of a server from its model.
    fn of(model: &'a Model) -> Self {
        let spec = model.gpus.as_ref();
        let name = spec.map_or("", |spec| spec.name.as_str());
        let chip = spec.and_then(|spec| Catalog::default().chip_of(spec));

        Self {
            chip: chip.map_or(name, |chip| chip.id.as_str()),
            flops: chip.map_or(1.0, |chip| chip.bf16_flops.value),
            gpus: model.gpu_count(),
            servers_per_domain: model.devices_per_enclosure(),
        }
    }
}

/// The GPUs that a design has in one kind of server.
struct KindTotal<'a> {
    kind: ServerKind<'a>,
    gpus: u32,
}

/// Finds the kind of server whose GPUs compute most in all, preferring those with `chip`. If there
/// are others, it adds a note.
fn choose_server_kind<'a>(
    network: &FlowNetwork<'a>,
    chip: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<ServerKind<'a>, InputError> {
    let mut totals: Vec<KindTotal> = Vec::new();
    for (_, server) in network.gpu_servers() {
        let kind = ServerKind::of(server.model);
        match totals.iter_mut().find(|total| total.kind == kind) {
            Some(total) => total.gpus += kind.gpus,
            None => totals.push(KindTotal {
                kind,
                gpus: kind.gpus,
            }),
        }
    }

    // Options share one workload, so a design that lacks its chip runs the job on what it has.
    let is_asked_for = |total: &KindTotal| Some(total.kind.chip) == chip;
    let has_chip = totals.iter().any(is_asked_for);
    if let Some(chip) = chip.and_then(|id| Catalog::default().gpu_chip(id))
        && !has_chip
    {
        notes.push(format!(
            "The workload asks for the {}, and this design has none.",
            chip.name
        ));
    }

    // The list is reversed so that the first of equal kinds is taken.
    let flops = |total: &KindTotal| total.kind.flops * f64::from(total.gpus);
    let best = totals
        .iter()
        .rev()
        .filter(|total| !has_chip || is_asked_for(total))
        .max_by(|left, right| flops(left).total_cmp(&flops(right)))
        .ok_or_else(|| InputError::new(ErrorCode::Impossible, "Add GPU servers to model a job."))?;

    let all_gpus: u32 = totals.iter().map(|total| total.gpus).sum();
    if all_gpus > best.gpus {
        let choice = if has_chip {
            "has the workload's GPU type"
        } else {
            "has the most total compute"
        };
        notes.push(format!(
            "A job runs on one kind of server. This one takes the kind that {choice}, and leaves \
             out {} of the {} GPUs.",
            format_thousands(all_gpus - best.gpus),
            format_thousands(all_gpus)
        ));
    }

    Ok(best.kind)
}

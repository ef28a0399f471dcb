//! What each part of the path to storage could carry, with traffic spread evenly and nothing else running.

use super::network::Network;
use super::paths::path_terms;
use super::routing::{Header, Router};
use super::run::class_loads;
use super::stores::Operation;
use super::traffic::{Path, storage};
use super::{BottleneckKind, Scenario, explain};
use crate::Refusal;
use crate::catalog::Routing;
use crate::damage::Damage;
use crate::document::Project;
use crate::error::ensure;
use crate::finding::Subject;
use crate::provision::Provision;
use crate::units::{ByteRate, Bytes, Seconds};
use crate::wire::PortMap;

/// The rate of the whole job at which the busiest link of a bundle, or device of a group, is full.
pub(crate) struct Supply {
    pub kind: BottleneckKind,
    pub subject: Subject,
    pub label: String,
    pub rate: ByteRate,
    pub is_estimate: bool,
}

/// For reads by all of the job's GPUs, then for writes by those that hold a shard.
pub(crate) fn storage_supply(
    project: &Project,
    map: &PortMap,
    provision: &Provision,
) -> Result<[Vec<Supply>; 2], Refusal> {
    let mut ways = supplies(project, map, provision, &[Operation::Read, Operation::Write])?;
    Ok([ways.remove(0), ways.remove(0)])
}

/// The time of a checkpoint if no flows collided. No routing does better.
pub(crate) fn ideal_checkpoint(project: &Project, map: &PortMap) -> Result<Seconds, Refusal> {
    let parts = supplies(project, map, &project.provision(), &[Operation::Write])?.into_iter().flatten();
    let narrowest = parts.map(|part| part.rate.0).fold(f64::INFINITY, f64::min);
    Ok(Seconds(project.workload.checkpoint_bytes().0 / narrowest))
}

fn supplies(
    project: &Project,
    map: &PortMap,
    provision: &Provision,
    operations: &[Operation],
) -> Result<Vec<Vec<Supply>>, Refusal> {
    let even = Scenario { routing: Some(Routing::Adaptive), ..Scenario::checkpoint() };
    let network = Network::new(project, map, provision, (&even, &Damage::default()));
    let mut router = Router::new(&network);
    let supply = |&operation: &Operation| {
        let gpus =
            if operation == Operation::Write { project.workload.writers() } else { project.workload.gpus };
        let plan = storage::plan(&network, operation, Bytes(1.0), (gpus, None))?;
        let (mut bytes, mut terms) = (vec![0.0; network.resources.len()], Vec::new());
        for transfer in &plan.transfers {
            ensure!(transfer.path != Path::Stranded, "Some GPU servers reach no storage.");
            path_terms(
                &network,
                &mut router,
                (&plan, transfer),
                Header { entropy: 0, bytes: transfer.bytes },
                &mut terms,
            );
            terms.drain(..).for_each(|term| bytes[term.resource as usize] += term.weight * transfer.bytes);
        }
        let part = |(resource, seconds): (u32, f64)| {
            let resource = network.resource(resource);
            Supply {
                kind: resource.kind,
                subject: resource.subject,
                label: explain::label(&network, resource),
                rate: ByteRate(1.0 / seconds),
                is_estimate: resource.is_estimate,
            }
        };
        Ok(class_loads(&network, bytes).into_values().map(part).collect())
    };
    operations.iter().map(supply).collect()
}

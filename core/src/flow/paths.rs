//! Every resource that one flow of a transfer uses.

use super::network::Network;
use super::routing::{Header, Router};
use super::solver::Term;
use super::traffic::{Path, Plan, Transfer};
use crate::random::hash;

/// Fills an empty list.
pub(super) fn path_terms(
    network: &Network,
    router: &mut Router,
    (plan, transfer): (&Plan, &Transfer),
    header: Header,
    terms: &mut Vec<Term>,
) {
    let tenant = |port: u32| network.port(port).rate_limit.map(|resource| Term { resource, weight: 1.0 });
    let mut sender = None;
    match transfer.path {
        Path::Ports { from, to, via, label } => {
            sender = tenant(from);
            let (from, to) = (network.port(from), network.port(to));
            terms.extend(from.sending.terms().chain(to.receiving.terms()));
            let entropy =
                hash(&[header.entropy, from.key[0], from.key[1], to.key[0], to.key[1], label.into()]);
            let turn = via.unwrap_or(to.leaf);
            router.route(from.leaf, turn, Header { entropy, ..header }, terms);
            router.route(turn, to.leaf, Header { entropy, ..header }, terms);
        }
        Path::Outside { switch, port, is_inward } => {
            let own = network.port(port);
            let (way, from, to) =
                if is_inward { (own.receiving, switch, own.leaf) } else { (own.sending, own.leaf, switch) };
            terms.extend(way.terms());
            router.route(
                from,
                to,
                Header { entropy: hash(&[header.entropy, own.key[0], own.key[1]]), ..header },
                terms,
            );
        }
        Path::Merged(index) => terms.extend(&plan.merged[index as usize]),
        Path::Local | Path::Stranded => {}
    }
    if let Some(exchange) = transfer.exchange {
        network.add_exchange(exchange, terms);
    }
    terms.extend(transfer.device.into_iter().chain(sender));
}

/// The fabric's leaf that a transfer starts or ends on, where it has one.
pub(super) fn first_leaf(network: &Network, plan: &Plan, transfer: &Transfer) -> Option<u32> {
    match transfer.path {
        Path::Ports { from: port, .. } | Path::Outside { port, .. } => Some(network.port(port).leaf),
        Path::Merged(index) => {
            plan.merged[index as usize].iter().find_map(|term| network.resource(term.resource).switch())
        }
        Path::Local | Path::Stranded => None,
    }
}

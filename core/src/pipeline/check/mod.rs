//! Checks a wired and measured design, and reports what is wrong with it as findings.
//!
//! `checker` holds what every check reads. Each other file adds the checks of one topic to it.
//!
//! # Where a new finding goes
//!
//! A problem that stops a stage from doing its work, such as a link that no cable fits, is reported
//! by that stage. A judgement on the finished design belongs here, in the file for its topic:
//!
//! | File | Topic |
//! |---|---|
//! | `uplink_balance` | Uplinks that are spread unevenly over the tier above |
//! | `reachability` | Hosts that have no path between them |
//! | `oversubscription` | Switches that miss their target ratio |
//! | `overbuild` | Uplinks and tiers that the hosts do not need |
//! | `resilience` | Single points of failure, and too few spines |
//! | `settings` | Routing and overlay settings that cannot be honoured |
//! | `bundles` | Slowed host ports, and the ports needed on an existing network |
//! | `listed_cabling` | Missing and crossed cables in an imported cable list |
//! | `import_assumptions` | What was assumed when a cable list was read |
//! | `groups` | Idle switches, node counts, and storage back ends |
//! | `unwired_ports` | Ports that nothing is connected to |
//! | `fabric_managers` | Fabric managers with no cable to the compute fabric |
//!
//! A new check is a `check_…` method that pushes its finding, and is called from [`check_design`].
//! `design/finding.rs` lists every step of adding a finding.
//!
//! # Checks that depend on earlier findings
//!
//! - `add_core_fixes` attaches a fix to the error that sizing gave an undersized group, and
//!   `add_outgrown_pair_fixes` to its finding on a linked pair.
//! - `check_reachability` stays silent if the fabric already has an `UnreachableHosts` finding, so
//!   it must run after `check_uplink_balance`, which gives a more exact one.
//! - `check_oversubscription` reuses the fix of sizing's `UplinksTrimmed` finding.
//! - `check_unwired_ports` skips ports that have a bundle if the design has a `PortsExhausted`
//!   finding.
//!
//! The other checks are independent. Their order only decides the order of equally severe findings.

mod bundles;
mod checker;
mod fabric_managers;
mod groups;
mod import_assumptions;
mod listed_cabling;
mod overbuild;
mod oversubscription;
mod reachability;
mod resilience;
mod settings;
mod unwired_ports;
mod uplink_balance;

use checker::DesignChecker;
pub(crate) use checker::FixScope;

use crate::base::sort;
use crate::catalog::Catalog;
use crate::design::finding::Finding;
use crate::pipeline::measure::{DesignFigures, PortUsage};
use crate::pipeline::size::SizedDesign;
use crate::pipeline::wire::DeviceNames;

/// Runs every check, and returns its findings together with those of the earlier stages, worst
/// first.
pub(crate) fn check_design(
    catalog: Catalog,
    plan: &SizedDesign,
    usage: &PortUsage,
    figures: &DesignFigures,
    findings: Vec<Finding>,
    fix_scope: FixScope,
) -> Vec<Finding> {
    let design = usage.design;
    let mut checker = DesignChecker {
        catalog,
        design,
        plan,
        usage,
        figures,
        names: DeviceNames::new(design, usage.map),
        findings,
        fix_scope,
    };

    checker.add_core_fixes();
    checker.add_outgrown_pair_fixes();

    for fabric in &design.fabrics {
        checker.check_uplink_balance(fabric);

        // This must follow the check of balance, which reports unreachable hosts more exactly.
        checker.check_reachability(fabric);
        checker.check_oversubscription(fabric);
        checker.check_unneeded_uplinks(fabric);
        checker.check_unneeded_tier(fabric);
        checker.check_resilience(fabric);
        checker.check_routing_support(fabric);
        checker.check_reduction_support(fabric);
        checker.check_tenants(fabric);
    }

    checker.check_listed_cabling();
    checker.check_import_assumptions();
    checker.check_slow_ports();
    checker.check_external_ports();

    for group_index in 0..design.groups.len() {
        checker.check_group(group_index);
        checker.check_unwired_ports(group_index);
    }

    // The sort is stable, so equally severe findings keep the order in which they were made.
    sort::by_key(&mut checker.findings, |finding| finding.severity);
    checker.findings
}

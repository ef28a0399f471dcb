//! Reports the links that found no port, with a fix where there is one.

use crate::base::text::format_count;
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{Bundle, Design, Edit, Tier};
use crate::pipeline::size::{SizedDesign, automatic_count_fix};

/// Returns an error for each bundle with unwired links, given their number by bundle index.
pub(super) fn unwired_link_findings(
    design: &Design,
    sized: &SizedDesign,
    unwired_by_bundle: &[u32],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (bundle, &unwired_count) in design.bundles.iter().zip(unwired_by_bundle) {
        if unwired_count == 0 {
            continue;
        }

        // Sizing has already said why the uplinks to a tier that is too small find no port.
        if design.is_uplink(bundle) && sized.undersized_groups.contains(&bundle.to) {
            continue;
        }
        findings.push(unwired_bundle_error(design, bundle, unwired_count));
    }
    findings
}

/// Describes a bundle's unwired links. The cause depends on whether they are generated or listed.
fn unwired_bundle_error(design: &Design, bundle: &Bundle, unwired_count: u32) -> Finding {
    let from = design.group_title(bundle.from);
    let to = design.group_title(bundle.to);
    let links = format_count(unwired_count, "link", "links");
    let subject = FindingSubject::Bundle(bundle.id);

    if bundle.is_peer() {
        let message = format!("No free port is left for {links} between the leaves of {to}.");
        let automatic = Bundle {
            per_device: None,
            ..bundle.clone()
        };
        let fix = if bundle.per_device.is_some() {
            Fix::new("Unpin the peer links", Edit::PutBundle(automatic))
        } else {
            Fix::new("Remove the peer links", Edit::RemoveBundle(bundle.id))
        };
        return Finding::error(FindingCode::PortsExhausted, subject, message).with_fix(fix);
    }

    if bundle.links.is_empty() {
        let message = format!("No free port is left for {links} from {from} to {to}.");
        let fix = design.group(bundle.to).and_then(automatic_count_fix);
        return Finding::error(FindingCode::PortsExhausted, subject, message).with_fix(fix);
    }

    let message = format!(
        "{from} to {to}: {links} of the list cannot be wired. The device or port is missing or in \
         use, or does not support that speed and breakout."
    );
    let fix = generate_links_fix(design, bundle);
    Finding::error(FindingCode::ListedLink, subject, message).with_fix(fix)
}

/// Offers generated links in place of a list. This works only for a bundle from hosts to leaves.
fn generate_links_fix(design: &Design, listed: &Bundle) -> Option<Fix> {
    let upper_group = design.group(listed.to)?;
    if listed.ports.is_none() || upper_group.tier() != Some(Tier::Leaf) {
        return None;
    }

    // If another bundle generates links for the same ports, it takes over once the list is gone.
    let has_generated_bundle = design.bundles.iter().any(|other| {
        other.from == listed.from && other.ports == listed.ports && other.links.is_empty()
    });
    let edit = if has_generated_bundle {
        Edit::RemoveBundle(listed.id)
    } else {
        Edit::PutBundle(Bundle {
            links: Vec::new(),
            gbps: None,
            ..listed.clone()
        })
    };
    Some(Fix::new("Generate the links instead", edit))
}

//! The opening example: 64 DGX H100 and 8 WEKApod nodes.

use closplan_core::base::units::Gbps;
use closplan_core::catalog::Role::{Compute, Storage};
use closplan_core::design::finding::{FindingCode, Severity};

use crate::support::{assert_names, example};

#[test]
fn compute_is_one_full_stripe() {
    // A leaf gives 32 cages to 64 servers and 32 to uplinks; 8 × 32 uplinks ÷ 64 cages are 4
    // spines.
    let planned = example();
    planned.assert_no_errors();
    assert_eq!(planned.switches(Compute), [8, 4, 0]);
    assert_eq!(
        planned.wired("GPU servers", "Rail leaf").links.to_string(),
        "512 × 400G"
    );
    assert_eq!(
        planned
            .wired("Rail leaf", "Compute spine")
            .links
            .to_string(),
        "256 × 800G"
    );
    assert_eq!(
        planned.wired("Rail leaf", "Compute spine").per_pair,
        Some((8, 8))
    );
    assert_eq!(planned.ratio(Compute), Some(1.0));
    let fabric = planned.fabric(Compute);
    assert_eq!(
        (fabric.per_gpu[0].across, fabric.bisection),
        (Gbps(400), Gbps(256 * 400))
    );
    assert_eq!(fabric.free_cages, 0);
}

#[test]
fn storage_has_leaves_for_servers_and_for_nodes() {
    // 128 ports ÷ 32 are 4 leaves with 16 uplinks each. Spine cages: 64 ÷ 2 + 16 = 48, which need 2
    // × 32.
    let planned = example();
    assert_eq!(planned.switches(Storage), [6, 2, 0]);
    assert_eq!(
        (
            planned.built("Server leaf").count,
            planned.built("Storage leaf").count
        ),
        (4, 2)
    );
    assert_eq!(planned.group("Storage leaf").model, "cx732q-n");
    assert_eq!(
        planned
            .wired("GPU servers", "Server leaf")
            .links
            .to_string(),
        "128 × 200G"
    );
    assert_eq!(
        planned
            .wired("Server leaf", "Storage spine")
            .links
            .to_string(),
        "64 × 200G"
    );
    assert_eq!(
        planned.wired("Storage", "Storage leaf").links.to_string(),
        "16 × 400G"
    );
    assert_eq!(
        planned
            .wired("Storage leaf", "Storage spine")
            .links
            .to_string(),
        "16 × 400G"
    );
    assert_eq!(planned.ratio(Storage), Some(2.0));
}

#[test]
fn two_spines_halve_the_uplinks() {
    // 2 × 64 cages ÷ 8 leaves are 16 uplinks each.
    let planned = example().pin("Compute spine", 2);
    planned.assert_no_errors();
    assert_eq!(planned.links(Compute), [512, 128, 0]);
    assert_eq!(planned.ratio(Compute), Some(2.0));
    assert_eq!(planned.fabric(Compute).per_gpu[0].across, Gbps(200));
    for code in [FindingCode::UplinksTrimmed, FindingCode::RatioMissed] {
        assert_eq!(planned.finding(code).severity, Severity::Warning);
        assert_eq!(planned.fixed(code).summary, example().summary);
    }
}

#[test]
fn too_few_leaves_are_an_error_that_its_fix_clears() {
    // 4 leaves hold 256 of the 512 links.
    let planned = example().pin("Rail leaf", 4);
    let finding = planned.finding(FindingCode::PortsExhausted);
    assert_eq!(finding.severity, Severity::Error);
    assert_names(&finding.message, &["256"]);
    assert!(planned.fabric(Compute).incomplete && !planned.fabric(Storage).incomplete);
    assert_eq!(
        planned.fixed(FindingCode::PortsExhausted).summary,
        example().summary
    );
}

#[test]
fn counts_show_their_working() {
    let planned = example();
    let working = |name| planned.built(name).working.0.join("\n");
    assert!(working("Rail leaf").contains("1 scalable unit × 8 rails need *8* leaves"));
    assert!(working("Compute spine").contains("256 links ÷ 64 ports need *4* spines"));
}

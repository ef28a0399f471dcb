//! The search answers for the design's plan, its storage and its failures, and never overlooks the
//! design itself.

use closplan_core::base::units::{Ratio, Seconds};
use closplan_core::design::{Design, DeviceCount, ResilienceTarget};
use closplan_core::flow::simulate;
use closplan_core::pipeline::storage_sizing::size_project_storage;
use closplan_core::what_if::{
    CandidateDesign, ComponentKind, SearchResult, SearchTarget, Thoroughness, find_cheapest_design,
    rank_single_failures,
};

use super::*;

fn searched(project: &Project) -> SearchResult {
    find_cheapest_design(project, Thoroughness::Shortcuts, &mut |_, _| {}).unwrap()
}

fn winner(search: &SearchResult) -> &CandidateDesign {
    &search.candidates[search.winner_index().expect(&search.verdict)]
}

fn only_from(mut project: Project, vendor: &str) -> Project {
    project.questions.targets.vendors = vec![vendor.to_owned()];
    project
}

fn with_count(design: &Design, model: &str, count: u32) -> Design {
    let mut design = design.clone();
    let group = design
        .groups
        .iter_mut()
        .find(|group| group.model == model)
        .unwrap();
    group.count = DeviceCount::Pinned(count);
    group.planned = None;
    design
}

#[test]
fn the_winner_can_grow_to_the_planned_size() {
    let mut project = example();
    project.options[0].groups[0].planned = Some(128);
    let search = searched(&project);

    let mut grown_count = 0;
    for candidate in search
        .candidates
        .iter()
        .filter(|candidate| candidate.misses.is_empty())
    {
        let grown = project.with_design(with_count(&candidate.design, "dgx-h100", 128));
        assert!(
            !analyse(&grown).summary.has_errors(),
            "{:?}",
            candidate.titles
        );

        grown_count += 1;
    }

    assert!(grown_count >= 1, "{grown_count} candidates met the targets");

    let cheaper = search
        .candidates
        .iter()
        .take(search.winner_index().unwrap());
    let mut misses = cheaper.flat_map(|candidate| &candidate.misses);

    assert!(misses.any(|miss| {
        miss.target == SearchTarget::Growth && miss.message.contains("1,024 GPUs")
    }));
}

#[test]
fn the_targets_hold_at_the_planned_size() {
    let mut project = project(json!({
        "servers": [{"model": "dgx-h100", "count": 16, "planned": 64}],
        "storage": [{"model": "wekapod-nitro"}],
        "fabrics": [{"role": "compute"}, {"role": "storage"}],
        "workload": {"read_bytes_per_second_per_gpu": 2e9},
        "targets": {"vendors": ["Juniper"]}
    }));
    project.questions.targets.oversubscription = Some(Ratio::ONE);
    let search = searched(&project);
    let design = &winner(&search).design;

    // Leaves that are a quarter full are at 1:1 today whatever their uplinks, but not once they
    // fill.
    let grown = project.with_design(with_count(design, "dgx-h100", 64));
    let ratio = analyse(&grown).summary.figures.fabrics[0]
        .oversubscription
        .unwrap();

    assert!(!ratio.exceeds(Ratio::ONE), "{ratio}");

    // 512 GPUs read 1,024 GB/s, which takes 14.4 nodes of 71 GB/s.
    let bought = project.with_design(design.clone());
    let pinned = size_project_storage(&bought).pin_node_counts(design);
    assert_eq!(
        pinned
            .groups
            .iter()
            .find(|group| group.model == "wekapod-nitro")
            .unwrap()
            .planned,
        Some(15)
    );
}

#[test]
fn one_of_several_storage_systems_grows_to_meet_the_checkpoint() {
    let mut project = only_from(
        find_template("juniper-lab").unwrap().project().unwrap(),
        "Juniper",
    );

    // The template's own model is small enough for the storage that it has. One twice as large
    // needs a few more nodes, and few nodes are quick to model.
    project.workload.model = None;
    project.workload.parameters = 140e9;
    project.workload.checkpoint_seconds = Some(Seconds(30.0));
    let search = searched(&project);

    let bought = project.with_design(winner(&search).design.clone());
    let outcome = simulate(&bought, &analyse(&bought), &Scenario::checkpoint()).unwrap();
    assert!(outcome.traffic[0].worst_seconds.unwrap().0 <= 30.0);

    // WEKA or VAST makes up the shortfall, and the other stays as it was.
    let count = |model: &str| {
        let group = bought
            .design()
            .groups
            .iter()
            .find(|group| group.model == model)
            .unwrap();
        size_project_storage(&bought).group(group.id).unwrap().count
    };

    assert!((count("weka-server") == 8) != (count("vast-cbox") == 1));
}

#[test]
fn targets_still_met_keeps_the_workloads_reads_after_any_switch_fails() {
    let mut project = project(json!({
        "servers": [{"model": "dgx-h100", "count": 16}],
        "storage": [{"model": "wekapod-nitro"}],
        "fabrics": [{"role": "storage"}],
        "workload": {"read_bytes_per_second_per_gpu": 4e9},
        "targets": {"vendors": ["NVIDIA"]}
    }));
    let reads = scenario(json!({"traffic": [{"kind": "dataset-read", "bytes": 512e9}]}));
    let slowest_second_of_reads = |project: &Project| {
        let bought = project.with_design(winner(&searched(project)).design.clone());
        let ranking = rank_single_failures(
            &bought,
            &analyse(&bought),
            &reads,
            Thoroughness::Shortcuts,
            &mut |_, _| {},
        )
        .unwrap();
        let switches = ranking
            .failures
            .iter()
            .filter(|row| row.kind == ComponentKind::Switch);
        switches
            .map(|row| value(&row.impact.readings, "dataset_read_seconds").unwrap())
            .fold(0.0, f64::max)
    };

    project.questions.targets.survival = ResilienceTarget::Running;
    assert!(slowest_second_of_reads(&project) > 1.2);

    project.questions.targets.survival = ResilienceTarget::OnTarget;
    assert!(slowest_second_of_reads(&project) <= 1.0 + 1e-6);

    // A node that has lost one of its two 400G ports sends 49 GB/s, so 512 GB/s takes 10.4 nodes.
    assert_eq!(
        winner(&searched(&project)).storage_nodes,
        (512e9 / LINK).ceil() as u32
    );
}

#[test]
fn the_winner_never_costs_more_than_a_given_design_that_meets_the_targets() {
    let project = project(json!({
        "servers": [{"model": "dgx-h100", "count": 64}],
        "storage": [{"model": "wekapod-nitro"}],
        "fabrics": [
            {"role": "compute", "leaf": "qm9700", "spine": null, "attach": "rail"},
            {"role": "storage", "leaf": "qm9700", "host_gbps": 200}
        ]
    }));
    let search = searched(&project);
    let given = search.starting_design().unwrap();

    assert_eq!(
        (&given.design.groups, &given.misses[..]),
        (&project.design().groups, &[][..])
    );
    assert_eq!(Some(given.cost().value), search.present);
    assert!(winner(&search).cost().value <= given.cost().value);
}

#[test]
fn a_given_design_that_no_layout_beats_is_the_winner() {
    let start = only_from(compute("dgx-h100", 32, "qm9700", json!({})), "NVIDIA");
    let search = searched(&start.with_design(winner(&searched(&start)).design.clone()));

    assert!(winner(&search).is_given, "{:?}", winner(&search).titles);
    assert!(search.verdict.contains("is the current design"));
}

#[test]
fn the_given_design_is_held_to_the_vendors_and_the_port_speed() {
    let missed = |project: &Project| -> Vec<SearchTarget> {
        searched(project)
            .starting_design()
            .unwrap()
            .misses
            .iter()
            .map(|miss| miss.target)
            .collect()
    };
    let mut project = project(json!({
        "servers": [{"model": "dgx-h100", "count": 8}],
        "storage": [{"model": "wekapod-nitro"}],
        "fabrics": [{"role": "storage", "leaf": "cx664d-n", "spine": "cx732q-n"}]
    }));

    assert_eq!(missed(&only_from(project.clone(), "Asterfusion")), []);
    assert_eq!(
        missed(&only_from(project.clone(), "Arista")),
        [SearchTarget::Vendors]
    );

    // The CX664D-N has 200G ports, and the cards can run 400G.
    project.questions.targets.fastest_storage_ports = true;
    assert_eq!(
        missed(&only_from(project, "Asterfusion")),
        [SearchTarget::StoragePorts]
    );
}

#[test]
fn designs_that_differ_only_in_their_room_to_grow_read_differently() {
    let search = searched(&project(json!({
        "servers": [{"model": "dgx-h100", "count": 4, "planned": 12}],
        "switches": "nvidia-infiniband",
        "storage": [{"model": "wekapod-nitro"}],
        "workload": unhindered(json!({"checkpoint_seconds": 60}))
    })));

    assert!(search.candidates.len() > 2);

    for (place, candidate) in search.candidates.iter().enumerate() {
        assert!(
            search.candidates[..place]
                .iter()
                .all(|other| other.titles != candidate.titles),
            "{:?}",
            candidate.titles
        );
    }
}

//! Sweeps, their cliffs, and opening a point.

use closplan_core::base::ErrorCode;
use closplan_core::design::{DeviceCount, SweepSettings, SweepVariable};
use closplan_core::what_if::{SweepCurve, run_sweep};

use super::*;

fn attempt(
    project: &Project,
    variable: SweepVariable,
    range: Option<(f64, f64)>,
) -> Result<SweepCurve, InputError> {
    let mut project = project.clone();
    let (from, to) = range.unzip();
    project.questions.sweep = SweepSettings { variable, from, to };
    run_sweep(&project, &analyse(&project), &mut |_, _| {})
}

/// Sweeps a range, and checks that the curve has enough points for a loop over them to test.
#[track_caller]
fn sweep_range(project: &Project, variable: SweepVariable, range: (f64, f64)) -> SweepCurve {
    let curve = attempt(project, variable, Some(range)).unwrap();
    assert!(
        curve.points.len() >= 3,
        "only {} points",
        curve.points.len()
    );

    curve
}

/// Returns the values at which a cliff's description has the given words.
fn cliffs(curve: &SweepCurve, words: &str) -> Vec<f64> {
    curve
        .points
        .iter()
        .filter(|point| point.cliffs.iter().any(|cliff| cliff.contains(words)))
        .map(|point| point.value)
        .collect()
}

#[test]
fn a_third_tier_comes_with_the_first_host_that_two_cannot_reach() {
    // Two tiers of 8-port switches reach 8 × 4 hosts.
    let start = compute(
        "generic-gpu-1x400g",
        8,
        "generic-8x400g",
        json!({"attach": "block"}),
    );
    let curve = sweep_range(&start, SweepVariable::Gpus, (5.0, 100.0));

    assert_eq!(cliffs(&curve, "goes to 3 tiers"), [33.0]);

    for point in &curve.points {
        assert_eq!(
            (
                value(&point.readings, "gpus"),
                value(&point.readings, "compute_host_gbps")
            ),
            (Ok(point.value), Ok(point.value * 400.0))
        );
    }

    let large = compute(
        "generic-gpu-1x400g",
        64,
        "generic-8x400g",
        json!({"attach": "block"}),
    );

    assert_eq!(
        cliffs(
            &sweep_range(&large, SweepVariable::Gpus, (16.0, 64.0)),
            "goes to 3 tiers"
        ),
        [33.0]
    );
}

#[test]
fn a_checkpoint_falls_with_the_nodes_until_the_servers_links_bind() {
    let project = project(json!({
        "servers": [{"model": "generic-gpu-8x400g", "count": 4}],
        "storage": [{"model": "wekapod-nitro", "count": 8}],
        "workload": unhindered(json!({})),
        "fabrics": [{"role": "storage", "leaf": "generic-64x400g", "routing": "spray"}]
    }));
    let curve = sweep_range(&project, SweepVariable::StorageNodes, (8.0, 20.0));

    for point in &curve.points {
        assert_close(
            value(&point.readings, "checkpoint_seconds"),
            CHECKPOINT / (point.value * NODE).min(8.0 * LINK),
        );
    }

    // Eight links carry what 12.25 nodes write.
    assert_eq!(cliffs(&curve, "Checkpoint write becomes"), [13.0]);
}

#[test]
fn a_cache_takes_nodes_away() {
    let project = project(json!({
        "servers": [{"model": "dgx-h100", "count": 32}],
        "storage": [{"model": "wekapod-nitro"}],
        "workload": {"read_bytes_per_second_per_gpu": 8e9},
        "fabrics": [{"role": "storage", "leaf": "generic-64x400g"}]
    }));

    for point in sweep_range(&project, SweepVariable::CacheHitRatio, (0.0, 0.6)).points {
        assert_close(
            value(&point.readings, "read_bytes_per_second"),
            256.0 * 8e9 * (1.0 - point.value),
        );
        assert_eq!(
            value(&point.readings, "storage_nodes"),
            Ok((256.0 * 8.0 * (1.0 - point.value) / 71.0).ceil())
        );
    }
}

#[test]
fn every_failed_link_takes_its_share_of_the_bisection() {
    let curve = sweep_range(&example(), SweepVariable::FailedLinks, (0.0, 24.0));
    for point in &curve.points {
        assert_eq!(
            value(&point.readings, "compute_bisection_gbps"),
            Ok((256.0 - point.value) * 400.0)
        );
    }

    assert!(
        curve
            .notes
            .iter()
            .any(|note| note.starts_with("The scenario's times do not change"))
    );
}

#[test]
fn more_queue_pairs_help_hashing_and_more_loss_hurts() {
    let mut project = compute(
        "generic-gpu-1x400g",
        32,
        "generic-8x400g",
        json!({"attach": "block"}),
    );
    project.scenarios = vec![scenario(json!({"traffic": [{"kind": "permutation"}]}))];
    let ends = |variable| {
        let points = attempt(&project, variable, None).unwrap().points;
        [points.first(), points.last()]
            .map(|point| value(&point.unwrap().readings, "permutation_seconds").unwrap())
    };
    let [one_pair, many_pairs] = ends(SweepVariable::QueuePairs);
    let [low_loss, high_loss] = ends(SweepVariable::LossRate);

    assert!(
        many_pairs < one_pair * 0.75 && high_loss > low_loss * 2.0,
        "{one_pair} {many_pairs} {low_loss} {high_loss}"
    );
}

#[test]
fn an_opened_point_has_the_figures_that_were_charted_and_replaces_nothing() {
    // At this size both data fabrics have spines, so every variable can be swept.
    let mut project = project(json!({
        "servers": [{"model": "dgx-h100", "count": 96}],
        "workload": {"read_bytes_per_second_per_gpu": 4e9}
    }));
    project = apply(
        &project,
        &Edit::open_option(
            &project,
            compute("dgx-h100", 2, "sn5600", json!({})).design().clone(),
        ),
    )
    .unwrap();
    project.shown = 0;

    let mut compared_count = 0;
    for variable in SweepVariable::ALL {
        let curve = attempt(&project, variable, None).unwrap();
        let index = curve.points.len() - 1;
        let last = curve.points.last().unwrap();
        let opened = apply(&project, &curve.edit_to_open_point(index, &project)).unwrap();

        assert_eq!(opened.options[..2], project.options, "{variable:?}");

        let again = closplan_core::what_if::evaluate_failures(
            &opened,
            &analyse(&opened),
            &opened.scenario(),
        )
        .unwrap();

        for metric in again
            .after
            .readings
            .iter()
            .filter(|metric| Metric::find(&last.readings, &metric.key).is_some())
        {
            assert_eq!(
                metric.value,
                value(&last.readings, &metric.key),
                "{variable:?} {}",
                metric.key
            );

            compared_count += 1;
        }
    }

    assert!(
        compared_count >= SweepVariable::ALL.len(),
        "only {compared_count} metrics were compared"
    );
}

#[test]
fn a_sweep_that_cannot_change_anything_says_what_it_lacks() {
    let error_message = |variable| {
        let error = attempt(&two_leaves(), variable, None).unwrap_err();
        assert_eq!(error.code, ErrorCode::Impossible);

        error.message
    };

    assert!(error_message(SweepVariable::StorageNodes).contains("Add storage nodes"));
    assert!(error_message(SweepVariable::StorageRatio).contains("no storage fabric"));
    assert!(error_message(SweepVariable::CacheHitRatio).contains("reads nothing"));
}

#[test]
fn every_point_has_the_gpus_and_the_nodes_that_it_is_named_for() {
    let lab = find_template("juniper-lab").unwrap().project().unwrap();
    let racks_and_servers = project(json!({
        "servers": [{"model": "gb200-nvl72", "count": 2}, {"model": "dgx-h100", "count": 3}],
        "fabrics": [{"role": "compute"}]
    }));
    let sweeps = [
        (&lab, SweepVariable::Gpus, "gpus", (96.0, 136.0)),
        (
            &lab,
            SweepVariable::StorageNodes,
            "storage_nodes",
            (10.0, 16.0),
        ),
        (
            &racks_and_servers,
            SweepVariable::Gpus,
            "gpus",
            (80.0, 400.0),
        ),
    ];

    for (project, variable, key, range) in sweeps {
        let curve = sweep_range(project, variable, range);
        assert!(curve.points.len() >= 6, "{key}: {}", curve.points.len());

        for point in &curve.points {
            assert_eq!(value(&point.readings, key), Ok(point.value));
        }
    }

    // Four groups of 8-GPU servers can make every multiple of eight.
    let curve = sweep_range(&lab, SweepVariable::Gpus, (96.0, 136.0));
    let values: Vec<f64> = curve.points.iter().map(|point| point.value).collect();
    assert_eq!(values, [96.0, 104.0, 112.0, 120.0, 128.0, 136.0]);
}

#[test]
fn a_designs_pins_and_plan_draw_no_cliff_at_its_own_value() {
    let plain = compute(
        "generic-gpu-1x400g",
        12,
        "generic-16x400g",
        json!({"attach": "block"}),
    );
    let mut pinned = plain.clone();
    pinned.options[0].groups.last_mut().unwrap().count = DeviceCount::Pinned(8);
    let mut planned = plain.clone();
    planned.options[0].groups[0].planned = Some(64);

    let unpinned_curve = sweep_range(&plain, SweepVariable::Gpus, (10.0, 14.0));
    assert_eq!(unpinned_curve.off_curve, None);

    for project in [&pinned, &planned] {
        let curve = sweep_range(project, SweepVariable::Gpus, (10.0, 14.0));
        assert_eq!(curve.cliffs(), []);

        for (point, unpinned) in curve.points.iter().zip(&unpinned_curve.points) {
            assert_eq!(point.readings, unpinned.readings);
        }
        assert!(curve.off_curve.is_some());

        // The point at the design's value is another design, so it opens as an option.
        assert_eq!(
            apply(project, &curve.edit_to_open_point(2, project))
                .unwrap()
                .options
                .len(),
            2
        );
    }

    // Twelve hosts take two leaves, under the eight pinned spines.
    let curve = sweep_range(&pinned, SweepVariable::Gpus, (10.0, 14.0));
    assert_eq!(value(&curve.off_curve.unwrap(), "switches"), Ok(10.0));
}

#[test]
fn a_design_with_pinned_uplinks_is_marked_at_the_ratio_that_they_make() {
    // Eight hosts on a leaf, over two uplinks, though the fabric's target is 1:1.
    let settings = json!({"attach": "block", "leaf_host_ports": 8, "leaf_uplinks": 2});
    let project = compute("generic-gpu-1x400g", 16, "generic-16x400g", settings);
    assert_eq!(
        attempt(&project, SweepVariable::ComputeRatio, None)
            .unwrap()
            .present,
        Some(4.0)
    );
}

//! The mechanisms of collectives, against hand arithmetic and the closed form.

use closplan_core::base::ErrorCode;
use closplan_core::base::units::{ByteRate, Bytes, Metres};
use closplan_core::catalog::{Catalog, Technology};
use closplan_core::design::finding::FindingCode;
use closplan_core::design::{Project, Scenario, Workload};
use closplan_core::flow::CollectiveKind::{AllGather, AllReduce, AllToAll, Pipeline};
use closplan_core::flow::{
    BottleneckKind, CollectiveAlgorithm, CollectiveCall, CollectiveKind, CollectiveTime,
    CollectiveTimer, GpuTransfer, IdealTimer, JobHardware, time_collectives,
};
use closplan_core::job::bus_bandwidth_tables;
use serde_json::{Value, json};

use crate::clusters::{Cluster, among_all};

/// A 400G link's payload rate under RoCEv2: 4,096 bytes in every 4,178.
const LINK: f64 = 50e9 * 4096.0 / 4178.0;

const EXPERTS: CollectiveKind = CollectiveKind::ExpertExchange { top_k: 8 };

fn constant(id: &str) -> f64 {
    Workload::default().constant(id)
}

/// The time in which bytes move.
fn moving(time: CollectiveTime) -> f64 {
    time.seconds.0 - time.latency.0
}

fn in_groups(kind: CollectiveKind, job_gpus: u32, group_size: u32, stride: u32) -> CollectiveCall {
    CollectiveCall {
        group_size,
        stride,
        ..among_all(kind, 1e9, job_gpus)
    }
}

fn ideal(chip: &str, gpus: u32) -> IdealTimer {
    let chip = Catalog::default().gpu_chip(chip).unwrap();
    let hardware = JobHardware::of_chip(chip, gpus, ByteRate(50e9));
    IdealTimer::new(hardware, &Workload::default())
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    let error = actual / expected - 1.0;
    assert!(error.abs() <= 1e-6, "{actual} is not {expected}");
}

/// One call of each pattern and algorithm, for 512 GPUs.
fn every_pattern() -> [CollectiveCall; 9] {
    [
        among_all(AllReduce, 16e9, 512),
        among_all(AllReduce, 1e8, 512),
        among_all(AllReduce, 1e6, 512),
        among_all(AllToAll, 1e9, 512),
        in_groups(AllReduce, 512, 64, 8),
        in_groups(AllGather, 512, 128, 4),
        in_groups(Pipeline, 512, 4, 128),
        in_groups(EXPERTS, 512, 32, 1),
        in_groups(
            CollectiveKind::DirectExpertExchange { top_k: 8 },
            512,
            256,
            1,
        ),
    ]
}

#[test]
fn a_ring_waits_once_for_each_hop() {
    let time = ideal("b200", 32)
        .time(among_all(AllGather, 32e9, 32))
        .unwrap();

    // Of its 31 hops, 3 are between servers.
    let hops = 28.0 * constant("scale_up_hop_seconds") + 3.0 * constant("fabric_hop_seconds");
    let bytes_time = 31e9 / (8.0 * LINK * constant("ring_efficiency"));
    let filling = constant("ring_filling") * (hops * bytes_time).sqrt();

    assert_close(
        time.latency.0,
        constant("collective_start_seconds") + hops + filling,
    );
    assert_close(moving(time), bytes_time);
}

#[test]
fn the_algorithm_follows_the_size_and_the_hardware() {
    let choice = |chip: &str, gpus: u32, bytes: f64| {
        let time = ideal(chip, gpus).time(among_all(AllReduce, bytes, gpus));
        time.unwrap().algorithm
    };

    assert_eq!(choice("a100", 512, 1e6), CollectiveAlgorithm::Tree);
    assert_eq!(choice("a100", 512, 16e9), CollectiveAlgorithm::Ring);
    assert_eq!(choice("b200", 16, 16e9), CollectiveAlgorithm::Nvls);
    assert_eq!(choice("b200", 512, 16e9), CollectiveAlgorithm::Ring);
    assert_eq!(choice("mi300x", 8, 16e9), CollectiveAlgorithm::Ring);
}

#[test]
fn part_of_a_mesh_has_only_part_of_its_links() {
    let rate = |chip: &str, size: u32| {
        let call = in_groups(AllGather, 8, size, 1);
        call.bus_bytes().0 / moving(ideal(chip, 8).time(call).unwrap())
    };
    let efficiency = constant("scale_up_efficiency");

    assert_close(rate("mi300x", 8), 448e9 * efficiency);
    assert_close(rate("mi300x", 2), 448e9 * efficiency / 7.0);
    assert_close(rate("gaudi3", 4), 525e9 * efficiency * 3.0 / 7.0);
    assert_close(rate("a100", 2), 300e9 * efficiency);
}

#[test]
fn a_token_crosses_the_fabric_once_for_each_server_that_it_needs() {
    let time = ideal("b200", 32).time(among_all(EXPERTS, 1e9, 32)).unwrap();

    // Eight choices miss a given one of four servers with a chance of 0.75^8.
    let copies = 3.0 * (1.0 - 6561.0 / 65536.0);
    assert_close(
        moving(time),
        copies * 1e9 / (LINK * constant("send_efficiency")),
    );
}

#[test]
fn a_sprayed_fabric_at_one_to_one_moves_bytes_as_the_closed_form_does() {
    for (server, count) in [
        ("dgx-b200", 64),
        ("mi300x-server", 64),
        ("gb200-nvl72-tray", 144),
    ] {
        let cluster = Cluster::on_rails(server, count, json!({}));
        let mut ideal = IdealTimer::new(cluster.hardware(), &Workload::default());

        for call in every_pattern() {
            let solved = cluster.time(json!({}), call).unwrap();
            let expected = ideal.time(call).unwrap();

            // Three switches and their cables add under 3 µs to a hop that takes about 10.
            let latency_ratio = solved.latency / expected.latency;
            assert!((1.0..1.3).contains(&latency_ratio), "{server} {call:?}");
            assert_eq!(solved.algorithm, expected.algorithm);
            assert_close(moving(solved), moving(expected));
        }
    }
}

#[test]
fn a_worse_fabric_is_never_faster() {
    let healthy = Cluster::on_rails("dgx-b200", 64, json!({}));
    let halved = Cluster::on_rails("dgx-b200", 64, json!({"oversubscription": 2}));
    let slow_spine = json!([{"tier": "spine", "index": 0, "capacity": 0.25}]);
    let cases = [
        (&halved, json!({})),
        (&healthy, json!({"routing": "ecmp", "seeds": 1})),
        (&healthy, json!({"flow_control": "dcqcn"})),
        (&healthy, json!({"flow_control": "lossy"})),
        (&healthy, json!({"failures": slow_spine})),
        (
            &healthy,
            json!({"job": {"placement": "scattered"}, "seeds": 1}),
        ),
    ];

    for call in every_pattern() {
        let best = moving(healthy.time(json!({}), call).unwrap());

        for (cluster, settings) in &cases {
            let time = moving(cluster.time(settings.clone(), call).unwrap());
            assert!(time >= best * (1.0 - 1e-6), "{settings} {call:?}");
        }
    }
}

#[test]
fn oversubscription_limits_what_leaves_a_leaf() {
    let settings = json!({"leaf_host_ports": 32, "leaf_uplinks": 8});
    let cluster = Cluster::on_rails("dgx-b200", 64, settings);
    let time = cluster
        .time(json!({}), among_all(AllToAll, 1e9, 512))
        .unwrap();

    // Each of a leaf's 32 GPUs sends half its buffer to the other leaf of its rail.
    assert_eq!(
        time.bottleneck.as_ref().unwrap().kind,
        BottleneckKind::Uplinks
    );
    assert_close(moving(time), 32.0 * 0.5e9 / (8.0 * LINK));
}

#[test]
fn sends_change_rail_inside_the_server_with_or_without_spines() {
    let time = |settings: Value| {
        let cluster = Cluster::on_rails("dgx-b200", 32, settings);
        let call = among_all(AllToAll, 256e6, 256);
        moving(cluster.time(json!({"routing": "ecmp"}), call).unwrap())
    };

    // Each rail is one leaf, so hashing has nothing to spoil.
    let expected = 248e6 / (LINK * constant("send_efficiency"));
    assert_close(time(json!({})), expected);
    assert_close(time(json!({"spine": null})), expected);
}

#[test]
fn channels_hash_apart_unless_the_queue_pairs_are_given() {
    let cluster = Cluster::on_rails("dgx-b200", 64, json!({}));
    let time = |queue_pairs: Option<u32>| {
        let scenario = json!({
            "traffic": [{"kind": "pipeline", "queue_pairs": queue_pairs}],
            "job": {"tensor": 8, "pipeline": 2},
            "routing": "ecmp"
        });
        cluster.simulate(scenario).unwrap().worst_seconds.unwrap()
    };

    assert_eq!(time(None), time(Some(2)));
    assert!(time(Some(1)) > time(None) && time(None) > time(Some(16)));
}

#[test]
fn longer_cables_delay_every_hop() {
    let latency = |metres: f64| {
        let mut project = Cluster::on_rails("dgx-b200", 4, json!({})).project;
        project
            .workload
            .constants
            .insert("ring_filling".to_owned(), 0.0);
        for bundle in &mut project.options[0].bundles {
            bundle.metres = Some(Metres(metres));
        }
        let time = Cluster::of(project).time(json!({}), among_all(AllGather, 1e6, 32));
        time.unwrap().latency.0
    };

    // Three hops, each over two cables, at two thirds of the speed of light.
    assert_close(latency(105.0) - latency(5.0), 3.0 * 2.0 * 100.0 / 1.98e8);
}

#[test]
fn sharp_helps_only_an_all_reduce_and_only_on_infiniband() {
    let plain = Cluster::on_rails("dgx-b200", 64, json!({"technology": "infiniband"}));
    let sharp = Cluster::on_rails("dgx-b200", 64, json!({"in_network_reduction": true}));
    let time =
        |cluster: &Cluster, kind| cluster.time(json!({}), among_all(kind, 16e9, 512)).unwrap();

    // Each NIC sends its eighth of the buffer once. InfiniBand's headers take 26 bytes.
    let nic_rate = 50e9 * 4096.0 / 4122.0 * constant("sharp_efficiency");
    assert_eq!(
        time(&sharp, AllReduce).algorithm,
        CollectiveAlgorithm::Sharp
    );
    assert_close(moving(time(&sharp, AllReduce)), 2e9 / nic_rate);
    assert_eq!(time(&sharp, AllGather), time(&plain, AllGather));

    let is_reported = |cluster: &Cluster| {
        let mut findings = cluster.analysis.summary.findings.iter();
        findings.any(|finding| finding.code == FindingCode::ReductionUnsupported)
    };
    let mut project = sharp.project.clone();
    project.options[0].fabrics[0].technology = Technology::Ethernet;
    let ethernet = Cluster::of(project);

    assert_eq!(
        time(&ethernet, AllReduce).algorithm,
        CollectiveAlgorithm::Ring
    );
    assert!(is_reported(&ethernet) && !is_reported(&sharp));
}

#[test]
fn a_scenario_gives_the_timers_times_and_may_force_the_algorithm() {
    let cluster = Cluster::on_rails("dgx-b200", 64, json!({"oversubscription": 2}));
    let run = |traffic: Value| cluster.simulate(json!({"traffic": [traffic]}));

    for (name, kind) in [("all-reduce", AllReduce), ("all-to-all", AllToAll)] {
        for bytes in [1e6, 16e9] {
            let result = run(json!({"kind": name, "bytes": bytes})).unwrap();
            let time = cluster
                .time(json!({}), among_all(kind, bytes, 512))
                .unwrap();

            assert_close(result.worst_seconds.unwrap().0, time.seconds.0);
            assert_eq!(result.collective.unwrap().algorithm, time.algorithm);
        }
    }

    let forced = |algorithm: &str| run(json!({"kind": "all-reduce", "algorithm": algorithm}));
    let working = forced("tree").unwrap().collective.unwrap();
    assert!(working.sentence().contains("tree"));
    assert!(
        forced("sharp")
            .unwrap_err()
            .message
            .contains("in-network reduction")
    );
    assert_eq!(forced("direct").unwrap_err().code, ErrorCode::OutOfRange);
}

#[test]
fn a_job_takes_aligned_blocks_of_its_racks_if_it_can() {
    let racks = Cluster::on_rails("gb200-nvl72-tray", 9 * 18, json!({}));
    let crosses_fabric = |job_gpus: u32| {
        let time = racks.time(json!({}), in_groups(EXPERTS, job_gpus, 64, 1));
        time.unwrap().crosses_fabric
    };

    // Nine racks hold nine blocks of 64 GPUs, and a tenth only across their edges.
    assert!(!crosses_fabric(9 * 64));
    assert!(crosses_fabric(10 * 64));
}

#[test]
fn a_cut_off_server_stops_the_job() {
    let cluster = Cluster::on_rails("dgx-b200", 4, json!({"attach": "block"}));
    let settings = json!({"failures": [{"tier": "leaf", "index": 0}]});
    let error = cluster
        .time(settings, among_all(AllReduce, 1e9, 32))
        .unwrap_err();

    assert_eq!(error.code, ErrorCode::NoPath);
    assert!(error.message.contains("gpu-servers-001"), "{error}");
}

#[test]
fn servers_with_no_compute_fabric_still_have_their_domains_and_other_ports() {
    let cluster = Cluster::from_brief(json!({
        "servers": [{"model": "dgx-h100", "count": 4}],
        "fabrics": [{"role": "frontend", "leaf": "generic-64x400g", "server_ports": 1}]
    }));
    let hardware = cluster.hardware();
    assert_eq!((hardware.gpus, hardware.connected_gpus), (32, 8));

    let gather = |size: u32| cluster.time(json!({}), in_groups(AllGather, 32, size, 1));
    assert_close(
        moving(gather(8).unwrap()),
        7e9 / 8.0 / (450e9 * constant("scale_up_efficiency")),
    );
    assert_eq!(gather(16).unwrap_err().code, ErrorCode::NoPath);

    // The first server's eight GPUs share its one frontend port.
    assert_close(moving(send_to_next_server(&cluster)), 8e9 / LINK);

    let one_server = json!({"traffic": [{"kind": "all-gather", "bytes": 1e9}], "job": {"gpus": 8}});
    let result = cluster.simulate(one_server).unwrap();
    assert_close(
        result.worst_seconds.unwrap().0,
        gather(8).unwrap().seconds.0,
    );
}

/// Sends a gigabyte from each GPU of the first server to its peer in the second.
fn send_to_next_server(cluster: &Cluster) -> CollectiveTime {
    let transfers: Vec<GpuTransfer> = (0..8)
        .map(|rank| GpuTransfer {
            from_rank: rank,
            to_rank: rank + 8,
            bytes: Bytes(1e9),
        })
        .collect();

    let scenario = Scenario::default();
    time_collectives(&cluster.project, &cluster.analysis, &scenario, |timer| {
        timer.time_transfers(&transfers)
    })
    .unwrap()
}

#[test]
fn a_plain_transfer_has_its_gpus_whole_port() {
    let time = send_to_next_server(&Cluster::on_rails("dgx-h100", 2, json!({})));

    assert!(time.crosses_fabric && time.latency.0 < 2e-6);
    assert_close(moving(time), 1e9 / LINK);
}

#[test]
fn a_job_takes_the_servers_that_compute_most() {
    let servers = json!([{"model": "dgx-a100", "count": 6}, {"model": "dgx-b200", "count": 2}]);
    let hardware = Cluster::from_brief(json!({"servers": servers, "storage": []})).hardware();

    assert_eq!(
        (hardware.chip.unwrap().id.as_str(), hardware.gpus),
        ("b200", 16)
    );
    assert!(hardware.notes[0].contains("48 of the 64"));
}

#[test]
fn a_large_job_is_merged_without_losing_its_slowest_link() {
    let cluster = Cluster::on_rails("dgx-b200", 1024, json!({}));
    let call = among_all(AllGather, 8192e6, 8192);
    let slow_leaf = json!({"failures": [{"tier": "leaf", "index": 5, "capacity": 0.5}]});
    let healthy = 8191e6 / (8.0 * LINK * constant("ring_efficiency"));

    assert_close(moving(cluster.time(json!({}), call).unwrap()), healthy);
    assert_close(
        moving(cluster.time(slow_leaf, call).unwrap()),
        2.0 * healthy,
    );
}

#[test]
fn merging_the_flows_between_leaves_keeps_their_time() {
    let cluster = Cluster::on_rails("dgx-b200", 256, json!({"oversubscription": 2}));

    for (routing, flow_control, tolerance) in [
        ("spray", "ideal", 1e-6),
        ("spray", "dcqcn", 1e-6),
        ("spray", "lossy", 1e-6),
        // Hashed runs agree only in distribution.
        ("ecmp", "ideal", 0.15),
    ] {
        let scenario = json!({
            "traffic": [{"kind": "pipeline", "bytes": 1e9}],
            "job": {"pipeline": 2},
            "routing": routing,
            "flow_control": flow_control
        });
        let apart = cluster
            .simulate(scenario.clone())
            .unwrap()
            .worst_seconds
            .unwrap();
        let merged = cluster
            .time(scenario, in_groups(Pipeline, 2048, 2, 1024))
            .unwrap();

        assert_eq!(merged.bottleneck.unwrap().kind, BottleneckKind::Uplinks);
        let ratio = merged.seconds / apart;
        assert!(
            (ratio - 1.0).abs() < tolerance,
            "{routing} {flow_control}: {ratio}"
        );
    }
}

#[test]
fn bus_bandwidth_rises_with_the_size_towards_the_rate_of_the_nics() {
    let cluster = Cluster::on_rails("dgx-b200", 8, json!({}));
    let tables = bus_bandwidth_tables(&cluster.project, &cluster.analysis).unwrap();
    assert_eq!(tables.len(), 4);

    for table in &tables {
        let rows = &table.rows;
        assert_eq!((rows[0].bytes.0, rows.len()), (1024.0, 13));
        assert!(rows.is_sorted_by(|small, large| small.seconds <= large.seconds * 1.000_001));
        assert!(rows.is_sorted_by(|small, large| small.bus_rate < large.bus_rate));
    }

    let largest = tables[0].rows.last().unwrap();
    let share = largest.bus_rate.0 / (8.0 * LINK * constant("ring_efficiency"));
    assert_close(
        largest.bus_rate.0,
        largest.algorithm_rate.0 * 2.0 * 63.0 / 64.0,
    );
    assert!((0.97..1.0).contains(&share), "{share}");

    let empty = Cluster::of(Project::empty("Empty"));
    let error = bus_bandwidth_tables(&empty.project, &empty.analysis).unwrap_err();
    assert!(error.message.contains("Add GPU servers"));
}

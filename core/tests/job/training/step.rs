//! The formula of a step, against arithmetic by hand.

use closplan_core::base::units::ByteRate;
use closplan_core::catalog::Catalog;
use closplan_core::design::{Recomputation, Workload};
use closplan_core::flow::{CollectiveCall, CollectiveKind};
use serde_json::{Value, json};

use super::support::{ScriptedTimer, Trained, assert_close, servers, train, train_with, workload};

/// The parameters of the small model: 16 layers of 12 × 1,024², and an embedding.
const PARAMETERS: f64 = (16.0 * 12.0 * 1024.0 + 1000.0) * 1024.0;

/// A small dense model on 64 GPUs, as two copies of 4 stages with 8 microbatches each. `changes`
/// replaces keys of its `training`.
fn small_job(changes: Value) -> Workload {
    let mut training = json!({
        "sequence": 2048, "global_batch": 16, "micro_batch": 1, "tensor": 8, "pipeline": 4,
        "context": 1, "interleave": 1, "sharded": false, "recompute": "none", "overlap": false,
        "compute_seconds": 8
    });
    for (key, value) in changes.as_object().unwrap() {
        training[key] = value.clone();
    }

    let model = json!({
        "layers": 16, "hidden": 1024, "heads": 16, "ffn": 4096, "vocabulary": 1000,
        "tied_embeddings": true
    });
    workload(json!({"model": model, "training": training}))
}

/// Runs a job on 64 H100, with every call taking the same time.
fn with_calls_of(seconds: f64, workload: &Workload) -> Trained {
    let mut timer = ScriptedTimer::new(servers("h100", 64), |_| seconds);
    train_with(workload, &mut timer).unwrap()
}

#[test]
fn a_step_is_computing_communication_and_the_bubble() {
    let job = with_calls_of(0.01, &small_job(json!({})));

    // 8 microbatches pass 4 layers, each with 4 calls forwards and 4 backwards.
    let tensor = 8.0 * 4.0 * 8.0 * 0.01;
    let sends = 8.0 * 0.01;
    let data = 2.0 * 0.01;
    let bubble = (8.0 + tensor + sends) * 3.0 / 8.0;
    let step = 8.0 + tensor + sends + data + bubble;

    assert_close(job.part("tensor_seconds"), tensor);
    assert_close(job.part("pipeline_seconds"), sends);
    assert_close(job.part("data_seconds"), data);
    assert_close(job.part("bubble_seconds"), bubble);
    assert_close(job.step(), step);

    // The tensor groups stay inside their servers.
    assert_close(job.summary.network_share, (sends + data) / step);
    assert_close(job.summary.tokens_per_second, 16.0 * 2048.0 / step);
    assert_close(
        job.figure("uninterrupted_training_seconds"),
        15e12 / (16.0 * 2048.0) * step,
    );

    let operations = (6.0 * PARAMETERS + 6.0 * 16.0 * 2048.0 * 1024.0) * 16.0 * 2048.0;
    assert_close(job.figures.mfu, operations / step / (64.0 * 989e12));
}

#[test]
fn each_call_has_the_bytes_and_the_group_of_its_dimension() {
    let job = small_job(json!({"tensor": 4, "context": 2}));
    let mut timer = ScriptedTimer::new(servers("h100", 64), |_| 0.01);
    train_with(&job, &mut timer).unwrap();

    let describe = |call: &CollectiveCall| (call.kind, call.bytes.0, call.group_size, call.stride);
    let half_sequence = 1024.0 * 1024.0 * 2.0;
    let keys_and_values = 2048.0 * 2.0 * 1024.0 * 2.0;
    assert_eq!(
        Vec::from_iter(timer.calls.iter().map(describe)),
        [
            (CollectiveKind::AllGather, half_sequence, 4, 1),
            (CollectiveKind::AllGather, keys_and_values / 4.0, 2, 4),
            (CollectiveKind::Pipeline, half_sequence / 4.0, 4, 16),
            (CollectiveKind::AllGather, PARAMETERS * 2.0 / 16.0, 4, 4),
        ]
    );
}

#[test]
fn interleaving_divides_the_bubble_and_uneven_stages_add_to_it() {
    let bubble = |changes: Value| with_calls_of(0.0, &small_job(changes)).part("bubble_seconds");

    assert_close(bubble(json!({"interleave": 4})), 8.0 * 3.0 / (4.0 * 8.0));

    // The fullest of 3 stages has 6 layers of 16, and the last microbatch leaves it after 8 + 2 turns.
    let uneven = json!({"gpus": 48, "pipeline": 3});
    assert_close(bubble(uneven), 8.0 * (6.0 * 3.0 / 16.0) * 10.0 / 8.0 - 8.0);

    // A lone microbatch keeps one stage of 4 busy, however the layers are interleaved.
    assert_close(
        bubble(json!({"global_batch": 2, "interleave": 4})),
        3.0 * 8.0,
    );
}

#[test]
fn gradients_hide_only_behind_the_last_microbatch() {
    let data_wait = |call_seconds: f64| {
        let is_data = |call: CollectiveCall| call.group_size == 2;
        let mut timer = ScriptedTimer::new(servers("h100", 64), |call| {
            if is_data(call) { call_seconds } else { 0.0 }
        });

        let mut job = small_job(json!({"overlap": true}));
        job.constants
            .insert("training_data_overlap".to_owned(), 0.5);
        train_with(&job, &mut timer).unwrap().part("data_seconds")
    };

    // One microbatch computes for a second.
    assert_close(data_wait(0.4), 0.4);
    assert_close(data_wait(3.0), 6.0 - 1.0);
}

#[test]
fn all_traffic_together_hides_behind_no_more_than_the_computing() {
    let job = with_calls_of(10.0, &small_job(json!({"overlap": true})));

    let running = (8.0 * 4.0 * 8.0 + 8.0 + 2.0) * 10.0;
    let exposed =
        job.part("tensor_seconds") + job.part("pipeline_seconds") + job.part("data_seconds");
    assert_close(running - exposed, 8.0);
}

#[test]
fn sharded_weights_move_three_times_for_each_layer_and_microbatch() {
    let changes = json!({"tensor": 1, "pipeline": 1, "sharded": true, "global_batch": 128});
    let job = with_calls_of(0.01, &small_job(changes));

    assert_close(job.part("data_seconds"), 2.0 * 16.0 * 3.0 * 0.01);

    // A GPU holds its shard and two gathered layers.
    let held = PARAMETERS / 64.0 + 2.0 * PARAMETERS / 16.0;
    assert_close(job.figure("weights_bytes"), 2.0 * held);
}

#[test]
fn a_given_rate_sets_the_computing_and_needs_no_chip() {
    let job = small_job(json!({"compute_seconds": null, "flops_per_gpu": 100e12}));
    let mut hardware = servers("h100", 64);
    hardware.chip = None;
    let job = train(&job, hardware).unwrap();

    assert_close(
        job.part("compute_seconds"),
        6.0 * PARAMETERS * 16.0 * 2048.0 / 64.0 / 100e12,
    );
    assert!(job.summary.fits_in_memory);
    assert_eq!(job.figures.mfu, 0.0);
}

#[test]
fn memory_is_weights_gradients_the_optimisers_shard_and_activations() {
    let job = with_calls_of(0.0, &small_job(json!({})));

    // A layer keeps 10 values for each of a token's 1,024. The first stage has 4 layers and
    // 4 microbatches in flight, and one more layer is at work.
    let activations = 2048.0 / 8.0 * 10.0 * 1024.0 * 2.0 * (4.0 * 4.0 + 1.0);
    let expected = PARAMETERS / 32.0 * 4.0 + PARAMETERS / 64.0 * 12.0 + activations;
    assert_close(job.figures.memory_per_gpu.0, expected);
}

#[test]
fn the_timeline_sums_to_a_step_that_never_shrinks_as_a_call_slows() {
    let job = workload(json!({"model": "deepseek-v3", "training": {
        "sequence": 8192, "global_batch": 2048, "micro_batch": 1, "tensor": 2, "context": 2,
        "pipeline": 8, "expert": 32, "interleave": 2, "sharded": false, "recompute": "selective"
    }}));

    for slowed_call in 0..6 {
        let mut last_step = 0.0;

        for doublings in 0..18 {
            let mut calls_so_far = 0;
            let mut timer = ScriptedTimer::new(servers("b200", 2048), |_| {
                let is_slowed = calls_so_far == slowed_call;
                calls_so_far += 1;
                if is_slowed {
                    1e-4 * f64::from(1 << doublings)
                } else {
                    1e-3
                }
            });
            let trained = train_with(&job, &mut timer).unwrap();
            assert_eq!(timer.calls.len(), 6);

            let parts = trained.summary.timeline.iter();
            assert_close(parts.map(|part| part.seconds.0).sum(), trained.step());
            assert!(
                trained.step() > last_step,
                "call {slowed_call}, {doublings}"
            );
            last_step = trained.step();
        }
    }
}

#[test]
fn the_verdict_says_how_much_the_network_matters() {
    let verdict = |model: &str, gpus: u32, nic_rate: f64| {
        let mut hardware = servers("h100", gpus);
        hardware.fabric_rate = ByteRate(nic_rate);
        let job = train(&workload(json!({"model": model})), hardware).unwrap();
        job.summary.verdict
    };

    assert!(verdict("llama-3-8b", 8, 50e9).contains("has no effect on"));
    assert!(verdict("llama-3-8b", 64, 50e9).contains("has little effect on"));
    assert!(verdict("deepseek-v3", 2048, 1e9).contains("has a large effect on"));
}

#[test]
fn every_architecture_has_an_efficiency() {
    let catalog = Catalog::default();

    for chip in catalog.gpu_chips() {
        let id = format!("training_efficiency_{}", chip.architecture);
        assert!(catalog.job_constant(&id).is_some(), "{id}");
    }
}

#[test]
fn a_layer_of_experts_takes_at_least_the_hosts_time_for_each_microbatch() {
    let computing = |sequence: u32, host_seconds: f64| {
        let mut job = workload(json!({"model": "qwen3-235b-a22b", "training": {
            "sequence": sequence, "global_batch": 64, "micro_batch": 1, "tensor": 1, "context": 1,
            "pipeline": 2, "expert": 32, "interleave": 1, "sharded": false, "recompute": "none"
        }}));
        job.constants
            .insert("training_expert_layer_seconds".to_owned(), host_seconds);
        with_calls_of(0.0, &job).part("compute_seconds")
    };

    // Each of 32 copies takes 2 microbatches through 47 layers in a stage.
    assert_close(
        computing(128, 0.02) - computing(128, 0.01),
        2.0 * 47.0 * 0.01,
    );
    assert_close(computing(16_384, 0.01), computing(16_384, 0.0));
}

#[test]
fn computing_beyond_the_peak_is_a_problem() {
    let problems = |changes: Value| with_calls_of(0.0, &small_job(changes)).summary.problems;
    let operations = (6.0 * PARAMETERS + 6.0 * 16.0 * 2048.0 * 1024.0) * 16.0 * 2048.0;
    let at_peak = operations / (64.0 * 989e12);

    assert!(problems(json!({"compute_seconds": at_peak * 1.01})).is_empty());

    for changes in [
        json!({"compute_seconds": at_peak * 0.99}),
        json!({"compute_seconds": null, "flops_per_gpu": 1000e12}),
    ] {
        let problem = &problems(changes)[0];
        assert!(problem.message.contains("989 TFLOPS"), "{problem:?}");
        assert!(problem.fix.is_some());
    }
}

#[test]
fn given_computing_does_not_move_the_layout() {
    let layout = |training: Value, has_chip: bool| {
        let mut hardware = servers("h100", 128);
        hardware.chip = hardware.chip.filter(|_| has_chip);

        let job = workload(json!({"model": "llama-3-70b", "training": training}));
        train(&job, hardware).unwrap().figures.layout
    };
    let modelled = layout(json!({}), true);
    let rate = json!({"flops_per_gpu": 400e12});

    assert_eq!(layout(rate.clone(), true), modelled);
    assert_eq!(layout(json!({"compute_seconds": 5}), true), modelled);
    assert_ne!(layout(rate, false).recompute, Recomputation::Full);
}

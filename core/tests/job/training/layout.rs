//! The choice of a layout, and what is said of one that cannot run.

use closplan_core::base::units::ByteRate;
use closplan_core::design::{Edit, ModelChoice, TrainingJob, Workload};
use closplan_core::flow::JobHardware;
use closplan_core::job::JobProblem;
use closplan_core::job::training::choose_layout;
use serde_json::{Value, json};

use super::support::{servers, train, workload};

/// Returns the workload that a problem's fix sets.
fn fixed_workload(problem: &JobProblem) -> Workload {
    match &problem.fix.as_ref().unwrap().edit {
        Edit::SetWorkload(workload) => Workload::clone(workload),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_chosen_layout_fits_and_uses_nearly_all_of_an_awkward_cluster() {
    let cases = [
        ("llama-3-70b", 72),
        ("llama-3-405b", 1000),
        ("llama-3-8b", 1152),
        ("deepseek-v3", 1640),
        ("mixtral-8x22b", 1000),
    ];

    for (model, gpus) in cases {
        let job = train(&workload(json!({"model": model})), servers("b200", gpus)).unwrap();
        let layout = job.figures.layout;
        let notes = &job.summary.notes;

        assert!(
            job.figures.memory_per_gpu <= job.figures.hbm_per_gpu,
            "{layout:?}"
        );
        assert!(
            f64::from(layout.gpus) >= 0.95 * f64::from(gpus),
            "{layout:?}"
        );
        assert_eq!(
            layout.gpus,
            layout.tensor * layout.context * layout.data * layout.pipeline
        );
        assert_eq!(layout.global_batch % (layout.data * layout.micro_batch), 0);
        assert!((1e6..1e8).contains(&layout.batch_tokens()), "{layout:?}");
        assert_eq!(
            notes.iter().any(|note| note.contains("idle")),
            layout.gpus < gpus
        );
    }
}

#[test]
fn the_choice_is_as_quick_as_the_layout_that_llama_3_was_trained_with() {
    let step = |training: Value| {
        let job = workload(json!({"model": "llama-3-405b", "training": training}));
        train(&job, servers("h100", 16_384)).unwrap().step()
    };
    let published = step(json!({
        "global_batch": 2048, "micro_batch": 1, "tensor": 8, "pipeline": 16, "context": 1,
        "interleave": 8, "recompute": "none"
    }));
    let chosen = step(json!({"global_batch": 2048}));

    assert!(
        chosen <= published && chosen > 0.8 * published,
        "{chosen}, {published}"
    );
}

#[test]
fn a_layout_that_is_written_back_gives_the_same_step() {
    let mut job = workload(json!({"model": "qwen3-235b-a22b"}));
    let hardware = servers("h200", 520);
    let open = train(&job, hardware.clone()).unwrap();

    let layout = choose_layout(&job, &TrainingJob::default(), &hardware).unwrap();
    job.training = layout.to_settings(&job.training);
    assert_eq!(train(&job, hardware).unwrap().figures, open.figures);
}

#[test]
fn only_gpus_that_reach_each_other_train_together() {
    let hardware = JobHardware {
        connected_gpus: 8,
        fabric_rate: ByteRate(0.0),
        ..servers("h100", 64)
    };

    let job = train(&workload(json!({"model": "llama-3-8b"})), hardware.clone()).unwrap();
    assert_eq!(job.summary.gpus, 8);
    assert_eq!(job.summary.network_share, 0.0);

    let too_many = workload(json!({"model": "llama-3-8b", "training": {"gpus": 16}}));
    let error = train(&too_many, hardware).unwrap_err();
    assert!(error.message.contains("can reach each other"), "{error}");
}

#[test]
fn a_given_layout_that_does_not_fit_is_timed_and_can_be_mended() {
    let training = json!({"tensor": 1, "pipeline": 1, "sharded": false});
    let job = workload(json!({"model": "llama-3-70b", "training": training}));
    let trained = train(&job, servers("h100", 256)).unwrap();

    // The weights and their gradients alone take 4 bytes for each of 70 billion parameters.
    assert!(!trained.summary.fits_in_memory && trained.step() > 0.0);
    assert!(trained.figures.memory_per_gpu.0 > 280e9);

    let problem = &trained.summary.problems[0];
    assert!(
        problem.message.contains("more than the 80 GB"),
        "{}",
        problem.message
    );

    let mended = train(&fixed_workload(problem), servers("h100", 256)).unwrap();
    assert!(mended.summary.fits_in_memory && mended.summary.problems.is_empty());
}

#[test]
fn a_model_too_large_for_the_cluster_says_what_it_needs_and_what_fits() {
    let trained = train(&Workload::default(), servers("h100", 32)).unwrap();
    let problem = &trained.summary.problems[0];
    assert!(!trained.summary.fits_in_memory && trained.step() > 0.0);

    // 16 bytes for each of 405 billion parameters fill 81 GPUs.
    let (_, count) = problem.message.split_once("needs about ").unwrap();
    let needed: u32 = count.split(' ').next().unwrap().parse().unwrap();
    assert!((82..=128).contains(&needed), "{}", problem.message);
    assert!(
        train(&Workload::default(), servers("h100", needed))
            .unwrap()
            .summary
            .fits_in_memory
    );

    // 32 GPUs hold at most 160 billion, and the largest preset under that has 141.
    let smaller = fixed_workload(problem);
    assert_eq!(
        smaller.model,
        Some(ModelChoice::Preset("mixtral-8x22b".to_owned()))
    );
    assert!(
        train(&smaller, servers("h100", 32))
            .unwrap()
            .summary
            .fits_in_memory
    );
}

#[test]
fn settings_that_cannot_run_name_their_cause() {
    let cases = [
        (
            json!({"tensor": 8, "pipeline": 1, "global_batch": 101}),
            "multiple of 8",
        ),
        (
            json!({"global_batch": 7, "micro_batch": 2}),
            "batch of 7 sequences does not divide",
        ),
        (
            json!({"tensor": 8, "pipeline": 16}),
            "takes 128 GPUs, and the job has 64",
        ),
        (json!({"gpus": 128}), "asks for 128 GPUs, and only 64"),
        (json!({"gpus": 60, "tensor": 8}), "Give it 56 GPUs"),
        (json!({"tensor": 3}), "32 attention heads"),
        (json!({"pipeline": 33}), "only 32 layers"),
        (json!({"expert": 2}), "this model is dense"),
        (json!({"precision": "fp8"}), "cannot compute in FP8"),
        (
            json!({"sequence": 2, "context": 4}),
            "2 tokens of a sequence",
        ),
    ];

    for (training, cause) in cases {
        let job = workload(json!({"model": "llama-3-8b", "training": training}));
        let error = train(&job, servers("a100", 64)).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }

    let no_chip = JobHardware {
        chip: None,
        ..servers("a100", 64)
    };
    let error = train(&Workload::default(), no_chip).unwrap_err();
    assert!(error.message.contains("TFLOPS per GPU"), "{error}");
    assert!(format!("{:?}", error.place).contains("workload.training.flops_per_gpu"));
}

#[test]
fn extreme_jobs_give_finite_figures() {
    let tiny = json!({"layers": 1, "hidden": 1, "heads": 1, "ffn": 1, "vocabulary": 1});
    let cases = [
        (json!({"model": tiny}), 1),
        (json!({"model": tiny, "training": {"sequence": 1}}), 100_000),
        (json!({"parameters": 1e3}), 8),
        (json!({"parameters": 1e14}), 8),
        (
            json!({"model": "llama-3-8b", "training": {"sequence": 1 << 24}}),
            64,
        ),
        (
            json!({"model": "kimi-k2", "training": {"interleave": 1024, "micro_batch": 65_536}}),
            24,
        ),
    ];

    for (keys, gpus) in cases {
        let job = train(&workload(keys.clone()), servers("mi300x", gpus)).unwrap();
        let text = format!("{job:?}");

        assert!(job.step() > 0.0 && job.figures.mfu < 1.0, "{keys}");
        assert!(
            !text.contains("NaN") && !text.contains("inf"),
            "{keys}: {text}"
        );
    }
}

//! The job's figures in comparisons, failures and sweeps, against the job model run by itself.

use closplan_core::base::units::Ratio;
use closplan_core::catalog::Routing;
use closplan_core::design::SweepVariable;
use closplan_core::flow::simulate;
use closplan_core::job::{JobDetail, job_cost, job_performance, job_reliability, scenario_step};
use closplan_core::pipeline::bom::Quote;
use closplan_core::presentation::charts::plots::default_sweep_metric;
use closplan_core::what_if::{
    CompareSettings, DesignComparison, Thoroughness, VerdictText, compare_designs,
    evaluate_failures, rank_single_failures, run_sweep,
};
use closplan_core::wizard::{DesignAlternative, design_alternatives};

use super::*;

/// 16 DGX H100, two to a leaf, so that nearly all of their traffic crosses the spines.
fn cluster(workload: Value) -> Project {
    project(json!({
        "servers": [{"model": "dgx-h100", "count": 16}],
        "fabrics": [{"role": "compute", "leaf": "generic-32x400g", "spine": "generic-32x400g", "attach": "block"}],
        "workload": workload
    }))
}

/// A job whose experts span eight servers, and which hides none of its traffic.
pub fn experts_across_servers() -> Value {
    json!({
        "model": "qwen3-235b-a22b",
        "training": {
            "sequence": 4096, "global_batch": 256, "micro_batch": 1, "tensor": 1, "pipeline": 2,
            "context": 1, "expert": 64, "interleave": 1, "sharded": false, "recompute": "full",
            "overlap": false
        }
    })
}

fn compared_with(project: &Project, fork: DesignAlternative) -> (Project, DesignComparison) {
    let other = project.with_design(fork.build_design(project).unwrap());
    let options = [
        ("A".to_owned(), project.clone()),
        ("B".to_owned(), other.clone()),
    ];

    let settings = CompareSettings::default();
    let comparison = compare_designs(&options, &project.scenario(), settings, &mut |_, _| {});
    (other, comparison.unwrap())
}

fn tokens_under(project: &Project, scenario: &Scenario) -> f64 {
    let performance = job_performance(project, &analyse(project), scenario).unwrap();
    performance.summary.tokens_per_second
}

#[test]
fn a_comparison_leads_with_the_figures_of_the_job_model() {
    let project = cluster(experts_across_servers());
    let (thinner, comparison) =
        compared_with(&project, DesignAlternative::Oversubscription(Ratio(2.0)));

    let mut rates = Vec::new();
    let mut totals = Vec::new();
    for (project, option) in [&project, &thinner].into_iter().zip(&comparison.options) {
        let analysis = analyse(project);
        let performance = job_performance(project, &analysis, &Scenario::default()).unwrap();
        let reliability = job_reliability(project, &analysis, &performance, None);
        let quote = Quote::new(&analysis.summary.bom, &project.terms, &Default::default());
        let cost = job_cost(&analysis.summary, &quote, &performance, &reliability).unwrap();

        // A step trains on 256 sequences of 4,096 tokens.
        let rate = performance.summary.tokens_per_second;
        let expected = [
            ("tokens_per_second", rate),
            ("network_share", performance.summary.network_share),
            ("step_seconds", 256.0 * 4096.0 / rate),
            (
                "interruptions_per_month",
                reliability.interruptions_per_month,
            ),
            ("goodput", reliability.goodput),
            ("cost_per_billion_tokens", cost.per_billion_tokens.value.0),
        ];
        for (metric, (key, figure)) in option.readings.iter().zip(expected) {
            assert_eq!(metric.key, key);
            assert_close(metric.value, figure);
        }

        rates.push(rate);
        totals.push(quote.total_cost_of_ownership().value.0);
    }

    let loss = 1.0 - rates[1] / rates[0];
    assert!(loss > 0.01, "{loss}");

    let tradeoff = comparison.verdict.as_ref().unwrap().tradeoff(1);
    assert_close(Ok(tradeoff.saving.unwrap().0), totals[0] - totals[1]);
    assert_close(Ok(-tradeoff.throughput_change.unwrap()), loss);
    assert_close(Ok(-tradeoff.throughput_worth.unwrap().0), loss * totals[0]);

    let mut before = Metric::find(&comparison.options[0].readings, "interruptions_per_month")
        .unwrap()
        .clone();
    before.value = Ok(3.594);
    let change_to = |value| {
        Metric {
            value: Ok(value),
            ..before.clone()
        }
        .change_text_from(&before)
    };
    assert_eq!(change_to(3.587), None);
    assert_eq!(change_to(1.797).unwrap(), "−50%");

    let is_same = |key| {
        let metric = Metric::find(&comparison.options[0].readings, key).unwrap();
        comparison.is_same_in_all(metric)
    };
    assert_eq!(["gpus", "tokens_per_second"].map(is_same), [true, false]);
}

#[test]
fn a_job_that_cannot_run_leaves_its_figures_missing_with_the_reason() {
    // 405 billion parameters need over 5 TB with their optimiser, and 16 GPUs have 1.28 TB.
    let too_large = compute("dgx-h100", 2, "generic-32x400g", json!({}));
    let too_wide = cluster(json!({"model": "llama-3-8b", "training": {"gpus": 4096}}));

    for (project, reason) in [
        (too_large, MissingReason::DoesNotFit),
        (too_wide, MissingReason::NotTimed),
    ] {
        let (_, comparison) = compared_with(&project, DesignAlternative::Copy);
        let readings = &comparison.options[1].readings;

        assert_eq!(value(readings, "tokens_per_second"), Err(reason));
        assert_eq!(value(readings, "cost_per_billion_tokens"), Err(reason));
        assert!(value(readings, "all_reduce_seconds").is_ok());

        let text = VerdictText::new(&comparison.verdict.unwrap());
        assert_eq!(text.conclusions(), ["B costs the same over five years."]);
        assert!(text.caveats[0].starts_with("No option has a throughput figure. "));
    }
}

#[test]
fn a_job_that_cannot_run_still_has_the_step_of_its_simulation() {
    let blocks = json!({"attach": "block"});
    let too_large = compute("dgx-h100", 4, "generic-32x400g", blocks);
    let contradicted = cluster(
        json!({"model": "llama-3-8b", "training": {"gpus": 128, "tensor": 8, "pipeline": 16}}),
    );

    for (project, job, remark) in [
        (too_large, json!({}), "the model does not fit"),
        (
            two_leaves(),
            json!({"tokens_per_step": 1e5}),
            "the GPU type is assumed",
        ),
        (contradicted, json!({"gpus": 64}), "with another layout"),
    ] {
        let analysis = analyse(&project);
        let with = |failures: Value| {
            scenario(json!({"traffic": [{"kind": "all-reduce"}], "job": job, "failures": failures}))
        };
        let simulated_step = |scenario: &Scenario| {
            let result = simulate(&project, &analysis, scenario).unwrap();
            let section = scenario_step(&project, &analysis, scenario, &result).figures;
            let mut rows = section.unwrap().rows.into_iter();
            let row = rows.find(|row| row.key == "step_seconds").unwrap();
            row.quantity.number().unwrap()
        };

        let slow_leaf = with(json!([{"tier": "leaf", "capacity": 0.1}]));
        let report = evaluate_failures(&project, &analysis, &slow_leaf).unwrap();
        let before = Metric::find(&report.before, "step_seconds").unwrap();
        let after = value(&report.after.readings, "step_seconds");

        assert_eq!(before.remark, remark);
        assert_close(before.value, simulated_step(&with(json!([]))));
        assert_close(after, simulated_step(&slow_leaf));
        assert!(after.unwrap() > before.value.unwrap(), "{remark}");
        assert!(value(&report.before, "tokens_per_second").is_err());
    }
}

#[test]
fn the_verdict_names_the_part_that_differs_and_blames_routing_only_if_it_is_the_cause() {
    let explain = |project: &Project, fork| {
        let (other, comparison) = compared_with(project, fork);
        let text = VerdictText::new(&comparison.verdict.unwrap());
        let steps = text.tradeoffs[0].working.plain_steps().join("\n");
        (other, steps, text.caveats.join(" "))
    };

    let hashed = cluster(experts_across_servers());
    let (adaptive, steps, caveats) =
        explain(&hashed, DesignAlternative::Routing(Routing::Adaptive));
    let exchange = steps
        .lines()
        .find(|step| step.starts_with("Expert exchange: "));
    let exchange = exchange.expect(&steps);

    assert!(
        exchange.contains("(uplink-bound) is ") && exchange.ends_with(" shorter"),
        "{steps}"
    );
    assert!(steps.contains("Routing: the first hashes flows onto its uplinks (ECMP)"));
    assert!(steps.contains("collide. With adaptive routing its tokens per second would be"));
    assert!(!steps.contains("Computing"), "{steps}");
    assert!(caveats.contains("A is slower than B mainly because its ECMP routing"));

    let (_, steps, caveats) = explain(&adaptive, DesignAlternative::Routing(Routing::Ecmp));
    assert!(steps.contains("Routing: this option hashes"), "{steps}");
    assert!(caveats.contains("B is slower than A mainly because"));

    // With a quarter of the uplinks, both hash, and no routing would make up for them.
    let (_, steps, caveats) = explain(&hashed, DesignAlternative::Oversubscription(Ratio(4.0)));
    assert!(steps.contains("Expert exchange: ") && steps.contains(" longer"));
    assert!(
        !steps.contains("Routing") && !caveats.contains("routing"),
        "{steps}"
    );

    // A design is never offered the routing that it has.
    for (project, routing) in [(hashed, Routing::Adaptive), (adaptive, Routing::Ecmp)] {
        let mut forks = design_alternatives(&project);
        forks.retain(|fork| matches!(fork, DesignAlternative::Routing(_)));
        assert_eq!(forks, [DesignAlternative::Routing(routing)]);
    }
}

#[test]
fn a_permutation_is_suggested_only_to_a_scenario_that_has_none() {
    let options = ["A", "B"].map(|name| (name.to_owned(), two_leaves()));

    for (kind, is_suggested) in [("all-to-all", true), ("permutation", false)] {
        let scenario = scenario(json!({"traffic": [{"kind": kind}]}));
        let settings = CompareSettings::default();
        let comparison = compare_designs(&options, &scenario, settings, &mut |_, _| {});
        let notes = comparison.unwrap().notes.join(" ");

        assert!(notes.contains("take the same times"), "{notes}");
        assert_eq!(notes.contains("A permutation loads"), is_suggested);
    }
}

#[test]
fn a_service_is_compared_by_its_capacity_and_loses_only_the_gpus_that_fail() {
    let project = cluster(json!({
        "purpose": "inference",
        "model": "llama-3-8b",
        "serving": {"requests_per_second": 10, "output_tokens": 100}
    }));
    let (_, comparison) = compared_with(&project, DesignAlternative::Routing(Routing::Adaptive));
    let readings = &comparison.options[0].readings;

    let performance = job_performance(&project, &analyse(&project), &Scenario::default()).unwrap();
    let JobDetail::Serving(service) = performance.detail else {
        panic!("the job is not a service");
    };
    assert_eq!(readings[0].key, "capacity_tokens_per_second");
    assert_close(readings[0].value, service.capacity_tokens_per_second);
    assert_close(value(readings, "tokens_per_second"), 1000.0);
    assert_close(
        value(readings, "first_token_seconds"),
        service.first_token_seconds.0,
    );
    for metric in readings {
        assert!(!metric.key.contains("checkpoint") && metric.key != "step_seconds");
    }

    let text = VerdictText::new(&comparison.verdict.unwrap());
    assert!(
        text.network
            .unwrap()
            .starts_with("The network has little effect")
    );

    // A leaf takes two servers of the sixteen with it.
    let lost_leaf =
        scenario(json!({"traffic": [{"kind": "all-reduce"}], "failures": [{"tier": "leaf"}]}));
    let report = evaluate_failures(&project, &analyse(&project), &lost_leaf).unwrap();
    assert_close(Ok(report.after.throughput_loss.unwrap()), 2.0 / 16.0);
    assert_close(value(&report.after.readings, "tokens_per_second"), 1000.0);
}

#[test]
fn failures_that_halt_nothing_are_ranked_by_the_tokens_that_they_cost() {
    let project = cluster(experts_across_servers());
    let sprayed = scenario(json!({"traffic": [{"kind": "all-reduce"}], "routing": "adaptive"}));
    let analysis = analyse(&project);
    let ranking = rank_single_failures(
        &project,
        &analysis,
        &sprayed,
        Thoroughness::Shortcuts,
        &mut |_, _| {},
    )
    .unwrap();
    let healthy = tokens_under(&project, &sprayed);

    let mut losses = Vec::new();
    for row in &ranking.failures {
        if row.impact.halts {
            assert_eq!(
                value(&row.impact.readings, "step_seconds"),
                Err(MissingReason::Stalls)
            );
            continue;
        }

        let failed = Scenario {
            failures: vec![row.failure.clone()],
            ..sprayed.clone()
        };
        let tokens = tokens_under(&project, &failed);
        assert_close(value(&row.impact.readings, "tokens_per_second"), tokens);

        let loss = 1.0 - tokens / healthy;
        let loses_port = value(&row.impact.readings, "gpus_without_port") != Ok(0.0);
        let sentence = &row.impact.sentence;
        assert_eq!(
            sentence.starts_with("The job stops, then restarts"),
            loses_port
        );
        assert_eq!(
            sentence.starts_with("The job loses"),
            loss > 0.001 && !loses_port
        );
        losses.push(loss);
    }

    assert!(losses.len() >= 3 && losses[0] > 0.01, "{losses:?}");
    assert!(
        losses.is_sorted_by(|worse, better| worse + 0.001 >= *better),
        "{losses:?}"
    );
}

#[test]
fn a_sweep_of_the_ratio_charts_tokens_that_fall_with_it() {
    let mut project = cluster(experts_across_servers());
    project.options[0].fabrics[0].routing = Routing::Adaptive;
    project.questions.sweep.variable = SweepVariable::ComputeRatio;
    project.questions.sweep.to = Some(2.0);
    let curve = run_sweep(&project, &analyse(&project), &mut |_, _| {}).unwrap();

    assert_eq!(default_sweep_metric(&curve), "tokens_per_second");

    let tokens_at = |index: usize| value(&curve.points[index].readings, "tokens_per_second");
    let thinner = DesignAlternative::Oversubscription(Ratio(2.0)).build_design(&project);
    let thinner = project.with_design(thinner.unwrap());
    assert_close(tokens_at(0), tokens_under(&project, &Scenario::default()));
    assert_close(
        tokens_at(curve.points.len() - 1),
        tokens_under(&thinner, &Scenario::default()),
    );
}

#[test]
fn each_debated_choice_is_one_fork_away_and_sharp_only_on_infiniband() {
    let fork = |project: &Project, title: &str| {
        let mut forks = design_alternatives(project).into_iter();
        let design = forks
            .find(|fork| fork.title() == title)?
            .build_design(project);
        Some(project.with_design(design.unwrap()))
    };
    let has_sharp = |project: &Project| project.design().fabrics[0].in_network_reduction;

    let adaptive = fork(&example(), "Adaptive routing").unwrap();
    assert!(fork(&adaptive, "Compute at 2:1").is_some());
    assert!(fork(&adaptive, "ECMP routing").is_some());
    assert!(fork(&adaptive, "With SHARP").is_none());

    let infiniband = fork(&adaptive, "NVIDIA Quantum InfiniBand").unwrap();
    let sharp = fork(&infiniband, "With SHARP").unwrap();
    assert!(has_sharp(&sharp) && !has_sharp(&infiniband));
    assert!(!has_sharp(&fork(&sharp, "Without SHARP").unwrap()));
    assert!(!has_sharp(
        &fork(&sharp, "NVIDIA Spectrum-X Ethernet").unwrap()
    ));
}

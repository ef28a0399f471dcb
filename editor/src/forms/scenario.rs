//! The forms for a scenario: how its network routes and controls flows, and its training job.

use closplan_core::base::parse;
use closplan_core::base::units::{
    FLOPS_PER_TERAFLOPS, format_decimals, format_parameter_count, format_percent,
    format_percent_decimals, format_thousands,
};
use closplan_core::catalog::Routing;
use closplan_core::design::{
    FlowControl, JobPlacement, LossRecovery, Project, Scenario, TrainingJob,
};
use closplan_core::flow::DEFAULT_LOSS_RATE;

use super::builder::{FormBuilder, count_up_to};
use super::struct_fields::StructFields;
use crate::scenarios::{TrafficPreset, edit_current_scenario, traffic_presets};

/// The name of the choice that leaves a setting to each fabric.
const PER_FABRIC: &str = "Fabric default";
/// What the job's empty fields show.
const NOT_SET: &str = "Not set";
const MODELLED: &str = "Modelled";
const MAX_SEEDS: u32 = 256;
const MAX_PAYLOAD_BYTES: u32 = 9216;
const MAX_JOB_GPUS: u32 = 1_000_000;
const MAX_PARALLEL_DEGREE: u32 = 4096;
const MAX_STEPS: u32 = 1_000_000_000;

type ScenarioFields<'f, 'a> = StructFields<'f, 'a, Scenario>;
type JobFields<'f, 'a> = StructFields<'f, 'a, TrainingJob>;

/// Adds the current scenario's traffic preset and its network settings.
pub(super) fn add_scenario_fields<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    let scenario = project.scenario();

    let presets = traffic_presets(project);
    let current = TrafficPreset::of(&scenario.traffic);
    form.choice("Start from", &current, presets, |preset| {
        let traffic = preset.into_traffic(project)?;
        Ok(edit_current_scenario(project, |scenario| {
            scenario.traffic = traffic
        }))
    })
    .with_placeholder("Custom mix");

    let mut fields = StructFields::new(form, &scenario, |edited: Scenario| {
        edit_current_scenario(project, |scenario| *scenario = edited)
    });
    add_fabric_overrides(&mut fields);
    add_packet_loss(&mut fields, project, &scenario);
    add_congestion_control(&mut fields, project, &scenario);

    // The fields from here on are shown only when the user asks for more settings.
    fields.form.is_advanced = true;
    add_simulation_settings(&mut fields, &scenario);
    add_spraying(&mut fields, project, &scenario);
}

/// Adds the fields of the current scenario's training job.
pub(super) fn add_job_fields<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    let job = project.scenario().job;
    let mut fields = StructFields::new(form, &job, |job| {
        edit_current_scenario(project, |scenario| scenario.job = job)
    });

    fields.optional("GPUs in the job", "All", count_up_to(MAX_JOB_GPUS), |job| {
        &mut job.gpus
    });

    let placements = [
        (JobPlacement::Packed, "Packed"),
        (JobPlacement::Scattered, "Scattered"),
    ];
    fields
        .choice("Placement", placements, |job| &mut job.placement)
        .with_help(
            "Packed placement gives neighbouring ranks to servers on the same leaves. Scattered \
             placement picks servers at random.",
        );
    add_parallelism(&mut fields);

    fields.form.is_advanced = true;
    add_training_step(&mut fields, &job);
}

/// Adds the choices that replace every fabric's routing and flow control in this scenario.
fn add_fabric_overrides(fields: &mut ScenarioFields) {
    let mut routings = vec![(None, PER_FABRIC)];
    routings.extend(Routing::ALL.map(|routing| (Some(routing), routing.title())));
    fields
        .choice("Routing", routings, |scenario| &mut scenario.routing)
        .with_help("Tries another routing on every fabric, without changing the design.");

    let mut controls = vec![(None, PER_FABRIC)];
    controls.extend(FlowControl::ALL.map(|control| (Some(control), control.title())));
    fields
        .choice("Flow control", controls, |scenario| {
            &mut scenario.flow_control
        })
        .with_help(
            "How senders are slowed when a link is full. \
             Ideal gives max-min fair shares, and is a best case.",
        );
}

/// Adds the loss rate, and the way of recovery if any packets are lost.
fn add_packet_loss(fields: &mut ScenarioFields, project: &Project, scenario: &Scenario) {
    let is_lossy = uses_flow_control(project, scenario, FlowControl::Lossy);
    let placeholder = if is_lossy {
        format!("{} (assumed)", format_loss_rate(DEFAULT_LOSS_RATE))
    } else {
        "None".to_owned()
    };
    fields.optional_formatted(
        "Packet loss",
        scenario.loss_rate.map(format_loss_rate),
        &placeholder,
        parse::percent,
        |scenario| &mut scenario.loss_rate,
    );

    if is_lossy || scenario.loss_rate.is_some() {
        let recoveries = [
            (LossRecovery::GoBackN, "Go-back-N"),
            (LossRecovery::SelectiveRepeat, "Selective repeat"),
        ];
        fields
            .choice("Recovery", recoveries, |scenario| &mut scenario.recovery)
            .with_help("Go-back-N repeats everything sent since the lost packet.");
    }
}

/// Adds the parameter of each congestion control that is in use.
fn add_congestion_control(fields: &mut ScenarioFields, project: &Project, scenario: &Scenario) {
    if uses_flow_control(project, scenario, FlowControl::Dcqcn) {
        fields
            .percentage("DCQCN unfairness", |scenario| &mut scenario.unfairness)
            .with_help(
                "A fitted allowance: \
                 flows on one bottleneck finish up to this much earlier or later.",
            );
    }

    if uses_flow_control(project, scenario, FlowControl::Telemetry) {
        fields
            .percentage("Target link load", |scenario| &mut scenario.utilisation)
            .with_help("How full telemetry-based control keeps a shared link.");
    }
}

/// Adds the parameters that matter only to short flows whose packets are sprayed.
fn add_spraying(fields: &mut ScenarioFields, project: &Project, scenario: &Scenario) {
    let mut fabrics = project.design().fabrics.iter();
    if !fabrics.any(|fabric| {
        scenario
            .routing
            .unwrap_or(fabric.routing)
            .reorders_packets()
    }) {
        return;
    }

    fields
        .percentage("Spraying unfairness", |scenario| {
            &mut scenario.spray_unfairness
        })
        .with_help(
            "A fitted allowance: short flows that are sprayed over a full link finish up to this \
             much earlier or later.",
        );

    if uses_flow_control(project, scenario, FlowControl::Pfc) {
        fields
            .required(
                "Pause threshold",
                scenario.pause_bytes,
                parse::bytes,
                |scenario| &mut scenario.pause_bytes,
            )
            .with_help("How much a switch holds from one input before PFC pauses it.");
    }
}

/// Adds the number of runs, and the packet size and times that the flow model assumes.
fn add_simulation_settings(fields: &mut ScenarioFields, scenario: &Scenario) {
    fields
        .required(
            "Seeds",
            scenario.seeds,
            count_up_to(MAX_SEEDS),
            |scenario| &mut scenario.seeds,
        )
        .with_help("How many runs to average, where hashing or the traffic is random.");

    fields
        .required(
            "Packet payload",
            scenario.payload_bytes,
            count_up_to(MAX_PAYLOAD_BYTES),
            |scenario| &mut scenario.payload_bytes,
        )
        .with_help("The payload of a packet in bytes, which sets the header overhead.");

    fields
        .required(
            "Round trip",
            scenario.round_trip_seconds,
            parse::latency,
            |scenario| &mut scenario.round_trip_seconds,
        )
        .with_help(
            "The round-trip time sets the cost of a lost packet, and how late DCQCN reacts at a \
             congested port.",
        );

    fields
        .required(
            "Timeout",
            scenario.timeout_seconds,
            parse::latency,
            |scenario| &mut scenario.timeout_seconds,
        )
        .with_help(
            "How long a sender waits before it retransmits, if the negative \
                    acknowledgement is lost too.",
        );
}

/// Adds the degrees of tensor, pipeline and expert parallelism.
fn add_parallelism(fields: &mut JobFields) {
    let degree = || count_up_to(MAX_PARALLEL_DEGREE);

    fields
        .optional("Tensor parallel", NOT_SET, degree(), |job| &mut job.tensor)
        .with_help(
            "The number of GPUs that each layer is split across. Where a degree is not set, the \
             traffic assumes 1, and the training step follows the workload.",
        );

    fields
        .optional("Pipeline parallel", NOT_SET, degree(), |job| {
            &mut job.pipeline
        })
        .with_help(
            "The number of pipeline stages. The remaining GPUs are used for data \
                    parallelism.",
        );

    fields
        .optional("Expert parallel", NOT_SET, degree(), |job| &mut job.expert)
        .with_help("How many of the data-parallel GPUs share one set of experts.");
}

/// Adds the fields that override the model of a training step, and the number of steps.
fn add_training_step(fields: &mut JobFields, job: &TrainingJob) {
    fields.optional_formatted(
        "Tokens per step",
        job.tokens_per_step.map(format_parameter_count),
        NOT_SET,
        parse::positive_number,
        |job| &mut job.tokens_per_step,
    );

    let teraflops = job.flops_per_gpu.map(|flops| flops / FLOPS_PER_TERAFLOPS);
    fields
        .optional_formatted(
            "TFLOPS per GPU",
            teraflops.map(|teraflops| format_decimals(teraflops, 1)),
            MODELLED,
            |text| Ok(parse::positive_number(text)? * FLOPS_PER_TERAFLOPS),
            |job| &mut job.flops_per_gpu,
        )
        .with_help("The FLOP/s that one GPU sustains while it computes.");

    fields.optional("Compute time per step", MODELLED, parse::seconds, |job| {
        &mut job.compute_seconds
    });

    fields
        .optional_formatted(
            "Overlap",
            job.overlap.map(format_percent),
            MODELLED,
            parse::percent,
            |job| &mut job.overlap,
        )
        .with_help("The share of communication that overlaps with computing.");

    let steps = format_thousands(job.steps);
    fields.required("Steps", steps, count_up_to(MAX_STEPS), |job| &mut job.steps);
}

/// Whether the scenario sets this flow control, or leaves it to the fabrics and one of them does.
fn uses_flow_control(project: &Project, scenario: &Scenario, control: FlowControl) -> bool {
    if let Some(scenario_control) = scenario.flow_control {
        return scenario_control == control;
    }

    let fabrics = &project.design().fabrics;
    fabrics.iter().any(|fabric| fabric.flow_control == control)
}

/// Formats a share of packets as a percentage, with the decimals that so small a share needs.
fn format_loss_rate(share: f64) -> String {
    format_percent_decimals(share, 4)
}

//! The settings of a scenario: its mechanisms and its job.

use closplan_core::catalog::Routing;
use closplan_core::document::{FlowControl, Placement, Project, Recovery, Scenario};
use closplan_core::flow::USUAL_LOSS;
use closplan_core::typed;
use closplan_core::units::{parameter_count, thousands, trimmed};

use super::fields::Fields;
use super::{Form, up_to};
use crate::scenarios::{change, presets};

const EACH_FABRIC: &str = "Each fabric's own";

pub(super) fn fill<'a>(form: &mut Form<'a>, project: &'a Project) {
    let scenario = project.scenario();
    form.choice("Start from", &scenario.traffic, presets(project), |traffic| {
        Ok(change(project, |own| own.traffic = traffic))
    })
    .placeholder = "Your own mix".to_owned();
    let mut fields = Fields::new(form, &scenario, |new: Scenario| change(project, |own| *own = new));
    let routings = Routing::ALL.map(|routing| (Some(routing), routing.title()));
    fields
        .choice("Routing", [(None, EACH_FABRIC)].into_iter().chain(routings), |own| &mut own.routing)
        .help = "Tries another routing on every fabric, and leaves the design as it is.";
    let controls = FlowControl::ALL.map(|control| (Some(control), control.title()));
    fields
        .choice("Flow control", [(None, EACH_FABRIC)].into_iter().chain(controls), |own| {
            &mut own.flow_control
        })
        .help =
        "How senders are slowed when a link is full. Ideal gives max-min fair shares, and is a best case.";

    let uses = |control| {
        scenario.flow_control.map_or_else(
            || project.design().fabrics.iter().any(|fabric| fabric.flow_control == control),
            |own| own == control,
        )
    };
    let fine = |share: f64| format!("{}%", trimmed(share * 100.0, 4));
    let usual =
        if uses(FlowControl::Lossy) { format!("{} (assumed)", fine(USUAL_LOSS)) } else { "None".to_owned() };
    fields.shown_as("Packets lost", (scenario.loss_rate.map(fine), &usual), typed::percent, |own| {
        &mut own.loss_rate
    });
    if uses(FlowControl::Lossy) || scenario.loss_rate.is_some() {
        let ways = [(Recovery::GoBackN, "Go-back-N"), (Recovery::SelectiveRepeat, "Selective repeat")];
        fields.choice("Recovery", ways, |own| &mut own.recovery).help =
            "Go-back-N repeats everything sent since the lost packet.";
    }
    if uses(FlowControl::Dcqcn) {
        fields.share("DCQCN unfairness", |own| &mut own.unfairness).help =
            "A fitted allowance: flows on one bottleneck finish up to this much earlier or later.";
    }
    if uses(FlowControl::Telemetry) {
        fields.share("Target link load", |own| &mut own.utilisation).help =
            "How full telemetry-based control keeps a shared link.";
    }

    fields.form.is_advanced = true;
    fields.required("Seeds", scenario.seeds, up_to(256), |own| &mut own.seeds).help =
        "How many runs to average, where hashing or the traffic is random.";
    fields
        .required("Packet payload", scenario.payload_bytes, up_to(9216), |own| &mut own.payload_bytes)
        .help = "In bytes. It sets the cost of headers.";
    fields
        .required("Round trip", scenario.round_trip_seconds, typed::latency, |own| {
            &mut own.round_trip_seconds
        })
        .help = "It sets the cost of a loss, and how late DCQCN reacts in a close-up.";
    fields
        .required("Timeout", scenario.timeout_seconds, typed::latency, |own| &mut own.timeout_seconds)
        .help = "How long a sender waits where the notice of a loss is lost too.";
}

pub(super) fn fill_job<'a>(form: &mut Form<'a>, project: &'a Project) {
    let job = project.scenario().job;
    let mut fields = Fields::new(form, &job, |job| change(project, |own| own.job = job));
    fields.optional("GPUs in the job", "All", up_to(1_000_000), |own| &mut own.gpus);
    let placements = [(Placement::Packed, "Packed"), (Placement::Scattered, "Scattered")];
    fields.choice("Placement", placements, |own| &mut own.placement).help =
        "Packed, servers on the same leaves are neighbours. Scattered, they are drawn at random.";
    fields.required("Tensor parallel", job.tensor, up_to(4096), |own| &mut own.tensor).help =
        "GPUs that share each layer.";
    fields.required("Pipeline parallel", job.pipeline, up_to(4096), |own| &mut own.pipeline).help =
        "Stages. Data parallelism takes the GPUs that are left.";
    fields.required("Expert parallel", job.expert, up_to(4096), |own| &mut own.expert).help =
        "How many of the data-parallel GPUs share one set of experts.";
    fields.form.is_advanced = true;
    fields.required("Tokens a step", parameter_count(job.tokens_per_step), typed::amount, |own| {
        &mut own.tokens_per_step
    });
    let teraflops = |text: &str| typed::amount(text).map(|value| value * 1e12);
    fields
        .required("TFLOPS a GPU", trimmed(job.flops_per_gpu / 1e12, 1), teraflops, |own| {
            &mut own.flops_per_gpu
        })
        .help = "What a GPU sustains while it computes.";
    fields.optional("Computing a step", "From the two above", typed::seconds, |own| &mut own.compute_seconds);
    fields.share("Overlap", |own| &mut own.overlap).help =
        "The share of communication that runs behind computing.";
    fields.required("Steps", thousands(job.steps), up_to(1_000_000_000), |own| &mut own.steps);
}

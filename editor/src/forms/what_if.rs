//! The forms of the What-if view: scenarios, design options, sampling, sweeps and search targets.

use closplan_core::base::units::format_percent_decimals;
use closplan_core::base::{ErrorCode, InputError, parse, sort};
use closplan_core::design::{
    DesignTargets, Edit, FailurePopulation, Project, ResilienceTarget, SearchOrder, SweepSettings,
    SweepVariable, TrafficKind, WhatIfSettings,
};
use closplan_core::what_if::{MetricUnit, default_sweep_range, sweep_unit};

use super::builder::{FormBuilder, changed, count_up_to, named, parse_count_or_zero};
use super::struct_fields::StructFields;
use crate::what_if::edits::{choose_scenario, rename_scenario};

/// The placeholder of a target that is not set.
const ANY: &str = "Any";
const MAX_FAILURES_AT_ONCE: u32 = 900;
const MAX_DRAWS: u32 = 2000;
const MAX_SWEPT_COUNT: u32 = 1_000_000;

type TargetFields<'f, 'a> = StructFields<'f, 'a, DesignTargets>;

/// Adds the choice of the current scenario, if there are several, and its name.
pub(super) fn add_scenario_name_fields<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    if project.scenarios.len() > 1 {
        let names = project
            .scenarios
            .iter()
            .map(|scenario| scenario.name.clone());
        let mut options: Vec<(usize, String)> = names.enumerate().collect();

        // The current scenario is always the project's first. Sorting keeps the list from jumping.
        sort::by(&mut options, |(_, left), (_, right)| left.cmp(right));
        form.choice("Scenario", &0, options, |index| {
            Ok(choose_scenario(project, index))
        });
    }

    form.text("Scenario name", project.scenario().name, |name| {
        Ok(rename_scenario(project, name))
    });
}

/// Adds the name of the design option at `index`.
pub(super) fn add_option_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    index: usize,
) {
    form.text("Name", project.option_name(index), move |name| {
        let is_taken = (0..project.options.len())
            .any(|other| other != index && project.option_name(other) == name);
        if is_taken {
            return Err(InputError::new(
                ErrorCode::Duplicate,
                "Another option has that name.",
            ));
        }
        Ok(Edit::RenameOption(index, name.to_owned()))
    });
}

/// Adds the fields that say how random failures are drawn.
pub(super) fn add_sampling_fields<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    let sampling = project.questions.sampling;
    let mut fields = StructFields::new(form, &sampling, |sampling| {
        edit_settings(project, |settings| settings.sampling = sampling)
    });

    fields.required(
        "Failures at once",
        sampling.at_once,
        count_up_to(MAX_FAILURES_AT_ONCE),
        |sampling| &mut sampling.at_once,
    );

    let populations = FailurePopulation::ALL.map(|population| (population, population.label()));
    fields
        .choice("Participants", populations, |sampling| &mut sampling.among)
        .with_help("Each part is equally likely to fail.");

    fields.required(
        "Trials",
        sampling.samples,
        count_up_to(MAX_DRAWS),
        |sampling| &mut sampling.samples,
    );

    fields
        .required("Seed", sampling.seed, count_up_to(u32::MAX), |sampling| {
            &mut sampling.seed
        })
        .with_help("The same seed gives the same trials.");
}

/// Adds the variable of a sweep and its range.
pub(super) fn add_sweep_fields<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    let sweep = project.questions.sweep;

    let variables = named(SweepVariable::ALL.map(|variable| (variable, variable.title())));
    form.choice("Vary", &sweep.variable, variables, |variable| {
        // The old range means nothing for another variable.
        let sweep = SweepSettings {
            variable,
            from: None,
            to: None,
        };
        Ok(edit_settings(project, |settings| settings.sweep = sweep))
    });

    let unit = sweep_unit(sweep.variable);
    let (default_from, default_to) = default_sweep_range(project, sweep.variable);
    let mut fields = StructFields::new(form, &sweep, |sweep| {
        edit_settings(project, |settings| settings.sweep = sweep)
    });

    fields.optional_formatted(
        "From",
        sweep.from.map(|bound| unit.format(bound)),
        &unit.format(default_from),
        move |text| parse_sweep_bound(text, sweep.variable),
        |sweep| &mut sweep.from,
    );
    fields.optional_formatted(
        "To",
        sweep.to.map(|bound| unit.format(bound)),
        &unit.format(default_to),
        move |text| parse_sweep_bound(text, sweep.variable),
        |sweep| &mut sweep.to,
    );
}

/// Adds the targets that the search for the cheapest design must meet.
pub(super) fn add_target_fields<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    let targets = &project.questions.targets;
    let store = move |targets| edit_settings(project, |settings| settings.targets = targets);
    add_job_targets(&mut StructFields::new(form, targets, store), targets);

    if project.workload.is_training() {
        let mut workload_fields = StructFields::new(form, &project.workload, |workload| {
            Edit::SetWorkload(Box::new(workload))
        });
        workload_fields
            .optional("Max checkpoint time", ANY, parse::seconds, |workload| {
                &mut workload.checkpoint_seconds
            })
            .with_help("The workload's target, which sizes automatic storage too.");
    }

    let mut fields = StructFields::new(form, targets, store);
    add_network_targets(&mut fields);
    add_power_and_budget(&mut fields, project);
}

/// Adds the limit on the loss of throughput, and the figure that candidates are ranked by.
fn add_job_targets(fields: &mut TargetFields, targets: &DesignTargets) {
    let shown = targets
        .throughput_loss
        .map(|loss| format_percent_decimals(loss, 3));
    fields
        .optional_formatted("Throughput loss", shown, ANY, parse_loss, |targets| {
            &mut targets.throughput_loss
        })
        .with_help("The share of the best network's tokens per second that the job may lose.");

    let orders = [
        (SearchOrder::Cost, "Cost"),
        (SearchOrder::CostPerToken, "Cost per token"),
    ];
    fields
        .choice("Rank by", orders, |targets| &mut targets.rank_by)
        .with_help("Cost per token counts the servers, the energy and the job's speed too.");
}

/// Parses a percentage under 100%.
fn parse_loss(text: &str) -> Result<f64, InputError> {
    let loss = parse::percent(text)?;
    if loss >= 1.0 {
        return Err(InputError::new(
            ErrorCode::OutOfRange,
            "Type a loss under 100%, such as 2%.",
        ));
    }
    Ok(loss)
}

/// Adds the targets for the network's speed and resilience.
fn add_network_targets(fields: &mut TargetFields) {
    let kinds = [TrafficKind::AllReduce, TrafficKind::AllToAll].map(|kind| (kind, kind.title()));
    fields
        .choice("Collective", kinds, |targets| &mut targets.collective)
        .with_help("A ring hardly crosses the spines. An all-to-all needs them where a rail has several leaves.");

    fields
        .optional("Bus bandwidth", ANY, parse::byte_rate, |targets| {
            &mut targets.bus_bytes_per_second
        })
        .with_help(
            "The lowest bus bandwidth that the collective must reach, as nccl-tests \
                    reports it.",
        );

    fields
        .optional("Max oversubscription", ANY, parse::ratio, |targets| {
            &mut targets.oversubscription
        })
        .with_help("The highest oversubscription that the compute fabric may have.");

    let resiliences = [
        (ResilienceTarget::None, "No target"),
        (ResilienceTarget::Running, "No GPU stranded"),
        (ResilienceTarget::OnTarget, "Targets still met"),
    ];
    fields
        .choice("If a switch fails", resiliences, |targets| {
            &mut targets.survival
        })
        .with_help("What must hold after the loss of any one compute or storage switch.");

    let speeds = [(false, "Any speed"), (true, "Full speed")];
    fields
        .choice("Storage ports", speeds, |targets| {
            &mut targets.fastest_storage_ports
        })
        .with_help("Slower ports take cheaper switches, and may still meet the targets.");
}

/// Adds the limits on the whole design's power, and on its cost in the project's currency.
fn add_power_and_budget(fields: &mut TargetFields, project: &Project) {
    fields
        .optional("Power limit", ANY, parse::kilowatts, |targets| {
            &mut targets.maximum_watts
        })
        .with_help("The most that the whole design may draw, servers included.");

    let currency = project.prices.clone().unwrap_or_default().currency;
    let budget = project.questions.targets.budget;
    let shown = budget.map(|budget| budget.format_exact(&currency));
    fields
        .optional_formatted(
            "Budget",
            shown,
            ANY,
            move |text| parse::money(text, &currency),
            |targets| &mut targets.budget,
        )
        .with_help("The budget for everything except the servers.");
}

/// Parses one end of a sweep's range, in the unit of the swept variable.
fn parse_sweep_bound(text: &str, variable: SweepVariable) -> Result<f64, InputError> {
    match sweep_unit(variable) {
        MetricUnit::Ratio => parse::ratio(text).map(|ratio| ratio.0),
        MetricUnit::Share => parse::percent(text),
        _ => parse_count_or_zero(text, MAX_SWEPT_COUNT).map(f64::from),
    }
}

/// Returns the edit that makes a change to the project's what-if settings.
fn edit_settings(project: &Project, change: impl FnOnce(&mut WhatIfSettings)) -> Edit {
    Edit::SetQuestions(Box::new(changed(&project.questions, change)))
}

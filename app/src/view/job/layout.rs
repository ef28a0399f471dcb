//! How the job is spread over the GPUs, and how much of their memory it takes.

use closplan_core::base::units::{Bytes, format_thousands};
use closplan_core::job::JobDetail;
use closplan_core::job::serving::{PoolLayout, ServingFigures};
use closplan_core::job::training::TrainingFigures;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::widgets::meter;

/// Draws the layout as a product of its degrees of parallelism.
pub fn layout_panel(state: AppState) -> AnyView {
    let content = move || match &state.results.job.performance.read().as_ref()?.detail {
        JobDetail::Training(training) => Some(training_layout(training)),
        JobDetail::Serving(serving) => Some(serving_layout(serving)),
    };

    view! {
        <section class="panel job-layout" aria-label="Parallel layout">
            <h2>"Parallel layout"</h2>
            {content}
        </section>
    }
    .into_any()
}

/// Draws the degrees of parallelism of a training job, and how full the memory is.
fn training_layout(training: &TrainingFigures) -> AnyView {
    let layout = training.layout;
    let factors = [
        ("tensor", layout.tensor),
        ("context", layout.context),
        ("pipeline", layout.pipeline),
        ("data", layout.data),
    ];

    // Experts are spread over GPUs that the factors count already, so they are no factor.
    let experts = (layout.expert > 1).then(|| {
        let gpus = format_thousands(layout.expert);
        view! { <p class="hint">"Each set of experts is spread over " {gpus} " GPUs."</p> }
    });

    view! { {product(&factors, layout.gpus)} {experts} {memory_meter(training)} }.into_any()
}

/// Draws the memory that is needed against the HBM, which is known only if the chip is.
fn memory_meter(training: &TrainingFigures) -> AnyView {
    if training.hbm_per_gpu == Bytes(0.0) {
        return ().into_any();
    }
    let memory_share = training.memory_per_gpu / training.hbm_per_gpu;
    let memory = format!("{} of {}", training.memory_per_gpu, training.hbm_per_gpu);

    view! {
        <div class="memory binding" class:over={memory_share > 1.0}>
            <span>"Peak HBM use per GPU"</span>
            <b class="value">{memory}</b>
            {meter(move || memory_share)}
        </div>
    }
    .into_any()
}

/// Draws a service's two pools of GPUs, or the one that does both prefill and decode.
fn serving_layout(serving: &ServingFigures) -> AnyView {
    let layout = &serving.layout;

    match &layout.prefill {
        Some(prefill) => [
            pool_layout("Prefill", prefill),
            pool_layout("Decode", &layout.decode),
        ]
        .into_any(),
        None => pool_layout("Prefill and decode", &layout.decode),
    }
}

/// Draws a pool's GPUs as a product of its degrees of parallelism and its replicas.
fn pool_layout(title: &'static str, pool: &PoolLayout) -> AnyView {
    let mut factors = vec![("tensor", pool.tensor), ("pipeline", pool.pipeline)];

    // A replica's experts can be spread over several tensor groups.
    if pool.expert > pool.tensor {
        factors.push(("expert groups", pool.expert / pool.tensor));
    }
    factors.push(("replicas", pool.replicas));

    view! { <h3>{title}</h3> {product(&factors, pool.gpus)} }.into_any()
}

/// Draws named factors with signs between them, and the GPUs that they come to.
fn product(factors: &[(&'static str, u32)], gpus: u32) -> AnyView {
    let mut terms = Vec::new();
    for (name, degree) in factors {
        if !terms.is_empty() {
            terms.push(" × ".into_any());
        }
        terms.push(term(name, *degree));
    }

    view! { <p class="product">{terms} " = " {term("GPUs", gpus)}</p> }.into_any()
}

/// Draws one number of a product, with its name.
fn term(name: &'static str, count: u32) -> AnyView {
    view! { <span><b>{format_thousands(count)}</b> " " <small>{name}</small></span> }.into_any()
}

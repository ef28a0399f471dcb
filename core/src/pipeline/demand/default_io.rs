//! The rates and headroom that storage is sized for until the customer gives their own.

use std::sync::LazyLock;

use super::presets::with_preset;
use crate::base::units::{ByteRate, format_percent};
use crate::catalog::{Catalog, WorkloadPreset};
use crate::design::{Workload, WorkloadPurpose};

// Every sizing of storage asks for these, and applying a preset is slow.
static FOR_TRAINING: LazyLock<DefaultIo> =
    LazyLock::new(|| DefaultIo::from_guideline(WorkloadPurpose::Training));
static FOR_SERVICE: LazyLock<DefaultIo> =
    LazyLock::new(|| DefaultIo::from_guideline(WorkloadPurpose::Inference));

/// The rates for each GPU that a workload of one purpose gets by default.
#[derive(Clone, Copy)]
pub(crate) struct DefaultIo {
    /// The published guideline that the rates come from.
    guideline: &'static WorkloadPreset,
    pub read: Option<ByteRate>,
    /// The write peak, which is what lets a training job checkpoint in good time.
    pub burst: Option<ByteRate>,
}

impl DefaultIo {
    /// Returns the default rates for a purpose.
    pub fn for_purpose(purpose: WorkloadPurpose) -> Self {
        match purpose {
            WorkloadPurpose::Training => *FOR_TRAINING,
            WorkloadPurpose::Inference => *FOR_SERVICE,
        }
    }

    /// Reads the rates from the catalog's guideline for a purpose.
    ///
    /// A guideline's rates for a single server are left out, as they presume its own servers.
    fn from_guideline(purpose: WorkloadPurpose) -> Self {
        let catalog = Catalog::default();
        let defaults = catalog.storage_defaults();
        let id = match purpose {
            WorkloadPurpose::Training => &defaults.training_preset,
            WorkloadPurpose::Inference => &defaults.service_preset,
        };

        let mut presets = catalog.workload_presets().iter();
        let guideline = presets.find(|preset| preset.id == *id);
        let guideline = guideline.expect("the catalog lists its default presets");
        let rates = with_preset(&Workload::default(), guideline);

        // A service writes no checkpoints.
        let burst = match purpose {
            WorkloadPurpose::Training => rates.burst_bytes_per_second_per_gpu,
            WorkloadPurpose::Inference => None,
        };

        Self {
            guideline,
            read: rates.read_bytes_per_second_per_gpu,
            burst,
        }
    }
}

/// Says where a workload's read rate comes from, if it is the default for its purpose.
pub(crate) fn explain_default_reads(workload: &Workload) -> Option<String> {
    let rate = workload.read_bytes_per_second_per_gpu?;
    let default = DefaultIo::for_purpose(workload.purpose);
    if default.read != Some(rate) || workload.samples_per_second_per_gpu.is_some() {
        return None;
    }

    let guideline = default.guideline;
    let source = Catalog::default().source(guideline.workload.source.as_ref()?)?;
    Some(format!(
        "The read rate is that of “{}”, from {}",
        guideline.name, source.title
    ))
}

/// Says where a workload's headroom comes from, if it is the default.
pub(super) fn explain_default_headroom(workload: &Workload) -> Option<String> {
    let default = &Catalog::default().storage_defaults().headroom;
    if workload.headroom != default.value {
        return None;
    }

    let source = Catalog::default().source(default.source.as_ref()?)?;
    Some(format!(
        "{} is {}: {}",
        format_percent(default.value),
        default.note.as_ref()?,
        source.title
    ))
}

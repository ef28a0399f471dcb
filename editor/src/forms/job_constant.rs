//! The form for one constant of the job model.

use closplan_core::base::{ErrorCode, InputError, parse};
use closplan_core::catalog::{ConstantUnit, JobConstant};
use closplan_core::design::{Edit, Workload};

use super::builder::{FormBuilder, changed};

/// Returns the edit that gives a constant a value, or with `None` its default.
pub fn set_job_constant(workload: &Workload, constant: &JobConstant, value: Option<f64>) -> Edit {
    let id = constant.id.clone();
    let edited = changed(workload, |workload| {
        match value {
            Some(value) => workload.constants.insert(id, value),
            None => workload.constants.remove(&id),
        };
    });
    Edit::SetWorkload(Box::new(edited))
}

/// Adds the constant's field, which is empty while the constant has its default.
pub(super) fn add_constant_field<'a>(
    form: &mut FormBuilder<'a>,
    workload: &'a Workload,
    constant: &'a JobConstant,
) {
    let value = workload.constants.get(&constant.id);

    form.optional(
        &constant.name,
        value.map(|value| constant.unit.format(*value)),
        constant.unit.format(constant.default.value),
        |text| parse_within_range(constant, text),
        |value| set_job_constant(workload, constant, value),
    );
}

/// Parses a constant's value, and refuses one outside the catalog's range for it.
fn parse_within_range(constant: &JobConstant, text: &str) -> Result<f64, InputError> {
    let value = parse_value(constant.unit, text)?;
    if (constant.min..=constant.max).contains(&value) {
        return Ok(value);
    }

    let message = format!(
        "Type a value from {} to {}.",
        constant.unit.format(constant.min),
        constant.unit.format(constant.max)
    );
    Err(InputError::new(ErrorCode::OutOfRange, message))
}

/// Parses a value in a constant's unit.
fn parse_value(unit: ConstantUnit, text: &str) -> Result<f64, InputError> {
    // The parsers of quantities refuse zero, which is how a latency or a failure rate is left out.
    if text.split(' ').next() == Some("0") {
        return Ok(0.0);
    }

    match unit {
        ConstantUnit::Share => parse::percent(text),
        ConstantUnit::Number => parse::positive_number(text),
        ConstantUnit::Seconds => parse::seconds(text).map(|time| time.0),
        ConstantUnit::Bytes => parse::bytes(text).map(|size| size.0),
        ConstantUnit::BytesPerSecond => parse::byte_rate(text).map(|rate| rate.0),
        ConstantUnit::PerYear => parse::positive_number(text.trim_end_matches("per year")),
    }
}

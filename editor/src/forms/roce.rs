//! The RoCE settings that make Ethernet lossless, for a whole fabric or one group of switches.

use closplan_core::base::units::format_percent;
use closplan_core::base::{ErrorCode, InputError, parse};
use closplan_core::design::{Edit, RoceSettings};

use super::builder::{FormBuilder, count_up_to};
use super::struct_fields::StructFields;

const MAX_MTU_BYTES: u32 = 9216;

/// Adds the RoCE fields. `placeholder` says where a value that is left empty comes from.
pub(super) fn add_roce_fields<'a>(
    form: &mut FormBuilder<'a>,
    roce: &RoceSettings,
    placeholder: &'static str,
    store: impl Fn(RoceSettings) -> Edit + 'a,
) {
    let mut fields = StructFields::new(form, roce, store);
    fields.optional("MTU", placeholder, count_up_to(MAX_MTU_BYTES), |roce| {
        &mut roce.mtu
    });

    // Priority flow control (PFC) pauses a sender before a queue overflows.
    fields
        .optional("PFC priority", placeholder, parse_priority, |roce| {
            &mut roce.priority
        })
        .with_help("The priority that is paused, from 0 to 7.");
    fields
        .optional("PFC headroom", placeholder, parse::bytes, |roce| {
            &mut roce.headroom_bytes
        })
        .with_help(
            "The buffer that each port keeps for packets that are still in flight when it \
                    sends a pause.",
        );

    // Explicit congestion notification (ECN) marks more packets as a queue grows.
    fields
        .optional("ECN min threshold", placeholder, parse::bytes, |roce| {
            &mut roce.ecn_min_bytes
        })
        .with_help("The queue length at which ECN marking starts.");
    fields.optional("ECN max threshold", placeholder, parse::bytes, |roce| {
        &mut roce.ecn_max_bytes
    });
    fields
        .optional_formatted(
            "ECN probability",
            roce.ecn_probability.map(format_percent),
            placeholder,
            parse::percent,
            |roce| &mut roce.ecn_probability,
        )
        .with_help("The share of packets marked just under the max threshold.");

    let options = [
        (None, placeholder),
        (Some(true), "On"),
        (Some(false), "Off"),
    ];
    fields
        .choice("DCBX", options, |roce| &mut roce.dcbx)
        .with_help("Whether switches advertise these settings to their neighbours.");
}

/// Parses a PFC priority as a whole number. Validation rejects one above 7 when the edit is
/// applied.
fn parse_priority(text: &str) -> Result<u32, InputError> {
    text.parse().map_err(|_| {
        InputError::new(
            ErrorCode::OutOfRange,
            "A priority is a whole number from 0 to 7.",
        )
    })
}

//! Checks the contents and the figures of a rack that is sold whole.

use crate::base::InputError;
use crate::base::error::ensure;
use crate::catalog::{RackOccupant, RackScaleSystem};
use crate::design::checks::{check_count, check_name, check_positive};
use crate::design::limits::MAX_AMOUNT;

const MAX_TRAYS: u32 = 144;
const MAX_SECTIONS: usize = 32;
const MAX_RACK_UNITS: u32 = 100;

/// Checks a rack-scale system. `owner` is the name of its trays' model.
pub(super) fn validate(owner: &str, system: &RackScaleSystem) -> Result<(), InputError> {
    check_count(owner, "devices per rack", Some(system.devices), MAX_TRAYS)?;
    let Some(rack) = &system.whole_rack else {
        return Ok(());
    };

    check_name("A rack", &system.name)?;
    ensure!(
        rack.contents.value.len() <= MAX_SECTIONS,
        TooLarge,
        "{owner}: a rack has at most {MAX_SECTIONS} sections."
    );
    for section in &rack.contents.value {
        let height = Some(section.rack_units);
        check_name("A section of a rack", &section.name)?;
        check_count(owner, "a section's count", Some(section.count), MAX_TRAYS)?;
        check_count(owner, "a section's rack units", height, MAX_RACK_UNITS)?;
    }

    let tray_count = rack.count_of(&RackOccupant::ComputeTrays);
    ensure!(
        tray_count == system.devices,
        Conflict,
        on_screen = "<field> must match the compute trays in the rack's contents.",
        "{owner}: the rack's contents have {tray_count} compute trays, and `devices` is {}.",
        system.devices
    );
    let height = Some(rack.rack_units());
    check_count(owner, "the rack's height", height, MAX_RACK_UNITS)?;

    let check = |what: &str, figure, max| {
        check_positive(&format!("{owner}: the rack's {what}"), figure, max)
    };
    if let Some(watts) = &rack.maximum_watts {
        check("power", watts.value.0, MAX_AMOUNT)?;
    }
    if let Some(kilograms) = &rack.kilograms {
        check("weight", kilograms.value, MAX_AMOUNT)?;
    }
    if let Some(share) = &rack.liquid_share {
        check("liquid share", share.value, 1.0)?;
    }
    if let Some(price) = &rack.price {
        check("price", price.value.0, MAX_AMOUNT)?;
    }
    Ok(())
}

//! NetBox's names for kinds of interface and cable.

use closplan_core::catalog::{Catalog, FibreType, Form, MediumKind, Mode, Technology};
use closplan_core::schedule::CableRow;

/// At each speed, the first is for a cage that has no entry of its own.
pub const ETHERNET: [(&str, u64, Form); 14] = [
    ("1000base-t", 1, Form::Rj45),
    ("10gbase-x-sfpp", 10, Form::Sfp28),
    ("10gbase-t", 10, Form::Rj45),
    ("25gbase-x-sfp28", 25, Form::Sfp28),
    ("40gbase-x-qsfpp", 40, Form::Qsfp28),
    ("50gbase-x-sfp56", 50, Form::Generic),
    ("100gbase-x-qsfp28", 100, Form::Qsfp28),
    ("200gbase-x-qsfp56", 200, Form::Qsfp56),
    ("400gbase-x-qsfpdd", 400, Form::QsfpDd),
    ("400gbase-x-qsfp112", 400, Form::Qsfp112),
    ("400gbase-x-osfp", 400, Form::Osfp),
    ("400gbase-x-osfp-rhs", 400, Form::OsfpFlat),
    ("800gbase-x-osfp", 800, Form::Osfp),
    ("800gbase-x-qsfpdd", 800, Form::QsfpDd800),
];

/// NetBox has no type for a lane of a cage, so a lane takes that of a whole port at its speed.
pub fn interface(form: Form, mode: Mode, technology: Technology) -> &'static str {
    if technology == Technology::InfiniBand {
        // These name a generation, by the rate of one lane. A vendor-neutral port has four.
        return match if form == Form::Generic { mode.gbps.0 / 4 } else { mode.lane_gbps.0 } {
            25 => "infiniband-edr",
            50 => "infiniband-hdr",
            100 => "infiniband-ndr",
            200 => "infiniband-xdr",
            _ => "other",
        };
    }
    let form = if matches!(form, Form::OsfpFlatTwin | Form::OsfpFlatXdr) { Form::OsfpFlat } else { form };
    let at_speed = || ETHERNET.iter().filter(|(_, gbps, _)| *gbps == mode.gbps.0);
    at_speed().find(|(.., own)| *own == form).or(at_speed().next()).map_or("other", |(slug, ..)| slug)
}

/// Empty where nothing fits the link.
pub fn cable(catalog: Catalog, row: &CableRow) -> &'static str {
    let Some((entry, _length)) = row.part.rsplit_once('-') else { return "" };
    if let Some(fibre) = catalog.fibres().find(|fibre| fibre.id == entry) {
        return if fibre.fibre == FibreType::Multimode { "mmf" } else { "smf" };
    }
    match catalog.media().find(|medium| medium.id == entry) {
        Some(medium) if medium.ends.iter().any(|end| end.plug == Form::Rj45) => "cat6",
        Some(medium) if medium.kind == MediumKind::Aoc => "aoc",
        Some(medium) if medium.kind == MediumKind::ActiveCopper => "dac-active",
        _ => "dac-passive",
    }
}

//! Prints each quantity in the unit that people would use for its size.

use std::fmt;

use super::numbers::{format_decimals, format_scaled, format_significant, format_thousands};
use super::{ByteRate, Bytes, Gbps, Iops, Metres, Money, Ratio, Seconds, Watts};
use crate::base::currency::amount_prefix;

impl Gbps {
    /// Formats the rate as port speeds are written: `400G`.
    pub fn port_speed_label(self) -> String {
        format!("{}G", self.0)
    }
}

impl Money {
    /// Formats the amount with its currency and three significant digits: `$3.1M`, `CHF 250k`.
    pub fn format_compact(self, currency: &str) -> String {
        amount_prefix(currency) + &format_scaled(self.0, &["", "k", "M", "B"])
    }

    /// Formats the amount with its currency and every digit: `$1,250`, `$12.50`.
    pub fn format_exact(self, currency: &str) -> String {
        amount_prefix(currency) + &self.format_without_currency()
    }

    /// Formats every digit of the amount, with hundredths only if there are some: `1,250`, `12.50`.
    pub fn format_without_currency(self) -> String {
        let total_hundredths = (self.0 * 100.0).round() as u64;
        let whole = format_thousands(total_hundredths / 100);

        match total_hundredths % 100 {
            0 => whole,
            hundredths => format!("{whole}.{hundredths:02}"),
        }
    }
}

impl fmt::Display for Gbps {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(gbps) = *self;
        match gbps {
            ..1_000 => write!(out, "{gbps} Gb/s"),
            1_000..1_000_000 => write!(out, "{} Tb/s", format_decimals(gbps as f64 / 1e3, 2)),
            _ => write!(out, "{} Pb/s", format_decimals(gbps as f64 / 1e6, 2)),
        }
    }
}

impl fmt::Display for ByteRate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/s", Bytes(self.0))
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [" B", " kB", " MB", " GB", " TB", " PB", " EB"];
        out.write_str(&format_scaled(self.0, &units))
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(seconds) = *self;

        // The unit changes at 10 minutes, at 2 hours and at 100 hours.
        match seconds {
            ..600.0 => out.write_str(&format_scaled(seconds * 1e6, &[" µs", " ms", " s"])),
            600.0..7200.0 => write!(out, "{} min", format_decimals(seconds / 60.0, 1)),
            7200.0..360_000.0 => write!(out, "{} h", format_decimals(seconds / 3600.0, 1)),
            // From 1,000 days on, a tenth of a day is noise.
            86.4e6..1e18 => write!(out, "{} days", format_significant(*self / Self::DAY)),
            _ => write!(out, "{} days", format_decimals(*self / Self::DAY, 1)),
        }
    }
}

impl fmt::Display for Iops {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} IOPS", format_scaled(self.0, &["", "k", "M", "G"]))
    }
}

impl fmt::Display for Watts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format_scaled(self.0, &[" W", " kW", " MW"]))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.format_compact("USD"))
    }
}

impl fmt::Display for Metres {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} m", format_decimals(self.0, 2))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Nobody quotes 0.24:1. Spare uplinks make a fabric no faster than 1:1 does.
        if Self::ONE.exceeds(*self) {
            return out.write_str("< 1:1");
        }

        out.write_str(&self.exact())
    }
}

impl Ratio {
    /// Writes the ratio in figures even if it is under 1:1, as a target must be: `3:1` or `1:2`.
    pub fn exact(self) -> String {
        if Self::ONE.exceeds(self) {
            format!("1:{}", format_decimals(1.0 / self.0, 2))
        } else {
            format!("{}:1", format_decimals(self.0, 2))
        }
    }
}

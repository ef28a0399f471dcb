//! Reads quantities as people type them: `400G`, `1.5 TB/s`, `3:1`, `1,024`, `2,5`.
//!
//! Each function here knows the units of one quantity, and `number` reads the digits for all of
//! them. A quantity must be more than zero unless its function says otherwise.

mod number;

use number::{NO_UNIT, UnitTable, read_non_negative, read_positive};

use crate::base::currency::codes_for_symbol;
use crate::base::error::ensure;
use crate::base::price::WrittenPrice;
use crate::base::units::{
    ByteRate, Bytes, Gbps, Iops, Metres, Money, Ratio, Seconds, Watts, format_significant,
    format_thousands,
};
use crate::base::{ErrorCode, InputError};

/// The units of a port speed, with their factors in Gb/s.
const SPEED_UNITS: &UnitTable = &[
    ("", 1.0),
    ("g", 1.0),
    ("gb", 1.0),
    ("gbe", 1.0),
    ("gb/s", 1.0),
    ("gbps", 1.0),
    ("gbit/s", 1.0),
    ("t", 1e3),
    ("tb/s", 1e3),
    ("tbps", 1e3),
];

/// The decimal and binary units of size, with their factors in bytes.
const BYTE_UNITS: &UnitTable = &[
    ("b", 1.0),
    ("kb", 1e3),
    ("mb", 1e6),
    ("gb", 1e9),
    ("tb", 1e12),
    ("pb", 1e15),
    ("eb", 1e18),
    ("kib", 1_024.0),
    ("mib", 1_048_576.0),
    ("gib", 1_073_741_824.0),
    ("tib", 1_099_511_627_776.0),
    ("pib", 1_125_899_906_842_624.0),
];

/// The units of time, with their factors in seconds.
const TIME_UNITS: &UnitTable = &[
    ("us", 1e-6),
    // The micro sign and the Greek letter mu look alike, but are different characters.
    ("µs", 1e-6),
    ("μs", 1e-6),
    ("ms", 1e-3),
    ("", 1.0),
    ("s", 1.0),
    ("sec", 1.0),
    ("second", 1.0),
    ("seconds", 1.0),
    ("m", 60.0),
    ("min", 60.0),
    ("minute", 60.0),
    ("minutes", 60.0),
    ("h", 3600.0),
    ("hr", 3600.0),
    ("hour", 3600.0),
    ("hours", 3600.0),
    ("d", Seconds::DAY.0),
    ("day", Seconds::DAY.0),
    ("days", Seconds::DAY.0),
];

/// A number of parameters below this must be typed with its scale.
const MIN_BARE_PARAMETERS: f64 = 1e6;

/// Reads a whole number from 1 to `max`: `64`, `1,024`, `2k`.
pub fn count(text: &str, max: u32) -> Result<u32, InputError> {
    let text = text.trim();
    let value = read_positive(text, "a whole number, such as 64", &[("", 1.0), ("k", 1e3)])?;

    ensure!(
        value.fract() == 0.0,
        Syntax,
        "“{text}” is not a whole number."
    );
    ensure!(
        value <= f64::from(max),
        OutOfRange,
        "“{text}” is too large: the limit is {}.",
        format_thousands(max)
    );
    Ok(value as u32)
}

/// Reads a number with an optional scale: `405B`, `1.8T`, `14`. A leading `$` is ignored.
pub fn positive_number(text: &str) -> Result<f64, InputError> {
    let text = text.trim().trim_start_matches('$');
    let scales = [("", 1.0), ("k", 1e3), ("m", 1e6), ("b", 1e9), ("t", 1e12)];
    read_positive(text, "a number, such as 14 or 405B", &scales)
}

/// Reads a model's number of parameters: `70B`, `1.8T`, `7e9`.
pub fn parameters(text: &str) -> Result<f64, InputError> {
    let text = text.trim();
    let parameters = positive_number(text)?;

    // A small bare number has most likely lost its scale.
    ensure!(
        parameters >= MIN_BARE_PARAMETERS || text.ends_with(char::is_alphabetic),
        Ambiguous,
        "“{text}” needs its scale. Type {text}B for billions of parameters, or {text}M for \
         millions."
    );
    Ok(parameters)
}

/// Reads an oversubscription ratio, down over up: `3:1`, `4/3`, `2,5`, `non-blocking`.
pub fn ratio(text: &str) -> Result<Ratio, InputError> {
    if text.trim().eq_ignore_ascii_case("non-blocking") {
        return Ok(Ratio::ONE);
    }

    let (down_text, up_text) = text.split_once([':', '/']).unwrap_or((text, "1"));

    // Every fault gets the one message below, so the sides need no description.
    if let Ok(down) = read_positive(down_text, "", NO_UNIT)
        && let Ok(up) = read_positive(up_text, "", NO_UNIT)
        && (down / up).is_normal()
    {
        return Ok(Ratio(down / up));
    }

    let message = format!("“{}” is not a ratio. Type one such as 2:1.", text.trim());
    Err(InputError::new(ErrorCode::Syntax, message))
}

/// Reads a port speed: `400G`, `400`, `1.6T`, `400 Gb/s`.
pub fn speed(text: &str) -> Result<Gbps, InputError> {
    // Units are matched in lower case, where GB/s would pass for Gb/s.
    ensure!(
        !text.contains("B/s"),
        Syntax,
        "Port speeds are in bits. Type one such as 400G."
    );

    let gbps = read_positive(text, "a speed, such as 400G", SPEED_UNITS)?;

    // Multiplying by the unit, as in `1.6T`, can leave a rounding error.
    let is_whole = (gbps - gbps.round()).abs() < 1e-6;
    ensure!(
        gbps >= 1.0 && is_whole,
        Syntax,
        "A port speed is a whole number of Gb/s."
    );

    Ok(Gbps(gbps.round() as u64))
}

/// Reads a size with its unit: `16 GB`, `512 MiB`, or in bits `8 Gb`.
pub fn bytes(text: &str) -> Result<Bytes, InputError> {
    let size = read_positive(text, "a size with its unit, such as 16 GB", BYTE_UNITS)?;

    if is_in_bits(text) {
        Ok(Bytes(size / 8.0))
    } else {
        Ok(Bytes(size))
    }
}

/// Reads a rate with its unit: `1.5 TB/s`, `4.3 GiB/s`, or in bits `200 Gb/s`.
pub fn byte_rate(text: &str) -> Result<ByteRate, InputError> {
    let text = text.trim();

    if let Some(size_text) = text.strip_suffix("/s").or_else(|| text.strip_suffix("ps"))
        && let Ok(Bytes(size)) = bytes(size_text)
    {
        return Ok(ByteRate(size));
    }

    let message = format!("“{text}” is not a rate with its unit, such as 32 GB/s.");
    Err(InputError::new(ErrorCode::Syntax, message))
}

/// Reads a duration, where a bare number is seconds: `60`, `2 min`, `500 µs`, `3 days`.
pub fn seconds(text: &str) -> Result<Seconds, InputError> {
    read_positive(text, "a time, such as 60 s or 2 min", TIME_UNITS).map(Seconds)
}

/// Reads a latency, which needs its unit because a bare number would be a guess: `500 µs`, `2 ms`.
pub fn latency(text: &str) -> Result<Seconds, InputError> {
    ensure!(
        text.ends_with('s'),
        Syntax,
        "“{text}” is not a time with its unit, such as 500 µs or 2 ms."
    );
    seconds(text)
}

/// Reads I/O operations a second: `4,100`, `250k`, `2.25M IOPS`.
pub fn iops(text: &str) -> Result<Iops, InputError> {
    let text = text.to_lowercase();
    let scales = [("", 1.0), ("k", 1e3), ("m", 1e6), ("g", 1e9)];
    read_positive(
        text.trim_end_matches("iops"),
        "a number, such as 250k",
        &scales,
    )
    .map(Iops)
}

/// Reads a device's power, where a bare number is watts: `750`, `10.2 kW`.
pub fn watts(text: &str) -> Result<Watts, InputError> {
    let units = [("", 1.0), ("w", 1.0), ("kw", 1e3)];
    read_positive(text, "a power, such as 750 W or 10.2 kW", &units).map(Watts)
}

/// Reads a rack's power, where a bare number is kilowatts: `42`, `17.3 kW`.
pub fn kilowatts(text: &str) -> Result<Watts, InputError> {
    let units = [("", 1e3), ("kw", 1e3), ("w", 1.0), ("mw", 1e6)];
    read_positive(text, "a power, such as 42 kW", &units).map(Watts)
}

/// Reads a weight and returns it in kilograms: `1,200`, `1.2 t`, `2,600 lb`.
pub fn kilograms(text: &str) -> Result<f64, InputError> {
    let units = [("", 1.0), ("kg", 1.0), ("t", 1e3), ("lb", 0.453_592_37)];
    read_positive(text, "a weight, such as 1,200 kg", &units)
}

/// Reads a length from zero up: `3`, `2,5 m`, `600 mm`, `10 ft`.
pub fn metres(text: &str) -> Result<Metres, InputError> {
    let units = [
        ("", 1.0),
        ("m", 1.0),
        ("cm", 0.01),
        ("mm", 0.001),
        ("km", 1e3),
        ("ft", 0.3048),
    ];
    read_non_negative(text, "a length, such as 3 m", &units).map(Metres)
}

/// Reads a percentage from zero up, and returns it as a share: `5%` gives 0.05.
pub fn percent(text: &str) -> Result<f64, InputError> {
    let text = text.trim();
    let percent = read_non_negative(
        text.trim_end_matches('%'),
        "a percentage, such as 5%",
        NO_UNIT,
    )?;

    // Up to 1 the percent sign is required, since a bare 0.8 may well mean 80%.
    ensure!(
        text.ends_with('%') || percent == 0.0 || percent > 1.0,
        Ambiguous,
        "“{text}” can be read two ways. Type {}% or {text}%.",
        format_significant(percent * 100.0)
    );
    Ok(percent / 100.0)
}

/// Reads a price in `currency`, from zero up: `1,250`, `$89.6k`, `12,50 €`.
pub fn money(text: &str, currency: &str) -> Result<Money, InputError> {
    let written = WrittenPrice::parse(text, currency).filter(|price| !price.is_negative);
    ensure!(
        !names_other_currency(text, written.as_ref(), currency),
        Conflict,
        "Prices here are in {currency}. Convert it, or change the currency first."
    );

    // Forms that no price list has, such as `$89.6k` or `1_000`, just lose their currency signs.
    let digits = match &written {
        Some(price) => price.digits.as_str(),
        None => text.trim_matches(|letter: char| {
            letter.is_whitespace() || codes_for_symbol(letter).is_some()
        }),
    };

    // The page writes thousands with commas, so a typed `1,234` is 1234. Only `1.234` is in doubt.
    let is_in_doubt =
        digits.contains('.') && written.as_ref().is_some_and(WrittenPrice::is_ambiguous);
    ensure!(
        !is_in_doubt,
        Ambiguous,
        "“{digits}” can be read two ways. Type {} for thousands, or {digits}0 for decimals.",
        digits.replace('.', "")
    );

    let scales = [("", 1.0), ("k", 1e3), ("m", 1e6)];
    read_non_negative(digits, "a price, such as 1,250", &scales).map(Money)
}

/// Reads a currency's code and its units to a US dollar: `EUR 0.92`, or `USD` alone.
pub fn currency(text: &str) -> Result<(String, f64), InputError> {
    let text = text.trim();
    let rate_text = text.trim_start_matches(char::is_alphabetic);
    let code = text[..text.len() - rate_text.len()].to_uppercase();
    if code == "USD" {
        return Ok((code, 1.0));
    }

    ensure!(
        !rate_text.is_empty(),
        Missing,
        "Type the rate to a dollar after the code, as in EUR 0.92. Every price is converted at it."
    );
    Ok((code, positive_number(rate_text)?))
}

/// Whether a typed price carries a sign or code that cannot mean `currency`.
///
/// Text that did not parse as a written price is searched for one-character signs.
fn names_other_currency(text: &str, written: Option<&WrittenPrice>, currency: &str) -> bool {
    match written {
        Some(price) => price
            .currency_candidates
            .iter()
            .any(|codes| codes.iter().all(|code| code != currency)),
        None => text
            .chars()
            .filter_map(codes_for_symbol)
            .any(|codes| !codes.contains(&currency)),
    }
}

/// Whether a size is in bits, as `Gb` is and `GB` is not. A hurried `gb` counts as bytes.
fn is_in_bits(text: &str) -> bool {
    let text = text.trim();
    text.ends_with('b') && text.chars().any(|letter| "KMGTP".contains(letter))
}

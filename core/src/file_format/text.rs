//! The one place where a file's bytes become text.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::base::InputError;
use crate::base::error::ensure;

/// The largest file, or inflated link, that is read.
pub const MAX_INPUT_BYTES: usize = 32 << 20;

/// The text of a file in UTF-8 or UTF-16, with or without a byte-order mark, or in Windows-1252.
pub fn decode_text(bytes: &[u8]) -> Result<String, InputError> {
    ensure!(
        bytes.len() <= MAX_INPUT_BYTES,
        TooLarge,
        "The file is larger than 32 MiB."
    );

    // `decode` obeys a byte-order mark, but must be told the encoding of a file that has none. The
    // detectors on offer misread real files. chardetng takes `5 €` with a no-break space for
    // Russian and does not know UTF-16, and chardet-rs takes a list that starts `MZ` for a program.
    let unmarked = match bytes {
        // In UTF-16, a first character from ASCII has a zero as its other byte.
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let (text, _, is_malformed) = unmarked.decode(bytes);

    // Any bytes are valid Windows-1252, but only a binary file holds a NUL.
    ensure!(
        !is_malformed && !text.contains('\0'),
        UnsupportedEncoding,
        "The file is not UTF-8 or UTF-16 text. Save it as UTF-8."
    );
    Ok(text.into_owned())
}

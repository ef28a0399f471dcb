//! The encodings in which files are read.

use closplan_core::base::ErrorCode;
use closplan_core::file_format::decode_text;

const TEXT: &str = r#"{"name": "WÉKA für 日本"}"#;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn unicode_reads_as_editors_save_it() {
    let marked = format!("\u{FEFF}{TEXT}");

    for bytes in [
        TEXT.as_bytes(),
        marked.as_bytes(),
        &utf16(TEXT, u16::to_le_bytes),
        &utf16(TEXT, u16::to_be_bytes),
        &utf16(&marked, u16::to_le_bytes),
        &utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(decode_text(bytes).unwrap(), TEXT);
    }
}

#[test]
fn every_windows_1252_letter_and_sign_reads_in_a_short_file() {
    // From 0xA0 up, Windows-1252 has the code points of Unicode.
    for byte in 0xA0..=0xFF_u8 {
        for (before, after) in [
            ("part,price\nsn5600,", "72350\n"),
            ("part;price\nsn5600;72350 ", "\n"),
            ("part,note\nsn5600,M", "ller\n"),
            (r#"{"name": "Caf"#, r#""}"#),
        ] {
            let bytes = [before.as_bytes(), &[byte], after.as_bytes()].concat();
            let expected = format!("{before}{}{after}", char::from(byte));
            assert_eq!(decode_text(&bytes).unwrap(), expected);
        }
    }

    assert_eq!(decode_text(b"Caf\xE9").unwrap(), "Café");
    assert_eq!(decode_text(b"5 \x80").unwrap(), "5 €");
    assert_eq!(decode_text(b"\xA35").unwrap(), "£5");
    assert_eq!(decode_text(b"\x93A\x94 \x96 B").unwrap(), "“A” – B");
}

#[test]
fn euro_prices_with_no_break_spaces_read_in_windows_1252() {
    assert_eq!(
        decode_text(b"31\xA0250,50\xA0\x80;\x80\xA05").unwrap(),
        "31\u{A0}250,50\u{A0}€;€\u{A0}5"
    );
}

#[test]
fn what_is_not_text_is_refused() {
    let picture = b"\x89PNG\0\0\0";
    let half_a_character = b"\xFF\xFEa\0b";

    for bytes in [&picture[..], half_a_character] {
        let error = decode_text(bytes).unwrap_err();
        assert_eq!(error.code, ErrorCode::UnsupportedEncoding);
    }
}

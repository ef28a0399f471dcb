//! Finds fio's JSON report in a file, which may also hold messages and earlier reports.

use closplan_core::base::error::ensure;
use closplan_core::base::{ErrorCode, ErrorPlace, InputError};
use serde_json::{Deserializer, Value};

/// The search gives up after this many false starts, because each can read to the end of the file.
const MAX_FALSE_STARTS: usize = 32;
/// This is more JSON values than fio writes in the largest file that is accepted.
const MAX_VALUES: usize = 2_000_000;
/// An error quotes no more of one of fio's messages than this.
const MAX_QUOTED_CHARS: usize = 200;
/// The first key of every report, with its quotation marks.
const VERSION_KEY: &str = "\"fio version\"";
const RERUN_ADVICE: &str = "Run fio with --output-format=json.";

/// Returns the last complete report. With `--status-interval`, each includes those before it.
pub(super) fn last_report(text: &str, warnings: &mut Vec<String>) -> Result<Value, InputError> {
    ensure!(!text.trim().is_empty(), Missing, "The fio file is empty.");
    check_value_count(text)?;

    let text = replace_non_finite_numbers(text);
    let scan = scan_for_reports(&text);
    let Some(report) = scan.last_report else {
        if let Some(broken_report) = scan.broken_report {
            return Err(broken_report);
        }

        let message = describe_other_content(&text, scan.has_other_json);
        return Err(InputError::new(ErrorCode::Syntax, message));
    };

    if scan.broken_report.is_some() {
        warnings.push(
            "The file's last report is cut off or damaged, so the one before it is used."
                .to_owned(),
        );
    } else if scan.report_count > 1 {
        warnings.push(format!(
            "The file holds {} reports. The last is used.",
            scan.report_count
        ));
    }
    if text.contains("terminating on signal") {
        warnings.push("fio was interrupted by a signal.".to_owned());
    }
    Ok(report)
}

/// Rejects a file with too many values before it is parsed. Commas and brackets stand in for
/// values.
fn check_value_count(text: &str) -> Result<(), InputError> {
    let value_count = text
        .bytes()
        .filter(|byte| matches!(byte, b',' | b'[' | b'{'))
        .count();
    ensure!(
        value_count <= MAX_VALUES,
        TooLarge,
        "The fio file holds more than 2,000,000 values, which is the limit."
    );
    Ok(())
}

/// Replaces with `null` what old versions of fio print for a division by zero, which is not JSON.
fn replace_non_finite_numbers(text: &str) -> String {
    let mut text = text.to_owned();
    for word in ["-nan", "nan", "-inf", "inf"] {
        text = text.replace(&format!("\" : {word}"), "\" : null");
    }
    text
}

/// What a search of a file for reports has found.
#[derive(Default)]
struct Scan {
    last_report: Option<Value>,
    report_count: usize,
    /// The fault of the first report after the last complete one, if that could not be parsed.
    broken_report: Option<InputError>,
    /// Whether the file holds a JSON object that is not a report.
    has_other_json: bool,
}

/// Describes a report that is not valid JSON. It starts in the file after `text_before`.
fn broken_report_error(error: &serde_json::Error, text_before: &str) -> InputError {
    let line = text_before.matches('\n').count() + error.line();
    let column = error.column();

    let message = if error.is_eof() {
        "The fio report is cut off before its end.".to_owned()
    } else {
        format!(
            "The fio report is not valid JSON at line {line}. \
             Have fio write it with --output, apart from its messages."
        )
    };

    InputError::new(ErrorCode::Syntax, message).at(ErrorPlace::Text { line, column })
}

/// Tries to parse JSON at each place where a report could start.
fn scan_for_reports(text: &str) -> Scan {
    let mut scan = Scan::default();
    let mut false_starts = 0;
    let mut search_from = 0;

    while false_starts < MAX_FALSE_STARTS
        && let Some(start) = next_object_start(text, search_from)
    {
        let (text_before, candidate) = text.split_at(start);
        let mut stream = Deserializer::from_str(candidate).into_iter::<Value>();

        // A false start moves the search on by one byte, and a whole value moves it past that
        // value.
        search_from = start + 1;

        match stream.next() {
            Some(Ok(value)) => {
                search_from = start + stream.byte_offset();
                if value["jobs"].is_array() || value["client_stats"].is_array() {
                    scan.last_report = Some(value);
                    scan.report_count += 1;
                    scan.broken_report = None;
                } else {
                    scan.has_other_json = true;
                }
            }
            Some(Err(error)) => {
                false_starts += 1;
                if scan.broken_report.is_none() && candidate.contains(VERSION_KEY) {
                    scan.broken_report = Some(broken_report_error(&error, text_before));
                }
            }
            None => {}
        }
    }
    scan
}

/// Returns the offset of the next brace that starts a line, or that opens a report after other
/// text. The braces inside a report are indented, and so are passed over.
fn next_object_start(text: &str, search_from: usize) -> Option<usize> {
    for (distance, _) in text[search_from..].match_indices('{') {
        let offset = search_from + distance;
        let starts_line = offset == 0 || text[..offset].ends_with(['\n', '\r']);
        if starts_line || text[offset + 1..].trim_start().starts_with(VERSION_KEY) {
            return Some(offset);
        }
    }
    None
}

/// Says what a file without any report appears to be.
fn describe_other_content(text: &str, has_other_json: bool) -> String {
    if has_other_json {
        return "The file is JSON, but not fio's: it has no `jobs` or `client_stats`.".to_owned();
    }

    let lines = || text.lines().map(str::trim);

    // Each of fio's other formats is told by a piece of text that is peculiar to it.
    if lines().any(|line| line.contains("(groupid=") || line.contains(": (g=")) {
        return format!("This is fio's plain-text output, not its JSON. {RERUN_ADVICE}");
    }
    if lines().any(|line| line.contains(";fio-")) {
        return format!("This is fio's terse output. {RERUN_ADVICE}");
    }

    let has_section = lines().any(|line| line.starts_with('[') && line.ends_with(']'));
    if has_section && lines().any(|line| line.starts_with("rw=")) {
        return format!("This is a job file, and not its results. {RERUN_ADVICE}");
    }

    if let Some(message) = text.lines().find(|line| line.starts_with("fio:")) {
        let quoted: String = message.chars().take(MAX_QUOTED_CHARS).collect();
        return format!("fio wrote no report. It said “{quoted}”.");
    }
    format!("The file holds no fio report. {RERUN_ADVICE}")
}

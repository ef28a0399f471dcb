//! The exports, opened in LibreOffice. `./run interop` runs these.

mod support;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use calamine::{Data, DataType, Range, Reader, Xlsx, open_workbook};
use serde_json::{Value, json};
use support::closplan;

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("interop");
    std::fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

fn export(format: &str, design: &Value, name: &str) -> PathBuf {
    let path = scratch(name);
    let run = closplan(
        &["export", format, "-", "-o", path.to_str().unwrap()],
        design.to_string(),
    );

    assert_eq!(run.status, 0, "{}", run.errors);

    path
}

/// Opens a file in LibreOffice, and returns the workbook that it saves.
fn opened(path: &Path) -> Xlsx<std::io::BufReader<std::fs::File>> {
    let saved = scratch("opened")
        .join(path.file_name().unwrap())
        .with_extension("xlsx");
    let _ = std::fs::remove_file(&saved);
    let mut command =
        Command::new(std::env::var("SOFFICE").unwrap_or_else(|_| "soffice".to_owned()));
    // A separate profile leaves a running LibreOffice alone.
    let profile = scratch("profile").display().to_string().replace(' ', "%20");
    command
        .arg(format!("-env:UserInstallation=file://{profile}"))
        .arg("--headless");
    if path.extension().is_some_and(|extension| extension == "csv") {
        // Commas, double quotes and UTF-8. Formulas are evaluated by default.
        command.arg("--infilter=CSV:44,34,76");
    }
    let run = command
        .args(["--convert-to", "xlsx", "--outdir"])
        .arg(scratch("opened"))
        .arg(path)
        .output()
        .unwrap();
    open_workbook(saved).unwrap_or_else(|error| panic!("{error}: {run:?}"))
}

/// A copy with no saved result for LibreOffice to trust, and with some numbers of the Summary
/// replaced.
fn without_results(path: &Path, name: &str, inputs: &[(String, f64)]) -> PathBuf {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let mut copy = zip::ZipWriter::new(std::fs::File::create(scratch(name)).unwrap());

    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let mut text = String::new();
        entry.read_to_string(&mut text).unwrap();
        let name = entry.enclosed_name().unwrap().display().to_string();
        let mut pieces = text.split("</f><v>");
        let first = pieces.next().unwrap().to_owned();
        let mut text = pieces.fold(first, |text, piece| {
            text + "</f>" + piece.split_once("</v>").unwrap().1
        });
        if name.ends_with("sheet1.xml") {
            for (cell, value) in inputs {
                let cell_start = text.find(&format!("<c r=\"{cell}\"")).unwrap();
                let value_start = cell_start + text[cell_start..].find("<v>").unwrap();
                let value_end = cell_start + text[cell_start..].find("</v>").unwrap();
                text.replace_range(value_start..value_end, &format!("<v>{value}"));
            }
        }

        copy.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        copy.write_all(text.as_bytes()).unwrap();
    }
    copy.finish().unwrap();
    scratch(name)
}

/// A design with spares, discounts, custom prices, growth, and a line with no price.
fn design() -> Value {
    let brief = json!({
        "name": "Hall 2",
        "servers": [{"model": "dgx-h100", "count": 40, "planned": 64}],
        "storage": [{"model": "wekapod-nitro", "count": 8}],
        "fabrics": [
            {"role": "compute", "leaf": "qfx5240-64od"},
            {"role": "storage", "leaf": "cx664d-n", "spine": "cx732q-n", "oversubscription": 2}
        ]
    });
    let mut design = closplan(&["new", "-"], brief.to_string()).json();
    design["terms"] = json!({"spares": 0.07, "years": 4, "pue": 1.25, "own_lines": [
        {"part": "support", "description": "Support, one year", "quantity": 3},
        {"part": "install", "description": "Installation", "quantity": 1}
    ]});
    design["prices"] = json!({
        "currency": "EUR", "per_dollar": 0.92, "kilowatt_hour": 0.21,
        "parts": {"qfx5240-64od": 31_234.56, "support": 18_000},
        "discounts": {"switch": 0.225, "transceiver": 0.4, "server": 0.05}
    });
    design
}

/// Returns the index, from 0, of the row that starts with a label.
fn row_of(sheet: &Range<Data>, label: &str) -> usize {
    sheet
        .rows()
        .position(|row| row[0] == *label)
        .unwrap_or_else(|| panic!("there is no row {label}"))
}

fn is_near(found: f64, expected: f64) -> bool {
    (found - expected).abs() < 0.005
}

fn assert_totals(summary: &Range<Data>, design: &Value) {
    let report = closplan(&["report", "-", "--json"], design.to_string()).json();
    let cost = &report["cost"];

    assert!(cost["later"]["value"].as_f64() > Some(0.0) && cost["capital"]["partial"] == true);

    let totals = [
        ("Capital now, with spares", "capital"),
        ("Capital per GPU", "per_gpu"),
        ("Buy later, for planned growth", "later"),
        ("Multi-year energy cost", "energy"),
        ("Multi-year total", "multi_year"),
        ("All kinds", "capital"),
        ("Hosts, racks and other lines", "outside_fabrics"),
        ("Spare parts", "spares"),
        ("Whole design", "capital"),
    ];
    let fabrics = cost["by_fabric"]
        .as_array()
        .unwrap()
        .iter()
        .map(|total| (total["name"].as_str().unwrap(), total));

    for (label, total) in totals
        .into_iter()
        .map(|(label, key)| (label, &cost[key]))
        .chain(fabrics)
    {
        let row = &summary[row_of(summary, label)];
        let found = row[1].as_f64().unwrap();
        let expected = total["value"].as_f64().unwrap();
        let remark = row[2..]
            .iter()
            .find_map(Data::get_string)
            .unwrap_or_default();
        println!("{label:32} LibreOffice {found:14.2}   app {expected:14.2}   {remark}");

        assert!(is_near(found, expected), "{label}");
        assert_eq!(
            remark.starts_with("Partial"),
            total["partial"] == true,
            "{label}"
        );
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn libreoffice_calculates_the_apps_totals() {
    let path = export("bom-xlsx", &design(), "priced.xlsx");
    let mut written: Xlsx<_> = open_workbook(&path).unwrap();
    let mut calculated = opened(&without_results(&path, "bare.xlsx", &[]));
    println!();

    assert_totals(&calculated.worksheet_range("Summary").unwrap(), &design());

    for sheet in ["Summary", "BOM"] {
        let found = calculated.worksheet_range(sheet).unwrap();
        for (row, column, saved) in written.worksheet_range(sheet).unwrap().used_cells() {
            let found = &found[(row, column)];
            let agrees = match (saved, found) {
                (Data::Float(saved), Data::Float(found)) => is_near(*found, *saved),
                _ => saved.to_string().trim() == found.to_string().trim(),
            };
            assert!(
                agrees,
                "{sheet}, row {}, column {}: {saved} became {found}",
                row + 1,
                column + 1
            );
        }
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn the_totals_follow_the_inputs() {
    let path = export("bom-xlsx", &design(), "before.xlsx");
    let summary = open_workbook::<Xlsx<_>, _>(&path)
        .unwrap()
        .worksheet_range("Summary")
        .unwrap();
    let changes = [
        ("Spares on network parts", "B", "/terms/spares", 0.12),
        ("Years", "B", "/terms/years", 7.0),
        ("PUE", "B", "/terms/pue", 1.6),
        (
            "Energy price (EUR per kWh)",
            "B",
            "/prices/kilowatt_hour",
            0.3,
        ),
        ("Switch", "F", "/prices/discounts/switch", 0.5),
    ];
    let mut changed = design();
    let inputs = changes.map(|(label, column, key, value)| {
        *changed.pointer_mut(key).unwrap() = json!(value);
        (format!("{column}{}", row_of(&summary, label) + 1), value)
    });
    let mut calculated = opened(&without_results(&path, "changed.xlsx", &inputs));
    println!();

    assert_totals(&calculated.worksheet_range("Summary").unwrap(), &changed);
}

#[test]
#[ignore = "needs LibreOffice"]
fn names_like_formulas_stay_text() {
    let names = ["=1+1", "+2+2", "-3+3", "@SUM(4)"];
    let roles = ["compute", "storage", "frontend", "management"];
    let fabrics: Value = names
        .iter()
        .zip(roles)
        .map(|(name, role)| json!({"name": name, "role": role}))
        .collect();
    let servers = json!([{"model": "dgx-h100", "count": 2, "name": names[0]}]);
    let brief = json!({"name": names[0], "servers": servers, "fabrics": fabrics});
    let mut design = closplan(&["new", "-"], brief.to_string()).json();
    design["terms"] = json!({"own_lines": names.map(|name| json!({"part": name, "description": name, "quantity": 1}))});

    // As a control, an unescaped name of this kind does run as a formula.
    std::fs::write(scratch("control.csv"), "name\n=1+1\n").unwrap();

    assert_eq!(
        opened(&scratch("control.csv"))
            .worksheet_range_at(0)
            .unwrap()
            .unwrap()[(1, 0)],
        2.0
    );

    for (format, file) in [
        ("bom-csv", "parts.csv"),
        ("cables-csv", "cables.csv"),
        ("bom-xlsx", "names.xlsx"),
    ] {
        let mut workbook = opened(&export(format, &design, file));
        for (sheet, cells) in workbook.worksheets() {
            let formulas = workbook.worksheet_formula(&sheet).unwrap();
            assert!(
                format == "bom-xlsx" || formulas.used_cells().next().is_none(),
                "{file} has a formula"
            );
            for name in names {
                let is_name = |cell: &Data| {
                    cell.get_string()
                        .is_some_and(|text| text.trim_start_matches('\'') == name)
                };
                assert!(
                    cells.used_cells().any(|(_, _, cell)| is_name(cell)),
                    "{file}, {sheet}: {name} is lost"
                );
                assert!(
                    formulas
                        .used_cells()
                        .all(|(_, _, formula)| !formula.contains(&name[1..])),
                    "{file}: {name} ran"
                );
            }
        }
    }
}

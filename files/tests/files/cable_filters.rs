//! Filtered cables, against a plain filter over the text of the whole schedule.

use std::collections::{BTreeMap, BTreeSet};

use closplan_core::catalog::PartKind;
use closplan_core::design::Project;
use closplan_core::pipeline::cable_schedule::{CableFilter, CableSelection, CableTotals};
use closplan_core::pipeline::{Analysis, analyse};
use closplan_files::export::{cables_csv, filtered_cables_csv};
use serde_json::json;

use crate::peer_links::linked_pair;
use crate::{hostile, plan};

/// A row of the CSV file, by heading, in lower case.
type Row = BTreeMap<String, String>;

/// A design with its whole schedule, as a user has it after a download.
struct Schedule {
    project: Project,
    analysis: Analysis,
    /// The lines of the file, from the header on.
    lines: Vec<String>,
    rows: Vec<Row>,
}

impl Schedule {
    fn of(project: Project) -> Self {
        let analysis = analyse(&project);
        let text = cables_csv(project.design(), &analysis);
        let lowercase = text.to_lowercase();
        let mut reader = csv::Reader::from_reader(lowercase.as_bytes());

        Self {
            lines: text.split_inclusive("\r\n").map(str::to_owned).collect(),
            rows: reader.deserialize().map(Result::unwrap).collect(),
            project,
            analysis,
        }
    }

    fn totals(&self, filter: &CableFilter) -> CableTotals {
        let design = self.project.design();
        let selection = CableSelection::new(design, &self.analysis, filter.clone());
        selection.page(design, &self.analysis, 0..0).totals
    }

    /// Whether a text is the whole of some row's `from` or `to` cell of a column.
    fn has_name(&self, column: &str, text: &str) -> bool {
        self.rows
            .iter()
            .any(|row| ends(row, column).contains(&text))
    }

    /// Lists, for each row, whether a name or else a part of one is at either end.
    fn has_at_an_end(&self, column: &str, text: &str) -> Vec<bool> {
        let is_whole = !text.is_empty() && self.has_name(column, text);
        let is_match = |cell: &&str| *cell == text || (!is_whole && cell.contains(text));
        self.rows
            .iter()
            .map(|row| ends(row, column).iter().any(is_match))
            .collect()
    }

    /// Lists, for each row, whether a word of a search is found in it.
    fn has_word(&self, word: &str) -> Vec<bool> {
        if let Some(column) = ["device", "rack"]
            .iter()
            .find(|column| self.has_name(column, word))
        {
            return self.has_at_an_end(column, word);
        }

        let lines = self.analysis.summary.bom.lines.iter();
        let described = lines.filter(|line| line.description.to_lowercase().contains(word));
        let described: Vec<String> = described.map(|line| line.part.to_lowercase()).collect();

        let is_found = |row: &Row| {
            let ends = ["device", "rack", "port", "module"].map(|column| ends(row, column));
            let cells = ends
                .into_iter()
                .flatten()
                .chain([&*row["fabric"], &*row["part"]]);

            cells.into_iter().any(|cell| cell.contains(word))
                || parts(row)
                    .iter()
                    .any(|part| described.iter().any(|id| id == part))
                || format!("{}g", row["gb/s"]) == word
                || cable_labels(row).contains(&word)
        };
        self.rows.iter().map(is_found).collect()
    }

    /// Lists the indexes of the rows that a filter should let through.
    fn expected_rows(&self, filter: &CableFilter) -> Vec<usize> {
        let design = self.project.design();
        let mut verdicts = vec![
            self.has_at_an_end("device", &filter.device.trim().to_lowercase()),
            self.has_at_an_end("rack", &filter.rack.trim().to_lowercase()),
        ];
        let search = filter.search.to_lowercase();
        verdicts.extend(search.split_whitespace().map(|word| self.has_word(word)));

        let is_expected = |index: &usize| {
            let row = &self.rows[*index];
            let bundle = &design.bundles[usize::from(self.analysis.map.links[*index].bundle)];
            let any_length = row["part"].rsplit_once('-').unwrap_or_default().0;
            let is_part = |part: &str| parts(row).contains(&part) || any_length == part;

            verdicts.iter().all(|verdict| verdict[*index])
                && filter.bundle.is_none_or(|id| id == bundle.id)
                && filter.part.as_deref().is_none_or(is_part)
                && filter.fabric.is_none_or(|id| {
                    design.fabric(id).unwrap().name.to_lowercase() == row["fabric"]
                })
        };
        (0..self.rows.len()).filter(is_expected).collect()
    }

    /// Makes filters of every kind, alone and together, from the values of one row.
    fn filters_around(&self, index: usize) -> Vec<CableFilter> {
        let row = &self.rows[index];
        let design = self.project.design();
        let bundle = &design.bundles[usize::from(self.analysis.map.links[index].bundle)];
        let fabric = design.fabric_of_switch(bundle.to).map(|fabric| fabric.id);
        let any_length = row["part"].rsplit_once('-').unwrap_or_default().0;

        let searches = [
            row["from device"].to_uppercase(),
            row["to rack"].clone(),
            format!(" {}  {} ", row["to device"], row["to port"]),
            format!("{} {}g", row["fabric"], row["gb/s"]),
            cable_labels(row)[0].to_owned(),
            "leaf 002".to_owned(),
            "copper".to_owned(),
            "no-such-thing".to_owned(),
        ];
        let mut filters = Vec::from(searches.map(searching));

        let changes: [&dyn Fn(&mut CableFilter); 8] = [
            &|filter| filter.part = Some(any_length.to_owned()),
            &|filter| filter.fabric = fabric,
            &|filter| filter.rack = row["from rack"].chars().take(4).collect(),
            &|filter| filter.device = "leaf".to_owned(),
            &|filter| filter.bundle = Some(bundle.id),
            &|filter| filter.rack = row["from rack"].to_uppercase(),
            &|filter| filter.device.clone_from(&row["to device"]),
            &|filter| filter.part = parts(row).last().map(|part| (*part).to_owned()),
        ];
        let mut together = CableFilter::default();
        for change in changes {
            let mut alone = CableFilter::default();
            change(&mut alone);
            change(&mut together);
            filters.extend([alone, together.clone()]);
        }
        filters
    }
}

fn searching(search: String) -> CableFilter {
    CableFilter {
        search,
        ..CableFilter::default()
    }
}

fn ends<'a>(row: &'a Row, column: &str) -> [&'a str; 2] {
    ["from", "to"].map(|side| row[&format!("{side} {column}")].as_str())
}

/// The ids of a row's cable and transceivers.
fn parts(row: &Row) -> Vec<&str> {
    let cells = ["part", "from module", "to module"].map(|column| row[column].as_str());
    cells.into_iter().filter(|id| !id.is_empty()).collect()
}

/// The labels of a row's cables, without their legs.
fn cable_labels(row: &Row) -> Vec<&str> {
    let labels = row["label"].split('+');
    labels
        .map(|label| label.split('-').next().unwrap())
        .collect()
}

/// Designs with twin-port optics, breakout cables, two planes, planned growth and peer links.
fn schedules() -> [Schedule; 3] {
    let growing = json!({"servers": [{"model": "dgx-h100", "count": 5, "planned": 8}]});
    let two_planes = json!({
        "servers": [{"model": "dgx-h100", "count": 8}],
        "fabrics": [{"role": "compute", "planes": 2, "media": "copper"}],
    });
    [plan(growing), plan(two_planes), linked_pair()].map(Schedule::of)
}

#[test]
fn a_filtered_file_has_exactly_the_matching_lines_of_the_whole_one() {
    let mut narrowing_filters = 0;

    for schedule in schedules() {
        let row_count = schedule.rows.len();
        let samples = [0, row_count / 2, row_count - 1];

        for filter in samples
            .iter()
            .flat_map(|index| schedule.filters_around(*index))
        {
            let expected = schedule.expected_rows(&filter);
            let lines = expected.iter().map(|index| &*schedule.lines[index + 1]);
            let text = filtered_cables_csv(schedule.project.design(), &schedule.analysis, &filter);
            assert_eq!(
                text,
                schedule.lines[0].clone() + &lines.collect::<String>(),
                "{filter:?}"
            );

            // A cable is known by its label, and a transceiver by its device and cage.
            let mut metres_by_cable = BTreeMap::new();
            let mut transceivers = BTreeSet::new();
            for row in expected.iter().map(|index| &schedule.rows[*index]) {
                for label in cable_labels(row)
                    .into_iter()
                    .filter(|label| label.starts_with('c'))
                {
                    metres_by_cable.insert(label, row["metres"].parse::<f64>().unwrap());
                }
                for side in (0..2).filter(|side| !ends(row, "module")[*side].is_empty()) {
                    transceivers.insert((ends(row, "device")[side], ends(row, "cage")[side]));
                }
            }

            let totals = schedule.totals(&filter);
            assert_eq!(
                [totals.links, totals.cables(), totals.transceivers].map(|count| count as usize),
                [expected.len(), metres_by_cable.len(), transceivers.len()],
                "{filter:?}"
            );
            assert!((totals.metres().0 - metres_by_cable.values().sum::<f64>()).abs() < 1e-6);
            narrowing_filters += u32::from((1..row_count).contains(&expected.len()));
        }
    }
    assert!(narrowing_filters >= 120, "{narrowing_filters}");
}

#[test]
fn the_totals_of_all_cables_are_those_of_the_bill_of_materials() {
    for schedule in schedules() {
        let totals = schedule.totals(&CableFilter::default());
        let lines = &schedule.analysis.summary.bom.lines;

        let mut bought: BTreeMap<&str, u32> = BTreeMap::new();
        for line in lines.iter().filter(|line| line.quantity() > 0) {
            if matches!(line.kind, PartKind::Cable | PartKind::Fibre) {
                *bought.entry(&line.catalog_id).or_default() += line.quantity();
            }
        }

        let types = totals.types.iter();
        assert_eq!(
            bought,
            types
                .map(|total| (&*total.catalog_id, total.count))
                .collect()
        );
    }
}

#[test]
fn a_whole_name_finds_only_that_server_even_if_other_names_hold_it() {
    let brief =
        json!({"servers": [{"model": "dgx-h100", "count": 3}], "fabrics": [{"role": "compute"}]});
    let mut project = plan(brief);
    project.options[0].groups[0].hostnames = ["GPU1", "gpu10", "gpu11"].map(String::from).into();
    let schedule = Schedule::of(project);

    // A DGX H100 has eight compute ports.
    for (text, link_count) in [("gpu1", 8), ("pu1", 24)] {
        for filter in [
            searching(text.to_owned()),
            CableFilter::of_device(text.to_owned()),
        ] {
            assert_eq!(schedule.totals(&filter).links, link_count, "{filter:?}");
        }
    }
}

#[test]
fn a_filtered_file_keeps_names_from_becoming_formulas() {
    let project = hostile();
    let filter = searching("400g".to_owned());
    let text = filtered_cables_csv(project.design(), &analyse(&project), &filter);

    let rows: Vec<Row> = csv::Reader::from_reader(text.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect();
    assert!(!rows.is_empty());
    assert!(rows.iter().all(|row| row["fabric"].starts_with("'=")));
}

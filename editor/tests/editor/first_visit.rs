//! What a first visit sees: the example, and the palette.

use closplan_core::advice::cheaper_layouts;
use closplan_core::design::{Prices, validate};
use closplan_core::flow::{Scenario, simulate};
use closplan_core::job::job_performance;
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::bom::Quote;
use closplan_core::presentation::headlines::{HeadlineValue, headlines};
use closplan_core::storage_report::storage_report;
use closplan_editor::example;
use closplan_editor::palette::sections;

#[test]
fn the_example_has_no_findings_and_a_figure_in_every_headline() {
    let project = example::project();
    validate(&project).unwrap();

    let analysis = analyse(&project);
    let summary = &analysis.summary;
    let checkpoint = simulate(&project, &analysis, &Scenario::checkpoint());
    assert_eq!(summary.figures.gpus, 128 * 8);
    assert_eq!(project.design().assumptions, []);

    let mut findings = summary.findings.clone();
    findings.extend(storage_report(&project, &analysis, &checkpoint).findings);
    findings.extend(cheaper_layouts(&project, summary));
    assert_eq!(findings, []);

    let quote = Quote::new(&summary.bom, &project.terms, &Prices::default());
    let job = job_performance(&project, &analysis, &Scenario::default());
    let shown = headlines(&project, summary, &quote, Some(&checkpoint), Some(&job));

    assert_eq!(shown.len(), 8);
    for headline in shown {
        let has_number = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
        let is_figure = matches!(&headline.value, HeadlineValue::Figure(text) if has_number(text));
        assert!(is_figure, "{headline:?}");
    }
}

#[test]
fn an_address_may_name_a_template_to_show_instead() {
    let named = example::named_in_query("?from=chat&example=h100-weka");

    assert_eq!(named, Some(crate::example()));
    assert_eq!(example::named_in_query("?example=no-such-thing"), None);
    assert_eq!(example::named_in_query(""), None);
}

#[test]
fn each_shelf_lists_a_vendors_models_together() {
    for section in sections(&[], "") {
        let mut vendors: Vec<&str> = section
            .items
            .iter()
            .map(|item| item.vendor.as_str())
            .collect();
        vendors.dedup();

        assert!(vendors.len() > 3, "{}", section.title);
        for (index, vendor) in vendors.iter().enumerate() {
            assert!(!vendors[..index].contains(vendor), "{vendor}");
        }
    }
}

#[test]
fn a_nic_finds_the_servers_that_have_it() {
    let finds = |search: &str, id: &str| {
        let mut items = sections(&[], search)
            .into_iter()
            .flat_map(|section| section.items);
        items.any(|item| item.id == id)
    };

    // A DGX B300 has ConnectX-8 built in, and BlueField-3 in its slots.
    for search in ["ConnectX-8", "connectx8", "nvidia bluefield-3"] {
        assert!(finds(search, "dgx-b300"), "{search}");
    }
    assert!(!finds("ConnectX-8", "dgx-h100"));

    // A CBox has NVIDIA's NICs, and is not NVIDIA's.
    assert!(finds("connectx-7", "vast-cbox"));
    assert!(!finds("nvidia", "vast-cbox"));
}

//! The proposal and the diagrams.

use std::collections::BTreeSet;

use closplan_core::base::units::Money;
use closplan_core::design::{DeviceCount, Prices, Project};
use closplan_core::file_format::read_link;
use closplan_core::wizard::find_template;
use closplan_files::export::{ExportFormat, ExportSettings};
use roxmltree::{Document, Node};

use crate::{example, hostile, text, text_with};

fn cells<'a>(page: Node<'a, 'a>, kind: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    page.descendants()
        .filter(move |cell| cell.has_attribute(kind))
}

#[test]
fn a_fabric_page_has_each_switch_and_bundles_the_links_of_each_pair() {
    let file = text(ExportFormat::Drawio, &example());
    let document = Document::parse(&file).unwrap();
    let pages: Vec<Node> = document
        .root_element()
        .children()
        .filter(Node::is_element)
        .collect();
    let names: Vec<_> = pages
        .iter()
        .filter_map(|page| page.attribute("name"))
        .collect();

    assert_eq!(names, ["Overview", "Compute fabric", "Storage fabric"]);

    for page in &pages {
        let ids: BTreeSet<_> = cells(*page, "vertex")
            .map(|cell| cell.attribute("id"))
            .collect();

        assert_eq!(ids.len(), cells(*page, "vertex").count());
        assert!(cells(*page, "edge").all(|edge| {
            ["source", "target"]
                .iter()
                .all(|end| ids.contains(&edge.attribute(*end)))
        }));
    }

    let labelled = |label: &str| {
        cells(pages[1], "edge")
            .filter(|edge| edge.attribute("value") == Some(label))
            .count()
    };

    // Each of 8 leaves has a link from each of 64 servers, and deals its 32 uplinks to 4 spines.
    // Two servers are drawn alone, and the other 62 as one box.
    assert_eq!(labelled("1 × 400G"), 2 * 8);
    assert_eq!(labelled("62 × 400G"), 8);
    assert_eq!(labelled("8 × 800G"), 8 * 4);
    assert!(
        cells(pages[1], "vertex")
            .any(|cell| cell.attribute("value") == Some("compute-spine-004\nQFX5240-64OD"))
    );
}

#[test]
fn the_svg_has_the_counts_and_the_links() {
    let file = text(ExportFormat::Svg, &example());
    let document = Document::parse(&file).unwrap();
    let texts: Vec<&str> = document
        .descendants()
        .filter_map(|node| node.text())
        .collect();

    assert!(
        ["× 64", "512 × 400G · 204.8 Tb/s", "2:1", "Compute fabric"]
            .iter()
            .all(|text| texts.contains(text))
    );
}

#[test]
fn the_topology_svg_has_each_fabric_with_its_switches_and_links() {
    let file = text(ExportFormat::TopologySvg, &example());
    let document = Document::parse(&file).unwrap();
    let count = |wanted: &str| {
        let texts = document.descendants().filter(Node::is_text);
        texts.filter(|node| node.text() == Some(wanted)).count()
    };

    assert_eq!([count("Compute fabric"), count("Storage fabric")], [1, 1]);
    assert_eq!(
        count("Host to leaf: 512 × 400G. Leaf to spine: 256 × 800G."),
        1
    );

    assert_eq!(
        count("Rail leaf: 8 × QFX5240-64OD. The busiest has 64 × 400G down and 32 × 800G up."),
        1
    );

    // Each of 8 leaves deals its 32 uplinks to 4 spines, and a line's tooltip gives its links.
    assert_eq!(count("8 × 800G"), 8 * 4);
    assert!((1..=8).all(|rail| count(&format!("compute-rail-leaf-00{rail}")) >= 1));
}

#[test]
fn names_stay_text() {
    for format in [
        ExportFormat::Svg,
        ExportFormat::TopologySvg,
        ExportFormat::Drawio,
    ] {
        let file = text(format, &hostile());
        assert!(
            Document::parse(&file)
                .unwrap()
                .descendants()
                .all(|node| !node.has_tag_name("b"))
        );
        assert!(file.contains("&lt;b&gt;") && !file.contains("html=1"));
    }

    let proposal = text(ExportFormat::Proposal, &hostile());
    assert!(proposal.contains("<dd>=&lt;b&gt;&amp;") && !proposal.contains("=<b>"));
}

#[test]
fn a_proposal_shows_prices_only_if_asked_and_its_link_never_has_them() {
    let mut plain = find_template("small-converged").unwrap().project().unwrap();
    plain.workload.parameters = 8e9;
    let switch = plain
        .design()
        .groups
        .iter()
        .find(|group| group.switch.is_some())
        .unwrap()
        .model
        .clone();
    let prices = Prices {
        parts: [(switch, Money(12_345.0))].into(),
        ..Prices::default()
    };
    let project = Project {
        prices: Some(prices),
        options: vec![plain.design().clone(); 2],
        ..plain
    };
    let written = |hides_prices| {
        let settings = ExportSettings {
            hides_prices,
            address: "https://example.org/".into(),
            ..ExportSettings::default()
        };
        text_with(ExportFormat::Proposal, &project, &settings)
    };
    let priced = written(false);
    let bare = written(true);

    assert!(priced.contains("$12,345") && priced.contains("Network cost per GPU"));
    assert!(!bare.contains('$') && bare.contains("The options side by side"));

    // The verdict keeps its words on the job, and says nothing of which option is cheaper.
    assert!(priced.contains("costs the same") && priced.contains("per billion"));
    assert!(bare.contains("has the same throughput"));
    assert!(!bare.contains("costs the same") && !bare.contains("same per token"));

    let link = priced
        .split('"')
        .find(|part| part.starts_with("https://example.org/#"))
        .unwrap();

    assert_eq!(
        read_link(link).unwrap().project,
        Project {
            prices: None,
            ..project
        }
    );
}

fn with_too_few_leaves() -> Project {
    let mut project = example();
    project.options[0]
        .groups
        .iter_mut()
        .filter(|group| group.name == "Rail leaf")
        .for_each(|group| group.count = DeviceCount::Pinned(1));
    project
}

#[test]
fn every_page_of_a_diagram_says_when_the_design_has_errors() {
    let cautions = |project: &Project| {
        text(ExportFormat::Drawio, project)
            .matches("The design has errors")
            .count()
    };

    assert_eq!(
        [cautions(&with_too_few_leaves()), cautions(&example())],
        [3, 0]
    );
    assert!(text(ExportFormat::Svg, &with_too_few_leaves()).contains("incomplete: it has errors"));
}

#[test]
fn a_proposal_for_a_design_with_errors_says_not_to_order_and_gives_no_times() {
    let proposal = text(ExportFormat::Proposal, &with_too_few_leaves());

    assert!(
        proposal.contains("Do not order from it.")
            && !proposal.contains("The worst single failures")
    );
}

#[test]
fn the_acceptance_plan_tests_the_compute_fabric() {
    let proposal = text(ExportFormat::Proposal, &example());
    let plan = proposal
        .split_once("Compute, with every GPU")
        .unwrap()
        .1
        .split_once("</table>")
        .unwrap()
        .0;

    // A ring carries 2 × 511 ÷ 512 × 16 GB at 77% of NVLink's 450 GB/s, which takes 92.2 ms. Its
    // 1,022 hops and their filling add 9.2 ms. The gate is four fifths of the resulting rate.
    assert!(
        ["All-reduce", "315 GB/s", "252 GB/s or more", "All-to-all"]
            .iter()
            .all(|text| plan.contains(text)),
        "{plan}"
    );
}

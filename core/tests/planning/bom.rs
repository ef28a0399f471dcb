//! The bill of materials.

use closplan_core::design::{Edit, Group, Ownership, Prices};
use closplan_core::pipeline::bom::Quote;

use crate::support::{Planned, example};

fn quote(planned: &Planned) -> Quote {
    Quote::new(
        &planned.summary.bom,
        &planned.project.terms,
        &Prices::default(),
    )
}

#[test]
fn the_example_has_one_line_a_part() {
    let planned = example();

    // The CX732Q-N is both the 2 storage leaves and the 2 spines. Servers and nodes have 2 cards
    // each.
    let parts = [
        ("dgx-h100", 64),
        ("wekapod-nitro", 8),
        ("qfx5240-64od", 12),
        ("cx664d-n", 4),
        ("cx732q-n", 4),
        ("connectx-7-dual", 128),
        ("connectx-7-osfp", 16),
    ];
    let quote = quote(&planned);
    for (part, quantity) in parts {
        let lines = quote.lines.iter().map(|priced| &priced.line);
        let listed: Vec<_> = lines
            .filter(|line| line.part == part)
            .map(|line| line.quantity())
            .collect();
        assert_eq!(listed, [quantity], "{part}");
    }
}

#[test]
fn what_the_customer_owns_is_listed_and_not_charged() {
    let planned = example();
    let owned = Group {
        ownership: Ownership::Customer,
        ..planned.group("Compute spine").clone()
    };
    let quote = quote(&planned.edit(Edit::PutGroup(owned)));
    let line = quote
        .lines
        .iter()
        .find(|priced| priced.line.part == "qfx5240-64od")
        .unwrap();
    assert_eq!((line.line.quantity(), line.charged_quantity), (12, 8));
}

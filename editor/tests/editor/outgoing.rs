//! What links and exports hold.

use closplan_core::base::units::Money;
use closplan_core::catalog::Model;
use closplan_core::design::{Design, Prices, Project, validate};
use closplan_core::file_format::{read_file, read_link};
use closplan_editor::job_runner::JobRunner;
use closplan_editor::prices::disclosure::Disclosure;
use closplan_editor::prices::private_prices::with_effective_prices;
use closplan_editor::worker_jobs::{WorkerJob, WorkerReply, decode_reply, encode_job};

use crate::example;

/// The example, an option on SN5600s, and one on a custom model.
fn three_options() -> Project {
    let mut project = example();
    let listed = project.catalog().model("sn5600").unwrap().into_owned();
    project.models.push(Model {
        id: "white-box".to_owned(),
        name: "White box".to_owned(),
        ..listed
    });

    for model in ["sn5600", "white-box"] {
        let mut design: Design = project.design().clone();
        let compute_switches = design
            .groups
            .iter_mut()
            .filter(|group| group.model == "qfx5240-64od");
        compute_switches.for_each(|group| group.model = model.to_owned());
        project.options.push(design);
    }

    let parts = [
        ("qfx5240-64od", 1000.0),
        ("sn5600", 2000.0),
        ("qm9700", 3000.0),
    ];
    let parts = parts
        .map(|(part, price)| (part.to_owned(), Money(price)))
        .into();
    with_effective_prices(
        &project,
        &Prices {
            parts,
            currency: "EUR".to_owned(),
            per_dollar: 0.5,
            ..Prices::default()
        },
    )
}

fn answer(project: &Project, job: WorkerJob) -> WorkerReply {
    decode_reply(&JobRunner::default().reply(&encode_job(project, job), |_| {})).unwrap()
}

fn priced_parts(project: Project) -> Vec<String> {
    project.prices.unwrap().parts.into_keys().collect()
}

#[test]
fn by_default_only_the_shown_option_goes_out_and_no_price() {
    assert_eq!(
        Disclosure::default().project_for_sharing(&three_options()),
        example()
    );
}

#[test]
fn a_document_without_the_users_prices_keeps_their_currency() {
    let prices = Disclosure::default()
        .project_for_documents(&three_options())
        .prices
        .unwrap();

    assert_eq!(
        prices,
        Prices {
            currency: "EUR".to_owned(),
            per_dollar: 0.5,
            ..Prices::default()
        }
    );
}

#[test]
fn chosen_options_keep_their_names_and_their_models() {
    let project = Project {
        shown: 2,
        ..three_options()
    };
    let outgoing = Disclosure {
        other_options: [1].into(),
        includes_prices: false,
    }
    .project_for_sharing(&project);

    validate(&outgoing).unwrap();
    let names: Vec<String> = outgoing
        .options_as_projects()
        .into_iter()
        .map(|(name, _)| name)
        .collect();

    assert_eq!(names, ["Option B", "Option C"]);
    assert_eq!(outgoing.option_name(outgoing.shown), "Option C");
}

#[test]
fn a_link_has_the_prices_of_every_option_in_it_and_no_others() {
    let through_link = |disclosure: Disclosure| {
        let WorkerReply::Link(link) = answer(
            &disclosure.project_for_sharing(&three_options()),
            WorkerJob::Link,
        ) else {
            panic!()
        };
        priced_parts(read_link(&link).unwrap().project)
    };

    assert_eq!(
        through_link(Disclosure {
            includes_prices: true,
            other_options: [].into()
        }),
        ["qfx5240-64od"]
    );
    assert_eq!(
        through_link(Disclosure {
            includes_prices: true,
            other_options: [1].into()
        }),
        ["qfx5240-64od", "sn5600"]
    );
}

#[test]
fn a_design_file_has_the_prices_of_every_option_and_no_others() {
    let project = three_options();
    let disclosure = Disclosure {
        includes_prices: true,
        ..Disclosure::default()
    }
    .with_every_option(&project);

    let WorkerReply::File(_, text) = answer(
        &disclosure.project_for_sharing(&project),
        WorkerJob::DesignFile,
    ) else {
        panic!()
    };

    assert_eq!(
        priced_parts(read_file(&text).unwrap().project),
        ["qfx5240-64od", "sn5600"]
    );
}

/// The proposal's sweep and its other options use parts that the shown option lacks.
#[test]
fn a_document_with_the_users_prices_is_written_from_all_of_them() {
    let disclosure = Disclosure {
        includes_prices: true,
        ..Disclosure::default()
    };

    assert_eq!(
        disclosure.project_for_documents(&three_options()).prices,
        three_options().prices
    );
}

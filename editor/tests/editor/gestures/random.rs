//! Plays seeded runs of gestures on the wizard's designs, the templates and the empty canvas.

use closplan_core::base::{ErrorCode, InputError};
use closplan_core::catalog::{Catalog, DeviceKind};
use closplan_core::design::{GroupId, Ownership, Project, apply};
use closplan_core::pipeline::measure::DesignFigures;
use closplan_core::wizard::{offers_between, offers_for_new_group, templates, why_no_offers};
use closplan_editor::forms::fields;
use closplan_editor::selection::Selection;

use super::play::{click, drop_model, duplicate, errors, set, wizard};
use crate::dice::Dice;

const RUN_COUNT: u64 = 40;
const GESTURES_PER_RUN: usize = 6;

/// The most fixes that one gesture may take. A server has up to four kinds of port to mend.
const MAX_CLICKS: usize = 6;

/// Larger designs are slow to check, and three tiers begin well below this.
const MAX_GPUS: u32 = 8_192;

/// A gesture that was made, and what came of it.
struct Played {
    description: String,
    outcome: Result<Project, InputError>,
    /// Whether a clean design must stay clean with no further click.
    must_stay_clean: bool,
}

/// Returns the ids of the catalog's models of some kinds.
fn models(is_wanted: fn(DeviceKind) -> bool) -> Vec<String> {
    let models = Catalog::default().models();
    let wanted = models.filter(|model| is_wanted(model.kind));
    wanted.map(|model| model.id.clone()).collect()
}

/// Returns a design to start from, with its description.
fn starting_design(dice: &mut Dice) -> Option<(Project, String)> {
    match dice.below(6) {
        0 => Some((Project::empty("Test"), "empty".to_owned())),
        1 | 2 => {
            let template = &templates()[dice.below(templates().len())];
            Some((template.project().ok()?, template.id.clone()))
        }
        _ => {
            let server = dice.pick(&models(|kind| kind == DeviceKind::GpuServer))?;
            let gpus = dice.pick(&[8, 16, 32, 64, 128, 256, 1024])?;
            let family = dice.pick(Catalog::default().families())?.id;
            let project = wizard(&server, gpus, &family).ok()?;
            Some((project, format!("{gpus} {server} on {family}")))
        }
    }
}

/// Drops a model, and takes one of its offers. With none, there must be a reason.
fn play_drop(project: &Project, dice: &mut Dice) -> Option<Played> {
    let model = dice.pick(&models(|_| true))?;
    let (dropped, id) = drop_model(project, &model);

    let Some(offer) = dice.pick(&offers_for_new_group(&dropped, id)) else {
        assert!(why_no_offers(&dropped, id).ends_with('.'));
        return Some(played(format!("drop {model}"), Ok(dropped)));
    };
    let wired = click(&dropped, &offer.edit);
    Some(played(format!("drop {model}: {}", offer.label), Ok(wired)))
}

/// Draws a line between two cards, and takes one of its offers.
fn play_line(project: &Project, dice: &mut Dice) -> Option<Played> {
    let start = dice.pick(&project.design().groups)?;
    let end = dice.pick(&project.design().groups)?;

    match offers_between(project, start.id, end.id) {
        Ok(offers) => {
            let offer = dice.pick(&offers).expect("a line with no offer is refused");
            let wired = click(project, &offer.edit);
            Some(played(format!("line: {}", offer.label), Ok(wired)))
        }
        Err(reason) => Some(played("line".to_owned(), Err(reason))),
    }
}

/// Types a count or a planned count for servers, which must keep a clean design clean.
fn play_growth(project: &Project, dice: &mut Dice) -> Option<Played> {
    let mut servers = project.design().groups.clone();
    servers.retain(|group| project.catalog().model(&group.model).unwrap().gpu_count() > 0);
    let group = dice.pick(&servers)?;

    let is_sold_by_rack = project.catalog().model(&group.model)?.enclosure.is_some();
    let (labels, counts) = if is_sold_by_rack {
        (
            ["Racks", "Plan for racks"],
            ["1", "2", "3", "4", "8", "9", "16", "32", "64"],
        )
    } else {
        (
            ["Count", "Plan for"],
            ["1", "4", "9", "18", "33", "72", "144", "288", "512"],
        )
    };
    let label = dice.pick(&labels)?;
    let count = dice.pick(&counts)?;

    // The customer's existing switches cannot grow, so running out of their ports is a true error.
    let mut groups = project.design().groups.iter();
    let has_existing_core =
        groups.any(|group| group.switch.is_some() && group.ownership == Ownership::External);

    Some(Played {
        description: format!("{label} {count} of {}", group.name),
        outcome: set(project, Selection::Groups(vec![group.id]), label, count),
        must_stay_clean: !has_existing_core,
    })
}

/// Changes any group's count or model, or a fabric's family, planes or ratio.
fn play_setting(project: &Project, dice: &mut Dice) -> Option<Played> {
    let design = project.design();
    let label = dice.pick(&[
        "Count",
        "Model",
        "Model",
        "Switches",
        "Planes",
        "Oversubscription target",
    ])?;
    let selection = match label {
        "Count" | "Model" => Selection::Groups(vec![dice.pick(&design.groups)?.id]),
        _ => Selection::Fabric(dice.pick(&design.fabrics)?.id),
    };

    let form = fields(
        project,
        &DesignFigures::default(),
        &selection.clone().into(),
    );
    let field = form.iter().find(|field| field.label == label)?;
    let text = match label {
        "Count" => dice.pick(&["1", "2", "3", "7", "16", "40"])?.to_owned(),
        "Planes" => dice.pick(&["1", "2", "3", "4"])?.to_owned(),
        "Oversubscription target" => dice.pick(&["1:1", "2:1", "3:1", "7:1"])?.to_owned(),
        _ => dice.pick(&field.choices)?,
    };

    let title = selection.subject()?.title(design);
    let outcome = set(project, selection, label, &text);
    Some(played(format!("{label} {text} of {title}"), outcome))
}

/// Duplicates one group, about half of them, or all.
fn play_duplicate(project: &Project, dice: &mut Dice) -> Option<Played> {
    let design = project.design();
    let mut groups: Vec<GroupId> = design.groups.iter().map(|group| group.id).collect();
    match dice.below(3) {
        0 => groups = vec![dice.pick(&groups)?],
        1 => groups.retain(|_| dice.below(2) == 0),
        _ => {}
    }

    let titles: Vec<String> = groups.iter().map(|id| design.group_title(*id)).collect();
    let description = format!("duplicate {}", titles.join(", "));
    Some(played(description, Ok(duplicate(project, groups))))
}

/// Deletes a group, a line or a fabric.
fn play_delete(project: &Project, dice: &mut Dice) -> Option<Played> {
    let design = project.design();
    let selection = match dice.below(5) {
        0 | 1 => Selection::Groups(vec![dice.pick(&design.groups)?.id]),
        2 | 3 => Selection::Bundle(dice.pick(&design.bundles)?.id),
        _ => Selection::Fabric(dice.pick(&design.fabrics)?.id),
    };

    let description = format!("delete {}", selection.subject()?.title(design));
    Some(played(
        description,
        apply(project, &selection.delete(design)),
    ))
}

/// Records a gesture that may leave errors, as long as they can be fixed.
fn played(description: String, outcome: Result<Project, InputError>) -> Played {
    Played {
        description,
        outcome,
        must_stay_clean: false,
    }
}

/// What the runs came to.
#[derive(Debug, Default)]
struct Tally {
    clean: usize,
    refused: usize,
    fixed: usize,
    dead_ends: Vec<String>,
}

/// Clicks the first error's fix until there is no error. Each fix must clear its own error.
fn fix_errors(mut project: Project) -> Result<Project, String> {
    let mut remaining = errors(&project);

    for _ in 0..MAX_CLICKS {
        let Some(error) = remaining.first().cloned() else {
            break;
        };
        let Some(fix) = &error.fix else {
            return Err(format!("no fix for: {}", error.message));
        };

        project = click(&project, &fix.edit);
        remaining = errors(&project);
        if remaining
            .iter()
            .any(|other| other.subject == error.subject && other.message == error.message)
        {
            return Err(format!("“{}” leaves: {}", fix.label, error.message));
        }
    }

    match remaining.first() {
        Some(error) => Err(format!("too many clicks, at: {}", error.message)),
        None => Ok(project),
    }
}

/// Plays one run. Every gesture starts from a design with no errors.
fn play_run(seed: u64, tally: &mut Tally) -> Option<()> {
    let mut dice = Dice(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let (mut project, mut story) = starting_design(&mut dice)?;

    for _ in 0..GESTURES_PER_RUN {
        if project.design().gpu_count(project.catalog()) > MAX_GPUS {
            break;
        }

        let play = match dice.below(11) {
            _ if project.design().groups.len() < 2 => play_drop,
            0..=2 => play_drop,
            3 => play_line,
            4 | 5 => play_growth,
            6..=8 => play_setting,
            9 => play_duplicate,
            _ => play_delete,
        };
        let Some(gesture) = play(&project, &mut dice) else {
            continue;
        };
        let edited = match gesture.outcome {
            Ok(edited) => edited,
            Err(reason) => {
                assert!(reason.message.ends_with('.'), "{story}: {}", reason.message);
                assert_ne!(
                    reason.code,
                    ErrorCode::UnknownName,
                    "{}",
                    gesture.description
                );
                tally.refused += 1;
                continue;
            }
        };
        story += &format!(" > {}", gesture.description);

        let result = match errors(&edited).first() {
            None => {
                tally.clean += 1;
                Ok(edited)
            }
            Some(error) if gesture.must_stay_clean => Err(format!("broke: {}", error.message)),
            Some(_) => {
                tally.fixed += 1;
                fix_errors(edited)
            }
        };
        match result {
            Ok(clean) => project = clean,
            Err(cause) => {
                tally
                    .dead_ends
                    .push(format!("{seed}: {story}\n    {cause}"));
                break;
            }
        }
    }
    Some(())
}

#[test]
fn no_random_gesture_ends_in_a_dead_end() {
    // `GESTURE_SEEDS=1000..5000` searches further.
    let stated = std::env::var("GESTURE_SEEDS").ok();
    let seeds = match stated.as_deref().and_then(|seeds| seeds.split_once("..")) {
        Some((first, end)) => first.parse().unwrap()..end.parse().unwrap(),
        None => 0..RUN_COUNT,
    };

    let mut tally = Tally::default();
    for seed in seeds {
        play_run(seed, &mut tally);
    }

    let dead_ends = std::mem::take(&mut tally.dead_ends);
    println!("{tally:?}");
    assert!(dead_ends.is_empty(), "{}", dead_ends.join("\n"));

    // About 80% of gestures end clean, and 9% in each of the other ways.
    let total = tally.clean + tally.refused + tally.fixed;
    assert!(total >= 100 && tally.clean * 2 >= total, "{tally:?}");
    assert!(tally.refused.min(tally.fixed) * 25 >= total, "{tally:?}");
}

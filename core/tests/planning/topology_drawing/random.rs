//! Draws random designs at random widths, opening stacks and revealing devices at random.

use closplan_core::design::{DeviceCount, Fabric, ListedEnd, ListedLink, Project, apply};
use closplan_core::pipeline::wire::End;
use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::topology::{DrawingOptions, FabricTopology, TopologyDrawing};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

use super::agreement::Drawn;
use crate::random_designs::{any_brief, step};
use crate::sampling::{Reached, check_property};
use crate::support::{Planned, compute, project};

#[test]
fn every_line_and_count_agrees_with_the_port_map() {
    let clicks = vec(any::<Index>(), 3);
    let strategy = (any_brief(), vec(step(), 0..3), 360.0..2_000.0, clicks);

    let reached = check_property(
        20,
        64,
        strategy,
        |(brief, steps, width, clicks), reached| {
            let Ok(project) = project(&brief) else {
                return Ok(());
            };
            let mut planned = Planned::of(project);

            for step in steps {
                if let Some(edit) = step.edit(&planned)
                    && let Ok(edited) = apply(&planned.project, &edit)
                {
                    planned = Planned::of(edited);
                }
            }

            for fabric in &planned.project.design().fabrics {
                explore(&planned, fabric, width, &clicks, reached);
            }
            Ok(())
        },
    );

    reached.assert_floors(&[
        ("drawings", 200),
        ("stacks opened", 60),
        ("devices revealed", 60),
        ("drawings with planes", 10),
        ("drawings with collapsed frames", 20),
    ]);
}

#[test]
fn a_network_that_was_cabled_by_hand_is_drawn_as_it_is() {
    let faults = vec((any::<Index>(), any::<Index>(), any::<bool>()), 1..12);
    let strategy = (9..70_u32, faults, 360.0..2_000.0, vec(any::<Index>(), 3));

    let reached = check_property(
        20,
        12,
        strategy,
        |(servers, faults, width, clicks), reached| {
            let fabric = json!({"leaf": "qfx5220-32cd"});
            let mut project = with_listed_links(&compute("dgx-h100", servers, fabric));

            for bundle in &mut project.options[0].bundles {
                for (one, other, is_missing) in &faults {
                    let one = one.index(bundle.links.len());
                    let other = other.index(bundle.links.len());

                    // Two cables are swapped at the switch, and then one of them may be pulled out.
                    let port = bundle.links[one].to;
                    bundle.links[one].to = std::mem::replace(&mut bundle.links[other].to, port);
                    if *is_missing {
                        bundle.links.remove(one);
                    }
                }
            }

            let planned = Planned::of(project);
            prop_assert!(planned.map.links.len() as u32 >= 8 * servers - 11);
            explore(
                &planned,
                &planned.project.design().fabrics[0],
                width,
                &clicks,
                reached,
            );
            Ok(())
        },
    );

    reached.assert_floors(&[("drawings", 36), ("stacks opened", 12)]);
}

/// Returns a design as an import gives it, with every count pinned and every link listed.
fn with_listed_links(planned: &Planned) -> Project {
    let listed = |end: End| ListedEnd {
        device: end.device,
        cage: end.cage.into(),
        split: planned.map.mode(end).unwrap().links,
        part: end.breakout_index.into(),
    };

    let mut project = planned.project.clone();
    let design = &mut project.options[0];
    for (group, ports) in design.groups.iter_mut().zip(&planned.map.groups) {
        group.count = DeviceCount::Pinned(ports.installed_count());
    }
    for link in &planned.map.links {
        let bundle = &mut design.bundles[usize::from(link.bundle)];
        bundle.gbps = Some(link.speed);
        bundle.links.push(ListedLink {
            from: listed(link.lower),
            to: listed(link.upper),
        });
    }

    design.bundles.retain(|bundle| !bundle.links.is_empty());
    project
}

/// Checks a fabric's first drawing, and then what each click makes of it.
fn explore(planned: &Planned, fabric: &Fabric, width: f64, clicks: &[Index], reached: &Reached) {
    let topology = FabricTopology::new(planned.project.design(), &planned.map, fabric.id);
    let draw = |options: &DrawingOptions| {
        let drawing = topology.draw(options);
        let drawn = Drawn {
            planned,
            fabric,
            drawing: &drawing,
        };
        drawn.check();
        count_features(&drawing, reached);
        drawing
    };

    let mut options = DrawingOptions {
        size: Point::new(width, 600.0),
        ..DrawingOptions::default()
    };
    let mut drawing = draw(&options);

    for (turn, click) in clicks.iter().enumerate() {
        let boxes = drawing.boxes.iter();
        let stacked: Vec<_> = boxes.filter(|found| found.stack.is_some()).collect();
        if stacked.is_empty() {
            return;
        }
        let clicked = (*click.get(&stacked)).clone();

        if turn == 1 {
            let device = *click.get(&clicked.devices);
            options.revealed.push(device);
            drawing = draw(&options);

            assert!(drawing.boxes.iter().any(|found| found.devices == [device]));
            reached.count("devices revealed");
        } else {
            let before = drawing;
            options.opened.extend(clicked.stack);
            drawing = draw(&options);

            assert_ne!(drawing, before, "opening {} did nothing", clicked.title);
            reached.count("stacks opened");
        }
    }
}

fn count_features(drawing: &TopologyDrawing, reached: &Reached) {
    reached.count("drawings");
    if drawing.boxes.iter().any(|found| found.plane == Some(1)) {
        reached.count("drawings with planes");
    }
    if drawing.frames.iter().any(|frame| frame.stack.is_some()) {
        reached.count("drawings with collapsed frames");
    }
}

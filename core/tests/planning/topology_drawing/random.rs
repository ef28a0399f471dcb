//! Draws random designs at random widths, opening stacks and revealing devices at random.

use closplan_core::design::{Fabric, apply};
use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::topology::{DrawingOptions, FabricTopology, TopologyDrawing};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::agreement::Drawn;
use crate::random_designs::{any_brief, step};
use crate::sampling::{Reached, check_property};
use crate::support::{Planned, project};

#[test]
fn every_line_and_count_agrees_with_the_port_map() {
    let clicks = vec(any::<Index>(), 3);
    let strategy = (any_brief(), vec(step(), 0..3), 360.0..2_000.0, clicks);

    let reached = check_property(
        20,
        96,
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

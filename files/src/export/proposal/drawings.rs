//! The proposal's drawings of the network.

use closplan_core::design::Fabric;
use closplan_core::presentation::canvas::Point;
use maud::{Markup, html};

use crate::export::diagram::{
    ColouredTopology, draw_scene, draw_topology, export_scene, svg_element,
};
use crate::export::wired_design::WiredDesign;

/// The room that a fabric's drawing gets. It is the 180 mm between the margins, so that the text
/// keeps its size.
const TOPOLOGY_SIZE: Point = Point::new(680.0, 380.0);

/// Renders a fabric's topology over a caption, unless the fabric has no switches.
pub fn topology_figure(wired: &WiredDesign, fabric: &Fabric) -> Markup {
    let topology = ColouredTopology::new(wired, fabric, TOPOLOGY_SIZE);

    html! {
        @if !topology.drawing.boxes.is_empty() {
            figure.network {
                (svg_element(topology.bounds(), &fabric.name, draw_topology(&topology)))
                figcaption { (fabric.name) ". " (topology.link_summary()) " " (topology.key()) }
            }
        }
    }
}

/// Renders the canvas's cards, which show how the fabrics fit together.
pub fn overview_figure(wired: &WiredDesign) -> Markup {
    let scene = export_scene(wired);
    let bounds = scene.bounds().unwrap_or_default();

    html! {
        figure.network {
            (svg_element(bounds, "The design", draw_scene(wired, &scene)))
            figcaption {
                "A card is a group of identical devices, "
                "and a line is all the links between two groups."
            }
        }
    }
}

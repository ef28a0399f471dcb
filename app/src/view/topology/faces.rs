//! Draws a device from close up: a switch's faceplate, or a server's NICs, GPUs and scale-up domain.

use closplan_core::design::Design;
use closplan_core::pipeline::measure::CageUse;
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::inspection::{DeviceFace, GpuFace};
use closplan_core::presentation::topology::{Alignment, LabelStyle};
use closplan_editor::topology::Ink;
use leptos::prelude::*;

use super::shapes::{centred_text, inked, rectangle, text};
use crate::view::card::port_paths;

/// The width of every face. The inspector shows it at about this size, and a box shrinks it.
const FACE_WIDTH: f64 = 280.0;
const FACEPLATE_HEIGHT: f64 = 28.0;
const SERVER_HEIGHT: f64 = 104.0;
/// A device with few ports has them no wider than this.
const MAX_PORT_PITCH: f64 = 22.0;

/// The room on the left of a server's rows, for their names.
const ROW_NAME_WIDTH: f64 = 54.0;
const GPU_GAP: f64 = 3.0;
/// A narrower GPU has no room for its number.
const MIN_NUMBERED_GPU_WIDTH: f64 = 13.0;

/// The rows of a server, from the top.
const COMPUTE_PORT_ROW: Rect = server_row(0.0, 13.0);
const GPU_ROW: Rect = server_row(22.0, 26.0);
const SCALE_UP_ROW: Rect = server_row(57.0, 22.0);
const OTHER_PORT_ROW: Rect = server_row(90.0, 13.0);

const fn server_row(top: f64, height: f64) -> Rect {
    Rect {
        origin: Point::new(ROW_NAME_WIDTH, top),
        size: Point::new(FACE_WIDTH - ROW_NAME_WIDTH, height),
    }
}

/// Returns the size at which a face is drawn.
pub fn face_size(face: &DeviceFace) -> Point {
    match face.gpus {
        Some(_) => Point::new(FACE_WIDTH, SERVER_HEIGHT),
        None => Point::new(FACE_WIDTH, FACEPLATE_HEIGHT),
    }
}

/// Draws a face as large as fits in an area.
pub fn face(design: &Design, face: &DeviceFace, area: Rect) -> AnyView {
    let Rect { origin, size } = area;
    let own_size = face_size(face);
    let view_box = format!("0 0 {} {}", own_size.x, own_size.y);

    // A faceplate has no text, so it may be stretched. That keeps its ports in sight in a narrow box.
    let aspect = if face.gpus.is_some() {
        "xMidYMid"
    } else {
        "none"
    };

    let shapes = match &face.gpus {
        Some(gpus) => server(design, gpus, &face.ports),
        None => {
            let plate = Rect::between(Point::default(), own_size);
            vec![ports(
                design,
                &face.ports,
                without_spare_width(plate, &face.ports),
            )]
        }
    };

    view! {
        <svg
            class="device-face"
            x=origin.x
            y=origin.y
            width=size.x
            height=size.y
            viewBox=view_box
            preserveAspectRatio=aspect
        >
            {shapes}
        </svg>
    }
    .into_any()
}

/// Draws a server's rows, each with its name.
fn server(design: &Design, gpus: &GpuFace, other_ports: &[CageUse]) -> Vec<AnyView> {
    let mut shapes = Vec::new();

    let pitch = GPU_ROW.size.x / f64::from(gpus.count);
    for gpu in 0..gpus.count {
        let area = Rect {
            origin: GPU_ROW.origin + Point::new(f64::from(gpu) * pitch, 0.0),
            size: Point::new((pitch - GPU_GAP).max(pitch / 2.0), GPU_ROW.size.y),
        };
        shapes.push(gpu_shape(gpu, area, !gpus.ports.is_empty()));
    }

    shapes.extend([
        inked(
            Ink::Neutral.name(),
            vec![ports(design, &gpus.ports, COMPUTE_PORT_ROW)],
        ),
        rectangle("domain", SCALE_UP_ROW, 5.0),
        centred_text("name", &gpus.scale_up_domain, SCALE_UP_ROW),
        ports(
            design,
            other_ports,
            without_spare_width(OTHER_PORT_ROW, other_ports),
        ),
    ]);

    let named_rows = [
        ("NICs", COMPUTE_PORT_ROW),
        ("GPUs", GPU_ROW),
        ("Scale-up", SCALE_UP_ROW),
        ("Other", OTHER_PORT_ROW),
    ];
    for (name, row) in named_rows {
        let font_size = LabelStyle::Detail.font_size();
        let at = Point::new(0.0, row.centre().y + font_size / 3.0);
        shapes.push(text("detail", name, at, Alignment::Start, font_size));
    }
    shapes
}

/// Draws a GPU with its rail's colour and number, and traces to its port and its scale-up domain.
fn gpu_shape(gpu: u32, area: Rect, has_port: bool) -> AnyView {
    let trace_top = if has_port {
        COMPUTE_PORT_ROW.bottom_right().y
    } else {
        area.origin.y
    };
    let trace = Rect::between(
        Point::new(area.centre().x - 0.75, trace_top),
        Point::new(area.centre().x + 0.75, SCALE_UP_ROW.origin.y),
    );

    let mut shapes = vec![rectangle("trace", trace, 0.0), rectangle("chip", area, 4.0)];
    if area.size.x >= MIN_NUMBERED_GPU_WIDTH {
        shapes.push(centred_text("on-chip", &(gpu + 1).to_string(), area));
    }
    inked(Ink::series(gpu).name(), shapes)
}

/// Narrows a row, so that a few ports keep the shape of ports.
fn without_spare_width(row: Rect, ports: &[CageUse]) -> Rect {
    let width = row.size.x.min(ports.len() as f64 * MAX_PORT_PITCH);

    Rect {
        size: Point::new(width, row.size.y),
        ..row
    }
}

/// Draws ports across an area.
fn ports(design: &Design, ports: &[CageUse], area: Rect) -> AnyView {
    let transform = format!("translate({} {})", area.origin.x, area.origin.y);

    view! { <g class="ports" transform=transform>{port_paths(design, ports, area.size)}</g> }
        .into_any()
}

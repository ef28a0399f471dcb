//! Draws a plot: its axes, reference lines, curve and points. Constants are in CSS pixels.

use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::charts::Plot;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::marker;
use super::theme::{ChartTheme, DrawResult};

/// The width that a label of the horizontal axis is allowed.
const X_LABEL_SPACE: f64 = 90.0;
/// The height that a label of the vertical axis is allowed.
const Y_LABEL_SPACE: f64 = 40.0;
/// The numbers of cliffs that are closer than this would overlap, so they share a caption.
const MIN_CAPTION_GAP: f64 = 28.0;
const RIGHT_MARGIN: f64 = 20.0;
const Y_LABEL_WIDTH: f64 = 76.0;
const SHADING_OPACITY: f64 = 0.16;

/// A position in the backend's pixels.
type Pixel = (i32, i32);

/// Draws a plot, and returns where each of its points is, in CSS pixels.
pub fn draw<Backend: DrawingBackend>(
    area: &DrawingArea<Backend, Shift>,
    plot: &Plot,
    theme: &ChartTheme,
) -> DrawResult<Backend, Vec<Point>> {
    let x_range = plot.x_axis.range.clone();
    match plot.x_axis.log_base {
        Some(base) => draw_on_scale(area, x_range.log_scale().base(base), plot, theme),
        None => draw_on_scale(area, x_range, plot, theme),
    }
}

/// Draws a plot on a linear or a logarithmic scale, for each of which plotters has a type.
fn draw_on_scale<Backend, XRange>(
    area: &DrawingArea<Backend, Shift>,
    x_range: XRange,
    plot: &Plot,
    theme: &ChartTheme,
) -> DrawResult<Backend, Vec<Point>>
where
    Backend: DrawingBackend,
    XRange: AsRangedCoord<Value = f64>,
    XRange::CoordDescType: Ranged<ValueType = f64> + ValueFormatter<f64>,
{
    // Above the plot go the vertical axis's title and the captions of vertical lines.
    let top_margin = if plot.y_axis.title.is_empty() {
        8.0
    } else {
        36.0
    };
    let x_label_height = if plot.x_axis.title.is_empty() {
        24.0
    } else {
        48.0
    };
    let mut chart = ChartBuilder::on(area)
        .margin_top(theme.pixels(top_margin))
        .margin_right(theme.pixels(RIGHT_MARGIN))
        .x_label_area_size(theme.pixels(x_label_height))
        .y_label_area_size(theme.pixels(Y_LABEL_WIDTH))
        .build_cartesian_2d(x_range, plot.y_axis.range.clone())?;

    // An axis gets as many labels as fit along it, within limits.
    let (width, height) = area.dim_in_pixel();
    let label_count = |length: u32, space: f64| (f64::from(length) / theme.scale / space) as usize;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .x_labels(label_count(width, X_LABEL_SPACE).clamp(4, 9))
        .y_labels(label_count(height, Y_LABEL_SPACE).clamp(5, 7))
        .set_all_tick_mark_size(theme.pixels(4.0))
        .bold_line_style(theme.stroke(theme.grid, 1.0))
        .axis_style(theme.stroke(theme.grid, 1.0))
        .label_style(theme.font().color(&theme.text))
        .x_label_formatter(&|value| plot.x_axis.tick_label(*value))
        .y_label_formatter(&|value| plot.y_axis.tick_label(*value))
        .draw()?;

    let painter = Painter {
        area,
        plot,
        theme,
        to_pixel: &|values| chart.backend_coord(&values),
    };
    painter.draw_titles()?;
    painter.draw_vertical_lines()?;
    painter.draw_levels()?;
    painter.draw_line()?;
    painter.draw_points()
}

/// Draws over the axes, in the backend's pixels.
struct Painter<'a, Backend: DrawingBackend> {
    area: &'a DrawingArea<Backend, Shift>,
    plot: &'a Plot,
    theme: &'a ChartTheme,
    to_pixel: &'a dyn Fn((f64, f64)) -> Pixel,
}

impl<Backend: DrawingBackend> Painter<'_, Backend> {
    /// Converts values to a position. A value beyond an axis is drawn at that end of the axis.
    fn pixel(&self, x: f64, y: f64) -> Pixel {
        let x_range = &self.plot.x_axis.range;
        let y_range = &self.plot.y_axis.range;

        let x = x.clamp(x_range.start, x_range.end);
        let y = y.clamp(y_range.start, y_range.end);
        (self.to_pixel)((x, y))
    }

    fn top_left(&self) -> Pixel {
        self.pixel(self.plot.x_axis.range.start, self.plot.y_axis.range.end)
    }

    fn bottom_right(&self) -> Pixel {
        self.pixel(self.plot.x_axis.range.end, self.plot.y_axis.range.start)
    }

    fn draw_text(&self, text: &str, position: Pixel, style: TextStyle) -> DrawResult<Backend> {
        if text.is_empty() {
            return Ok(());
        }
        self.area.draw_text(text, &style, position)
    }

    fn draw_dashed_line(&self, from: Pixel, to: Pixel) -> DrawResult<Backend> {
        let dash = self.theme.pixels(4.0);
        let stroke = self.theme.stroke(self.theme.reference, 1.0);
        self.area
            .draw(&DashedPathElement::new([from, to], dash, dash, stroke))
    }

    fn draw_titles(&self) -> DrawResult<Backend> {
        let Self { plot, theme, .. } = self;
        let (left, _) = self.top_left();
        let (right, bottom) = self.bottom_right();

        let above = (0, theme.pixels(8.0));
        self.draw_text(
            &plot.y_axis.title,
            above,
            theme.caption(theme.text, HPos::Left),
        )?;

        let below = ((left + right) / 2, bottom + theme.pixels(38.0));
        self.draw_text(
            &plot.x_axis.title,
            below,
            theme.caption(theme.text, HPos::Center),
        )
    }

    /// Draws the numbered cliffs, which are the steps of a sweep, and the other vertical lines.
    fn draw_vertical_lines(&self) -> DrawResult<Backend> {
        let Self { plot, theme, .. } = self;
        let (_, top) = self.top_left();
        let (_, bottom) = self.bottom_right();

        // Only the horizontal position is wanted, so any height will do.
        let column = |value: f64| self.pixel(value, 0.0).0;
        let cliffs: Vec<i32> = plot.cliffs.iter().map(|value| column(*value)).collect();
        let mut lines = number_cliffs(&cliffs, theme.pixels(MIN_CAPTION_GAP));
        for (value, caption) in &plot.vertical_lines {
            lines.push((column(*value), caption.clone()));
        }

        for (x, caption) in lines {
            self.draw_dashed_line((x, top), (x, bottom))?;
            let style = theme.caption(theme.reference, HPos::Center);
            self.draw_text(&caption, (x, top - theme.pixels(9.0)), style)?;
        }
        Ok(())
    }

    /// Draws the horizontal reference lines with their captions.
    fn draw_levels(&self) -> DrawResult<Backend> {
        let Self { plot, theme, .. } = self;
        let (left, _) = self.top_left();
        let (right, _) = self.bottom_right();

        for (value, caption) in &plot.levels {
            let (_, y) = self.pixel(plot.x_axis.range.start, *value);
            self.draw_dashed_line((left, y), (right, y))?;

            // The caption goes on the right, because a search's cheap designs crowd the left. Under
            // its line, it would lie in any shading.
            let offset = if plot.is_shaded { -8.0 } else { 10.0 };
            let style = theme.caption(theme.reference, HPos::Right);
            self.draw_text(caption, (right, y + theme.pixels(offset)), style)?;
        }
        Ok(())
    }

    /// Draws the curve, and shades the area under it if the plot asks for that.
    fn draw_line(&self) -> DrawResult<Backend> {
        let Self {
            area, plot, theme, ..
        } = self;
        let (_, bottom) = self.bottom_right();

        // A missing value breaks the line.
        for run in plot.line.split(Option::is_none) {
            let corners: Vec<Pixel> = run
                .iter()
                .flatten()
                .map(|&(x, y)| self.pixel(x, y))
                .collect();
            let [first, .., last] = corners[..] else {
                continue;
            };

            if plot.is_shaded {
                let outline = [&corners[..], &[(last.0, bottom), (first.0, bottom)]].concat();
                area.draw(&Polygon::new(
                    outline,
                    theme.accent.mix(SHADING_OPACITY).filled(),
                ))?;
            }
            area.draw(&PathElement::new(corners, theme.stroke(theme.accent, 2.0)))?;
        }
        Ok(())
    }

    /// Draws the markers, and returns where each is, in CSS pixels.
    fn draw_points(&self) -> DrawResult<Backend, Vec<Point>> {
        let mut positions = Vec::new();
        for point in &self.plot.points {
            let (x, y) = self.pixel(point.position.0, point.position.1);
            marker::draw(self.area, (x, y), point.style, self.theme)?;
            positions.push(Point::new(x.into(), y.into()) * self.theme.scale.recip());
        }
        Ok(positions)
    }
}

/// Returns each cliff's column and caption. The first of a crowd is captioned for them all, as in
/// `2–4`.
fn number_cliffs(columns: &[i32], min_gap: i32) -> Vec<(i32, String)> {
    let mut lines: Vec<(i32, String)> = Vec::new();
    let mut first_of_crowd = 0;

    for (index, &x) in columns.iter().enumerate() {
        if index > 0 && x - columns[first_of_crowd] < min_gap {
            lines[first_of_crowd].1 = format!("{}–{}", first_of_crowd + 1, index + 1);
            lines.push((x, String::new()));
        } else {
            first_of_crowd = index;
            lines.push((x, (index + 1).to_string()));
        }
    }
    lines
}

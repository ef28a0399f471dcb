//! The description of a chart. It holds no pixels and no ticks.

use std::ops::Range;

use crate::base::units::Bytes;
use crate::what_if::MetricUnit;

/// The share of a horizontal axis's span that is left free at each end.
const END_MARGIN: f64 = 0.026;
/// A vertical axis ends at this many times its highest value.
const HEADROOM: f64 = 1.1;

/// What a chart shows, in the units of its data.
#[derive(Clone, Debug, PartialEq)]
pub enum Chart {
    /// Horizontal bars, the longest first.
    Bars(Vec<Bar>),
    Plot(Box<Plot>),
}

/// One bar, with the words before and after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub label: String,
    pub value: f64,
    pub value_text: String,
}

/// A line and marked points between two axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    pub x_axis: PlotAxis,
    pub y_axis: PlotAxis,
    /// The corners of the line. `None` breaks it.
    pub line: Vec<Option<(f64, f64)>>,
    /// Whether the area under the line is shaded.
    pub is_shaded: bool,
    /// The marked points, which the user can choose. Later ones are drawn over earlier ones.
    pub points: Vec<PlotPoint>,
    /// Where the design changes by a step, from left to right. They are numbered from 1.
    pub cliffs: Vec<f64>,
    /// Vertical lines at some values of x, each with its caption.
    pub vertical_lines: Vec<(f64, String)>,
    /// Horizontal lines to read the data against, each with its caption.
    pub levels: Vec<(f64, String)>,
}

/// One axis of a plot.
#[derive(Clone, Debug, PartialEq)]
pub struct PlotAxis {
    /// The title. An empty one is left out.
    pub title: String,
    pub unit: AxisUnit,
    /// The values that the axis spans. The range is never empty.
    pub range: Range<f64>,
    /// The base of a logarithmic axis. Only a horizontal axis can have one.
    pub log_base: Option<f64>,
}

/// How an axis's values are written.
#[derive(Clone, Debug, PartialEq)]
pub enum AxisUnit {
    Metric(MetricUnit),
    Bytes,
}

/// A marked point, which the user can choose.
#[derive(Clone, Debug, PartialEq)]
pub struct PlotPoint {
    /// The index of what it stands for, such as a candidate of a search.
    pub id: usize,
    pub position: (f64, f64),
    pub label: String,
    pub style: MarkerStyle,
}

/// How a point is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerStyle {
    Plain,
    /// The design as it is, or the one to buy.
    Highlighted,
    /// It misses a target.
    MissesTarget,
    /// It has no value, and is drawn at the edge.
    NoValue,
}

impl From<Plot> for Chart {
    fn from(plot: Plot) -> Self {
        Self::Plot(Box::new(plot))
    }
}

impl Chart {
    /// The points that the user can choose. A bar chart has none.
    pub fn points(&self) -> &[PlotPoint] {
        match self {
            Self::Bars(_) => &[],
            Self::Plot(plot) => &plot.points,
        }
    }
}

impl Plot {
    /// Two axes with nothing on them.
    pub fn new(x_axis: PlotAxis, y_axis: PlotAxis) -> Self {
        Self {
            x_axis,
            y_axis,
            line: Vec::new(),
            is_shaded: false,
            points: Vec::new(),
            cliffs: Vec::new(),
            vertical_lines: Vec::new(),
            levels: Vec::new(),
        }
    }

    /// The plot's name for screen readers.
    pub fn title(&self) -> String {
        format!("{} against {}", self.y_axis.title, self.x_axis.title)
    }
}

impl PlotAxis {
    /// An axis from zero to just above the highest value, so that heights can be compared.
    pub(super) fn from_zero(
        title: &str,
        unit: AxisUnit,
        values: impl Iterator<Item = f64>,
    ) -> Self {
        let highest = values.filter(|value| value.is_finite()).fold(0.0, f64::max);
        let end = highest * HEADROOM;

        Self {
            title: title.to_owned(),
            unit,
            // With no value above zero the range would be empty, so it runs to 1.
            range: 0.0..if end.is_normal() { end } else { 1.0 },
            log_base: None,
        }
    }

    /// An axis that spans some values, with a little room at each end. Values that grow by a factor
    /// get a logarithmic axis, if they span enough powers to label one.
    pub(super) fn spanning(
        title: &str,
        unit: MetricUnit,
        values: impl Iterator<Item = f64>,
        is_geometric: bool,
    ) -> Self {
        let mut low = f64::INFINITY;
        let mut high = f64::NEG_INFINITY;
        for value in values.filter(|value| value.is_finite()) {
            low = low.min(value);
            high = high.max(value);
        }

        // One value, or none, spans nothing, so make up a range around it.
        if high - low <= high.abs() * 1e-9 {
            (low, high) = if low.is_normal() {
                (low - low.abs() / 2.0, low + low.abs() / 2.0)
            } else {
                (0.0, 1.0)
            };
        }

        let base = if unit == MetricUnit::Count { 2.0 } else { 10.0 };
        let is_logarithmic = is_geometric && low > 0.0 && high / low >= base * base;
        let range = if is_logarithmic {
            let margin = libm::pow(high / low, END_MARGIN);
            low / margin..high * margin
        } else {
            let margin = (high - low) * END_MARGIN;
            low - margin..high + margin
        };

        Self {
            title: title.to_owned(),
            unit: AxisUnit::Metric(unit),
            range,
            log_base: is_logarithmic.then_some(base),
        }
    }
}

impl AxisUnit {
    /// Writes a value with its unit.
    pub fn format(&self, value: f64) -> String {
        match self {
            Self::Metric(unit) => unit.format(value),
            Self::Bytes => Bytes(value).to_string(),
        }
    }
}

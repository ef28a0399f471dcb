//! The chart renderer, as an XML parser reads its SVG.

use std::ops::Range;

use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::charts::{AxisUnit, MarkerStyle, Plot, PlotAxis, PlotPoint};
use closplan_core::what_if::MetricUnit;
use closplan_files::chart::{ChartTheme, click_area, draw_chart};
use plotters::style::BLACK;
use plotters_svg::SVGBackend;

fn axis(unit: MetricUnit, range: Range<f64>) -> PlotAxis {
    PlotAxis {
        title: String::new(),
        unit: AxisUnit::Metric(unit),
        range,
        log_base: None,
    }
}

/// Seconds from 0 to 24, against a count.
fn plot(counts: Range<f64>, positions: &[(f64, f64)]) -> Plot {
    let point = |&position| PlotPoint {
        id: 0,
        position,
        label: String::new(),
        style: MarkerStyle::Plain,
    };
    Plot {
        points: positions.iter().map(point).collect(),
        ..Plot::new(
            axis(MetricUnit::Count, counts),
            axis(MetricUnit::Seconds, 0.0..24.0),
        )
    }
}

/// The texts of a plot of 840 by 330 CSS pixels, and where its points are.
fn draw(plot: Plot, scale: u32) -> (Vec<String>, Vec<Point>) {
    let theme = ChartTheme {
        scale: scale.into(),
        font_size: 12.0,
        text: BLACK,
        grid: BLACK,
        accent: BLACK,
        reference: BLACK,
        highlight: BLACK,
        error: BLACK,
        surface: BLACK,
    };
    let mut svg = String::new();
    let backend = SVGBackend::with_string(&mut svg, (840 * scale, 330 * scale));
    let positions = draw_chart(backend, &plot.into(), &theme).unwrap();

    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| Some(node.text()?.trim().to_owned()))
        .filter(|text| !text.is_empty());
    (texts.collect(), positions)
}

#[test]
fn ticks_are_round_and_a_count_has_no_fractions() {
    let (mut texts, _) = draw(plot(0.9..3.1, &[]), 1);

    texts.sort();

    assert_eq!(texts, ["0", "1", "10 s", "15 s", "2", "20 s", "3", "5 s"]);
}

#[test]
fn ticks_on_a_narrow_axis_have_the_digits_that_tell_them_apart() {
    let costs = axis(MetricUnit::Money("USD".to_owned()), 4.9995e6..5.0025e6);
    let tokens = axis(MetricUnit::TokenRate, 642_400.0..645_600.0);
    let (texts, _) = draw(Plot::new(costs, tokens), 1);

    let expected = [
        "642.5K", "643K", "643.5K", "644K", "644.5K", "645K", "645.5K", "$5M", "$5.001M",
    ];
    for label in expected {
        let count = texts.iter().filter(|text| *text == label).count();
        assert_eq!(count, 1, "{label} in {texts:?}");
    }
}

#[test]
fn a_tick_is_written_in_the_multiple_that_suits_it() {
    let label = |unit, range, value| axis(unit, range).tick_label(value);

    assert_eq!(
        label(MetricUnit::Watts, 9.99e5..1.001e6, 999_800.0),
        "999.8 kW"
    );
    assert_eq!(label(MetricUnit::Watts, 9.99e5..1.001e6, 1e6), "1 MW");
    assert_eq!(label(MetricUnit::Seconds, 0.0..0.01, 0.002), "2 ms");
    assert_eq!(label(MetricUnit::Seconds, 0.0..5000.0, 1000.0), "16.7 min");
    assert_eq!(label(MetricUnit::Share, 0.999..1.0, 0.9992), "99.92%");
    assert_eq!(label(MetricUnit::Ratio, 0.0..3.0, 0.5), "1:2");
    assert_eq!(label(MetricUnit::Ratio, 0.0..3.0, 1.5), "1.5:1");
}

#[test]
fn a_logarithmic_axis_gives_each_doubling_the_same_width() {
    let mut plot = plot(7.0..140.0, &[(8.0, 0.0), (32.0, 10.0), (128.0, 20.0)]);
    plot.x_axis.log_base = Some(2.0);
    let (texts, points) = draw(plot, 1);

    let [first, second] = [points[1] - points[0], points[2] - points[1]];
    assert!(first.x > 100.0 && first.y < -100.0, "{points:?}");
    assert!((first - second).length() < 3.0, "{points:?}");

    for power in ["8", "16", "32", "64", "128"] {
        assert!(texts.iter().any(|text| text == power), "{texts:?}");
    }
}

#[test]
fn a_dense_screen_has_its_points_at_the_same_css_pixels() {
    let [plain, dense] = [1, 2].map(|scale| draw(plot(0.0..10.0, &[(7.0, 9.0)]), scale).1[0]);

    assert!((plain - dense).length() < 2.0, "{plain:?} {dense:?}");
}

#[test]
fn captions_stay_text_and_crowded_cliffs_share_one() {
    let markup = "</text><script>&";
    let mut plot = plot(0.0..1000.0, &[]);
    plot.levels = vec![(10.0, markup.to_owned())];
    plot.cliffs = vec![100.0, 500.0, 505.0, 510.0, 900.0];
    let (texts, _) = draw(plot, 1);

    for caption in [markup, "1", "2–4", "5"] {
        assert!(texts.iter().any(|text| text == caption), "{texts:?}");
    }
}

#[test]
fn a_click_between_two_close_points_goes_to_the_nearer() {
    let points = [200.0, 206.0, 400.0].map(|x| Point::new(x, 100.0));
    let reach = |point: Point| {
        let across = click_area(point, &points)
            .into_iter()
            .map(|corner| point.x + corner.x);
        (
            across.clone().fold(f64::MAX, f64::min),
            across.fold(f64::MIN, f64::max),
        )
    };

    assert_eq!(
        points.map(reach),
        [(190.0, 203.0), (203.0, 216.0), (390.0, 410.0)]
    );
}

//! How oversubscription ratios are compared.

use closplan_core::what_if::{BetterWhen, Metric, MetricUnit};

fn ratio(value: f64) -> Metric {
    Metric {
        key: "ratio".to_owned(),
        label: "Oversubscription".to_owned(),
        unit: MetricUnit::Ratio,
        better: BetterWhen::Lower,
        value: Ok(value),
        remark: String::new(),
        bandwidth: None,
        is_of_job: false,
    }
}

#[test]
fn ratios_up_to_one_to_one_are_equally_good() {
    for (before, after) in [(0.5, 1.0), (1.0, 0.5), (0.25, 0.5)] {
        assert_eq!(ratio(after).change_text_from(&ratio(before)), None);
        assert_eq!(ratio(after).is_worse_than(&ratio(before)), None);
    }

    assert_eq!(ratio(2.0).is_worse_than(&ratio(0.5)), Some(true));
    assert_eq!(ratio(2.0).change_text_from(&ratio(0.5)), None);
    assert_eq!(ratio(2.0).change_text_from(&ratio(1.0)).unwrap(), "+100%");
}

//! How quantities print, and the arithmetic between them.

use closplan_core::base::units::{
    ByteRate, Bytes, Gbps, Money, Ratio, Seconds, Watts, format_thousands,
};

#[test]
fn quantities_print_in_the_units_people_use() {
    assert_eq!((Gbps(400) * 512).to_string(), "204.8 Tb/s");
    assert_eq!(Gbps(400).byte_rate().to_string(), "50 GB/s");
    assert_eq!(Bytes(405e9 * 14.0).to_string(), "5.67 TB");
    assert_eq!(Seconds(0.020_48).to_string(), "20.5 ms");
    assert_eq!(Seconds(900.0).to_string(), "15 min");
    assert_eq!(Watts(999_900.0).to_string(), "1 MW");
    assert_eq!(Money(3_100_000.0).to_string(), "$3.1M");
    assert_eq!(Ratio(0.24).to_string(), "< 1:1");
    assert_eq!(Ratio(0.999).to_string(), "1:1");
    assert_eq!(Ratio(0.5).exact(), "1:2");
    assert_eq!(Ratio(4.0 / 3.0).exact(), "1.33:1");
    assert_eq!(format_thousands(1_234_567_u32), "1,234,567");
}

#[test]
fn arithmetic_gives_the_unit_of_its_result() {
    let size = Bytes(600.0);
    let rate = ByteRate(50.0);
    let time = Seconds(12.0);

    assert_eq!(size / rate, time);
    assert_eq!(size / time, rate);
    assert_eq!(rate * time, size);
    assert_eq!(size / Bytes(200.0), 3.0);
    assert_eq!(size * 0.5 - size / 4.0, Bytes(150.0));
    assert_eq!(time.min(Seconds(5.0)), Seconds(5.0));
    assert_eq!(time.max(Seconds(5.0)), time);
}

#[test]
fn uplinks_round_up_unless_the_ratio_was_itself_rounded() {
    let down = Gbps(400) * 32;
    assert_eq!(Ratio(3.0).uplinks_for(down, Gbps(400)), 11);
    assert_eq!(Ratio(1.33).uplinks_for(down, Gbps(400)), 24);
    assert_eq!(Ratio::ONE.uplinks_for(Gbps(48), Gbps(100)), 1);
}

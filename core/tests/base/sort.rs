//! The shared sorts give the order that the standard library's stable sort gives.

use closplan_core::base::sort;

const MAX_LENGTH: u32 = 6;
const KEY_COUNT: u32 = 4;

/// The list whose keys are the digits of `number`. Each key is paired with its position, which shows
/// whether equal keys kept their order.
fn keys_with_positions(number: u32, length: u32) -> Vec<(u32, u32)> {
    (0..length)
        .map(|position| (number / KEY_COUNT.pow(position) % KEY_COUNT, position))
        .collect()
}

#[test]
fn every_short_list_is_sorted_and_equal_keys_keep_their_order() {
    for length in 0..=MAX_LENGTH {
        for number in 0..KEY_COUNT.pow(length) {
            let unsorted = keys_with_positions(number, length);
            let mut expected = unsorted.clone();
            expected.sort_by_key(|(key, _)| *key);

            let mut by_key = unsorted.clone();
            sort::by_key(&mut by_key, |(key, _)| *key);
            assert_eq!(by_key, expected);

            let mut by_cached_key = unsorted.clone();
            sort::by_cached_key(&mut by_cached_key, |(key, _)| *key);
            assert_eq!(by_cached_key, expected);

            let mut ascending = unsorted;
            sort::ascending(&mut ascending);
            assert_eq!(ascending, expected);
        }
    }
}

//! Seeded mutations of sound input. What a guided run finds is tested beside its reader.

use std::panic::catch_unwind;
use std::thread;

use closplan_fuzz::{READERS, Reader, mutate};

/// The mutations tried on each reader, unless the variable `MUTATIONS` gives another number.
const TRIES: u64 = 300;

#[test]
fn no_reader_panics_on_mutated_input() {
    let tries = std::env::var("MUTATIONS").map_or(TRIES, |tries| tries.parse().unwrap());

    // This is the last test to run, so on one thread it would leave the other cores idle.
    thread::scope(|scope| {
        for reader in &READERS {
            scope.spawn(move || check_reader(reader, tries));
        }
    });
}

/// Checks that a reader accepts its seeds, and survives some mutations of them.
fn check_reader(reader: &Reader, tries: u64) {
    let name = reader.name;
    let seeds = (reader.seeds)();
    for (index, seed) in seeds.iter().enumerate() {
        assert!((reader.read)(seed), "{name} refuses its seed {index}");
    }

    let mut refused = 0;
    let mut panics = Vec::new();
    for (number, seed) in (0..tries).zip(seeds.iter().cycle()) {
        match catch_unwind(|| (reader.read)(&mutate(seed, number))) {
            Ok(true) => {}
            Ok(false) => refused += 1,
            Err(_) => panics.push(number),
        }
    }
    assert!(panics.is_empty(), "{name} panics on mutations {panics:?}");

    // If none or all are refused, the mutations are too weak or too strong to test anything.
    assert!(
        (1..tries).contains(&refused),
        "{name} refused {refused} of {tries}"
    );
}

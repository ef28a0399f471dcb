//! Stable sorts that share one copy of the standard library's.
//!
//! Each use of `slice::sort_by` compiles the whole algorithm again, and adds it to the page's
//! download. These functions sort positions instead, whatever the items are, and then move the items
//! to match. That is slower, so code that sorts every flow or link uses the slice's own methods.

use std::cmp::Ordering;

/// Sorts items into their natural order.
pub fn ascending<T: Ord>(items: &mut [T]) {
    by(items, T::cmp);
}

/// Sorts items as `slice::sort_by` does.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let compare_at = |left: usize, right: usize| compare(&items[left], &items[right]);
    let sources = sorted_positions(items.len(), &compare_at);
    rearrange(sources, &mut |left, right| items.swap(left, right));
}

/// Sorts items as `slice::sort_by_key` does.
pub fn by_key<T, K: Ord>(items: &mut [T], key_of: impl Fn(&T) -> K) {
    by(items, |left, right| key_of(left).cmp(&key_of(right)));
}

/// Sorts items by a key that is costly to work out, and works it out once for each.
pub fn by_cached_key<T, K: Ord>(items: &mut [T], key_of: impl Fn(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key_of).collect();
    let sources = sorted_positions(keys.len(), &|left, right| keys[left].cmp(&keys[right]));
    rearrange(sources, &mut |left, right| items.swap(left, right));
}

/// The positions below `count`, in the order of their items.
fn sorted_positions(count: usize, compare_at: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by(|left, right| compare_at(*left, *right));
    positions
}

/// Swaps items until each position holds the item that was at `sources[position]`.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        // The item from `start` is passed along until it reaches the position that wants it. A
        // position that is settled becomes its own source, so that it is left alone afterwards.
        let mut position = start;
        while sources[position] != start {
            let source = sources[position];
            swap(position, source);
            sources[position] = position;
            position = source;
        }
        sources[position] = position;
    }
}

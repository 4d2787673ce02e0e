//! One stable merge sort for all types. It takes comparisons that can fail or be inconsistent, as Python's can.
//!
//! The standard library's sort is also compiled anew for each call, which the playground's download cannot afford.

use super::Result;

/// The positions of `count` items, in sorted order. `precedes` tells whether one must come before another.
pub fn sorted_positions(count: usize, precedes: &dyn Fn(usize, usize) -> Result<bool>) -> Result<Vec<usize>> {
    let mut positions: Vec<usize> = (0..count).collect();
    let mut merged = Vec::with_capacity(count);
    let mut run = 1;
    while run < count {
        for pair in positions.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([a, ..], [b, ..]) = (left, right) {
                let side = if precedes(*b, *a)? { &mut right } else { &mut left };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut positions, &mut merged);
        merged.clear();
        run *= 2;
    }
    Ok(positions)
}

pub trait OrderBy<T> {
    /// As `sort_by_cached_key`.
    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    /// As `sort_by`, with whether one item must come before another.
    fn order_with(&mut self, precedes: impl Fn(&T, &T) -> bool);

    /// As `sort`.
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_with(T::lt);
    }
}

impl<T> OrderBy<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        if keys.is_sorted() {
            return;
        }
        let positions = sorted_positions(keys.len(), &|a, b| Ok(keys[a] < keys[b])).unwrap_or_default();
        rearrange(positions, &mut |a, b| self.swap(a, b));
    }

    fn order_with(&mut self, precedes: impl Fn(&T, &T) -> bool) {
        let positions = sorted_positions(self.len(), &|a, b| Ok(precedes(&self[a], &self[b]))).unwrap_or_default();
        rearrange(positions, &mut |a, b| self.swap(a, b));
    }
}

/// The items in order, each once. To collect a `BTreeSet` would call the standard sort.
pub fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.order();
    items.dedup();
    items
}

/// Brings the item at `sources[place]` to each place, one cycle of swaps after another.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn it_gives_the_order_of_the_standard_stable_sort(keys in proptest::collection::vec(0..6_u8, 0..40)) {
        let mut ours: Vec<_> = keys.into_iter().enumerate().collect();
        let mut theirs = ours.clone();
        ours.order_by(|(_, key)| *key);
        theirs.sort_by_key(|(_, key)| *key);
        proptest::prop_assert_eq!(ours, theirs);
    }
}

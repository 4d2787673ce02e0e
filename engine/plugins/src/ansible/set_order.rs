//! The order in which CPython walks a set of integers, which the set filters show from ansible-core 2.16 on.
//!
//! Strings have no such order: Python salts their hashes afresh in every run.

#[derive(Clone, Copy, PartialEq)]
enum TableSlot {
    Empty,
    Removed,
    Holds(i64),
}

#[derive(Clone)]
pub(super) struct IntegerSet {
    slots: Vec<TableSlot>,
    used: usize,
    /// Slots that are not empty.
    filled: usize,
}

impl FromIterator<i64> for IntegerSet {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        let mut set = Self::with_room(0);
        numbers.into_iter().for_each(|number| set.add(number));
        set
    }
}

impl IntegerSet {
    fn with_room(count: usize) -> Self {
        Self { slots: vec![TableSlot::Empty; (count + 1).next_power_of_two().max(8)], used: 0, filled: 0 }
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.slots.iter().filter_map(|slot| if let TableSlot::Holds(number) = slot { Some(*number) } else { None })
    }

    /// The slot that holds a number, else the one that would take it.
    fn slot_of(&self, number: i64) -> usize {
        let mask = self.slots.len() as u64 - 1;
        let hash = number % ((1 << 61) - 1);
        let mut perturbation = (if hash == -1 { -2 } else { hash }) as u64;
        let (mut start, mut vacated) = (perturbation & mask, None);
        loop {
            let neighbours = if start + 9 <= mask { 9 } else { 0 };
            for at in (start..=start + neighbours).map(|at| at as usize) {
                match self.slots[at] {
                    TableSlot::Empty => return vacated.unwrap_or(at),
                    TableSlot::Removed => vacated = Some(at),
                    TableSlot::Holds(held) if held == number => return at,
                    TableSlot::Holds(_) => {}
                }
            }
            perturbation >>= 5;
            start = (start * 5 + 1 + perturbation) & mask;
        }
    }

    fn has(&self, number: i64) -> bool {
        self.slots[self.slot_of(number)] == TableSlot::Holds(number)
    }

    fn is_crowded_by(&self, more: usize) -> bool {
        (self.filled + more) * 5 >= (self.slots.len() - 1) * 3
    }

    fn place(&mut self, number: i64) {
        let at = self.slot_of(number);
        let before = std::mem::replace(&mut self.slots[at], TableSlot::Holds(number));
        self.used += usize::from(before != TableSlot::Holds(number));
        self.filled += usize::from(before == TableSlot::Empty);
    }

    fn resize(&mut self, count: usize) {
        let old = std::mem::replace(self, Self::with_room(count));
        old.iter().for_each(|number| self.place(number));
    }

    fn add(&mut self, number: i64) {
        self.place(number);
        if self.is_crowded_by(0) {
            self.resize(self.used * if self.used > 50_000 { 2 } else { 4 });
        }
    }

    fn remove(&mut self, number: i64) -> bool {
        let (at, is_held) = (self.slot_of(number), self.has(number));
        if is_held {
            self.slots[at] = TableSlot::Removed;
            self.used -= 1;
        }
        is_held
    }

    fn merged(mut self, other: &Self) -> Self {
        if self.is_crowded_by(other.used) {
            self.resize((self.used + other.used) * 2);
        }
        if self.filled == 0 && self.slots.len() == other.slots.len() {
            return other.clone();
        }
        other.iter().for_each(|number| self.add(number));
        self
    }

    fn copy(&self) -> Self {
        Self::with_room(0).merged(self)
    }

    pub fn union(&self, other: &Self) -> Self {
        self.copy().merged(other)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let (larger, smaller) = if other.used > self.used { (other, self) } else { (self, other) };
        smaller.iter().filter(|number| larger.has(*number)).collect()
    }

    pub fn difference(&self, other: &Self) -> Self {
        if self.used / 4 <= other.used {
            return self.iter().filter(|number| !other.has(*number)).collect();
        }
        let mut rest = self.copy();
        other.iter().for_each(|number| _ = rest.remove(number));
        rest
    }

    pub fn symmetric_difference(&self, other: &Self) -> Self {
        let mut result = other.copy();
        for number in self.iter() {
            if !result.remove(number) {
                result.add(number);
            }
        }
        result
    }
}

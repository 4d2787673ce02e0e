//! Measures how far a search reads.
//!
//! A search may read far past the match that it finds: `a*b|a` reads a whole row of `a` for each of them. The regular
//! expression does not tell, so now and then an automaton of the same pattern is walked by hand.

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};

pub(super) struct Reach {
    automaton: DFA,
    cache: Cache,
}

impl Reach {
    /// `None` for a pattern that needs backtracking, which has its own limit.
    pub fn of(pattern: &str) -> Option<Self> {
        let automaton = DFA::builder().configure(DFA::config().unicode_word_boundary(true)).build(pattern).ok()?;
        Some(Self { cache: automaton.create_cache(), automaton })
    }

    /// The bytes that a search from `start` reads.
    pub fn bytes_from(&mut self, text: &str, start: usize) -> usize {
        let input = Input::new(text).range(start..);
        let Ok(mut state) = self.automaton.start_state_forward(&mut self.cache, &input) else { return 0 };
        for (count, byte) in text.as_bytes()[start..].iter().enumerate() {
            match self.automaton.next_state(&mut self.cache, state, *byte) {
                Ok(next) if !next.is_dead() && !next.is_quit() => state = next,
                _ => return count,
            }
        }
        text.len() - start
    }
}

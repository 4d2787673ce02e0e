//! Threads with the stack that the engine needs. If the system grants none, the work is done on the calling thread.

use std::num::NonZero;
use std::{panic, thread};

use kjinja_engine::Session;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Threads that last as long as this does.
pub struct Workers(Option<ThreadPool>);

impl Workers {
    /// One thread for each core, and no more than `most`. For a single one, the calling thread serves.
    pub fn start(most: usize) -> Self {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(most);
        if threads <= 1 {
            return Self(None);
        }
        Self(ThreadPoolBuilder::new().num_threads(threads).stack_size(Session::STACK_SIZE).build().ok())
    }

    /// The results keep the order of their items.
    pub fn map<'a, T: Sync, R: Send>(&self, items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
        let Some(pool) = &self.0 else { return items.iter().map(work).collect() };
        // Runs differ much in length, so a free thread may take any single one.
        pool.install(|| items.par_iter().with_max_len(1).map(&work).collect())
    }
}

pub fn with_engine_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| match thread::Builder::new().stack_size(Session::STACK_SIZE).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(_) => work(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        let numbers: Vec<u32> = (0..1000).collect();
        let results = super::Workers::start(numbers.len()).map(&numbers, |number| number + 1);
        assert_eq!(results, (1..=1000).collect::<Vec<_>>());
    }
}

//! Threads with the stack that the engine needs.

use std::cell::LazyCell;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};
use std::{panic, thread};

use kjinja_engine::Session;

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(Session::STACK_SIZE).spawn_scoped(scope, work).ok()
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Runs `work` on a thread of its own, or on this one if the system grants no other.
pub fn with_engine_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| spawn(scope, &work).map_or_else(&work, join))
}

/// Maps items on this thread and on one more for each further core. The results keep the items' order.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    if let [only] = items {
        return vec![work(only)];
    }
    let next = AtomicUsize::new(0);
    let take_items = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let threads = cores().min(items.len());
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..threads).filter_map(|_| spawn(scope, take_items)).collect();
        let mut results = take_items();
        results.extend(others.into_iter().flat_map(join));
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Gives `drive` a function like [`map`], whose threads last until it returns and each keep the state that `start` made.
pub fn with_pool<S, T: Send, R: Send, O>(
    start: impl Fn() -> S + Sync,
    work: impl Fn(&S, T) -> R + Sync,
    drive: impl FnOnce(&dyn Fn(Vec<T>) -> Vec<R>) -> O,
) -> O {
    let ((orders, queue), (results, finished)) = (mpsc::channel(), mpsc::channel());
    let queue = Mutex::new(queue);
    let serve = || {
        let state = LazyCell::new(&start);
        for (index, item) in std::iter::from_fn(|| queue.lock().ok()?.recv().ok()) {
            let _ = results.send((index, panic::catch_unwind(panic::AssertUnwindSafe(|| work(&state, item)))));
        }
    };
    thread::scope(|scope| {
        if (0..cores()).filter_map(|_| spawn(scope, serve)).count() == 0 {
            let state = start();
            return drive(&|items| items.into_iter().map(|item| work(&state, item)).collect());
        }
        // The threads end when this is dropped.
        let orders = orders;
        drive(&|items| {
            let count = items.into_iter().enumerate().filter_map(|order| orders.send(order).ok()).count();
            let mut results: Vec<(usize, _)> = finished.iter().take(count).collect();
            results.sort_by_key(|(index, _)| *index);
            results.into_iter().map(|(_, it)| it.unwrap_or_else(|payload| panic::resume_unwind(payload))).collect()
        })
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        let numbers: Vec<u32> = (0..1000).collect();
        assert_eq!(super::map(&numbers, |number| number + 1), (1..=1000).collect::<Vec<_>>());
    }
}

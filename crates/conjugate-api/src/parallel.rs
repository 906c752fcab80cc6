//! Work shared among the threads of the current pool.
//!
//! rayon's code is compiled afresh for every closure that it is given. Code that is written once for every pair comes
//! through here, where it is compiled once.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(work);
}

/// Maps each of a few large `items`, and gives the outcomes in their order.
pub fn map<T: Send, U: Send>(items: impl IntoIterator<Item = T>, map: impl Fn(T) -> U + Sync) -> Vec<U> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each(slots.len(), &|index| {
        let (item, outcome) = &mut *slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        *outcome = item.take().map(&map);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// Does two things at once.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let mut a = None;
    let mut b = None;
    let tasks: [Box<dyn FnOnce() + Send>; 2] =
        [Box::new(|| a = Some(first())), Box::new(|| b = Some(second()))];
    map(tasks, |task| task());
    a.zip(b).expect("both have run")
}

/// The numbers up to `count`, in ranges of at most `size`.
pub fn ranges(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

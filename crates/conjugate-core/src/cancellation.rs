//! Stopping long work, and sharing it among threads.

use std::fmt::{self, Debug};
use std::sync::{Arc, OnceLock};

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use crate::error::{Error, ErrorKind, Result};
use crate::numeric::effort::{self, Hook};

/// Tells long work when to stop. The default never does.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// use conjugate_core::Cancellation;
///
/// let deadline = Instant::now() + Duration::from_secs(30);
/// let cancellation = Cancellation::when(move || Instant::now() > deadline);
/// assert!(cancellation.check().is_ok());
/// ```
#[derive(Clone, Default)]
pub struct Cancellation(Option<Hook>);

impl Cancellation {
    /// Stops the work once `is_due` is true. It is called often, from any thread, and must then stay true.
    pub fn when(is_due: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(is_due)))
    }

    /// Fails with [`ErrorKind::Cancelled`] once the work should stop.
    pub fn check(&self) -> Result<()> {
        match &self.0 {
            Some(is_due) if is_due() => Err(Error::new(ErrorKind::Cancelled, "the work was cancelled")),
            _ => Ok(()),
        }
    }

    /// Runs `work`, and stops any search or integral in it, such as a mixture's quantile or a layer, when that is due.
    ///
    /// The watch is on this thread. So `work` must not itself wait on a pool of threads: the pool could lend the
    /// thread to other work, which would be stopped too. This crate's own fits are safe, since they lift the watch.
    ///
    /// ```
    /// use conjugate_core::distribution::{Distribution, Gamma};
    /// use conjugate_core::{Cancellation, ErrorKind};
    ///
    /// let losses = Gamma::new(2.0, 0.001)?;
    /// let stopped = Cancellation::when(|| true).watch(|| losses.layer(5000.0, Some(100.0)));
    /// assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok::<(), conjugate_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Cancelled`], in place of whatever the work gave after it was told to stop.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let outcome = effort::watched(self.0.clone(), work);
        self.check().map(|()| outcome)
    }

    /// The cancellation whose [`watch`](Self::watch) this thread is in, for a long loop of your own to check.
    pub fn watching() -> Self {
        Self(effort::hook())
    }
}

impl Debug for Cancellation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cancellation").finish_non_exhaustive()
    }
}

/// The items in each block of [`in_blocks`].
pub(crate) const BLOCK: usize = 4096;

/// Maps fixed blocks of `items`. The blocks, and so any sum over them, do not depend on the number of threads.
pub(crate) fn in_blocks<T: Sync, U: Send + Sync>(
    items: &[T],
    cancellation: &Cancellation,
    map: impl Fn(&[T]) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    in_blocks_of(BLOCK, items, cancellation, map)
}

/// The same as [`in_blocks`], for blocks of another `size`.
pub(crate) fn in_blocks_of<T: Sync, U: Send + Sync>(
    size: usize,
    items: &[T],
    cancellation: &Cancellation,
    map: impl Fn(&[T]) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    // Keeping every result makes the error, too, the same on any run.
    let results: Vec<OnceLock<Result<U>>> = items.chunks(size).map(|_| OnceLock::new()).collect();
    for_each(results.len(), &|index| {
        let block = &items[index * size..items.len().min((index + 1) * size)];
        results[index].get_or_init(|| cancellation.check().and_then(|()| map(block)));
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// It is not generic, since rayon's code is slow to compile.
fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "rayon")]
    let indices = (0..count).into_par_iter();
    #[cfg(not(feature = "rayon"))]
    let indices = 0..count;
    // Any watch is lifted, since the pool may lend this thread to other work.
    effort::watched(None, || indices.for_each(work));
}

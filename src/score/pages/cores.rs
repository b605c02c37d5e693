//! Sharing work among the cores.

use rayon::prelude::*;

/// The results are in the order of the items. Starting the threads costs more than a small page does, so they are
/// started only when there is something to share.
pub(super) fn map_on_all_cores<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    let items = Vec::from_iter(items);
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    items.into_par_iter().map(work).collect()
}

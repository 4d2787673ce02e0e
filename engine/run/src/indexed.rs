//! Tables by the index of a host or a name, both of which can appear at any time in a run.

/// The entry at `index`. The table grows to hold it, with default values.
#[inline]
pub(crate) fn entry_at<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if table.len() <= index {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}

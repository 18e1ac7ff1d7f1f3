//! Turns one item into a family of records: the item and its children, recursively.

mod family;
pub mod isolation;

pub use family::{Extractor, Keeper, Settings};

//! Turns one item into a family of records: the item and its children, recursively.

mod family;
mod file_types;
pub mod isolation;
mod journal;
mod stubs;

pub use family::{Extractor, Keeper, Settings};
pub use file_types::FileTypes;
pub use journal::JOURNAL_REPORT;
pub use stubs::stub_problem;

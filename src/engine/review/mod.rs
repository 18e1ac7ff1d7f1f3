//! Cutting a search down and marking what matters.

mod duplicates;
mod notes;
mod overview;
mod reviewer;
mod saved_searches;
mod tags;
mod terms;
mod threads;

pub use duplicates::{Copies, Selection};
pub(super) use reviewer::Confinement;
pub use reviewer::Reviewer;
pub use tags::{TagCount, Target};
pub use terms::{TermCounts, TermReport};
pub use threads::ThreadLine;

//! The parts that screens are made of. Each draws only what is in view.

mod cells;
mod chart;
mod completion;
mod cursor;
mod editor;
mod pager;
mod table;

pub use cells::{count, marks_note, narrowed, size};
pub use chart::{bar, histogram_bar, sparkline};
pub use completion::{Candidate, Completion};
pub use cursor::{Cursor, Step};
pub use editor::Editor;
pub use pager::Pager;
pub use table::{Column, Row, Table};

//! The vocabulary that every layer shares. Nothing here does input or output.

mod date;
mod digest;
mod failure;
mod field;
mod fields;
mod folder;
mod limits;
mod party;
mod placement;
mod problem;
mod record;
mod screen_text;
mod well_known;

pub use date::{Time, document_date};
pub use digest::Digest;
pub use failure::{Cause, Failure};
pub use field::{Field, FieldGroup, FieldType};
pub use fields::{Fields, Value};
pub use folder::{FolderPath, fold_name};
pub use limits::Limits;
pub use party::{Party, Role};
pub use placement::{Inclusion, Placement, Wrapping, inflate};
pub use problem::{Problem, ProblemCode};
pub use record::{Draft, Kind, Record, RecordId};
pub use screen_text::ScreenText;
pub use well_known::WellKnown;

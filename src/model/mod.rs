//! The vocabulary that every layer shares. Nothing here does input or output.

mod date;
mod digest;
mod failure;
mod field;
mod fields;
mod folder;
mod limits;
mod links;
mod party;
mod place;
mod placement;
mod problem;
mod record;
mod screen_text;
mod state;
mod well_known;
mod wording;

pub use date::{Time, document_date};
pub use digest::Digest;
pub use failure::{Cause, Failure};
pub use field::{Field, FieldGroup, FieldType};
pub use fields::{Fields, Value};
pub use folder::{FolderPath, fold_name};
pub use limits::Limits;
pub use links::Links;
pub use party::{Party, Role};
pub use place::{Place, describe_place};
pub use placement::{Inclusion, Placement, Wrapping, inflate};
pub use problem::{Problem, ProblemCode};
pub use record::{Draft, Kind, Record, RecordId};
pub use screen_text::ScreenText;
pub use state::{Control, Counts, JobState, RunState};
pub use well_known::WellKnown;
pub use wording::{byte_size, plural, thousands};

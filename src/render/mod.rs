//! Records as people see them: the preview, and a page of HTML.

mod css;
mod deadline;
mod heading;
mod outline;
mod page;
mod pictures;
mod plain;
mod sanitize;
pub mod styled;
mod table;

pub use heading::heading;
pub use page::{page, page_with, visible};
pub use plain::plain_body;
pub use table::{is_number, table};

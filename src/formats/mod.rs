//! File formats: bytes in, values out. Nothing here knows about archives or sources.

pub(crate) mod ber;
pub(crate) mod binary;
pub mod charset;
mod compound;
pub mod container;
pub(crate) mod document;
mod format;
pub mod html;
pub mod mbox;
pub mod mime;
pub mod notes;
pub mod outlook;
mod packager;
mod reader;
mod repetition;
pub mod rtf;

pub use format::Format;
pub use reader::{Body, Context, Part, Parts, Picture, Reading, body, read};

//! mailkeep archives mail, proves that nothing is missing, and takes it apart.
//!
//! Dependencies point downward only; `docs/architecture.md` has the map.

pub mod cli;
pub mod config;
pub mod engine;
pub mod export;
pub mod extract;
pub mod formats;
pub mod model;
pub mod policy;
pub mod query;
pub mod render;
pub mod source;
pub mod store;
pub mod tui;

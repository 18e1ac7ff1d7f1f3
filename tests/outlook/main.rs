//! PST, OST, MSG and TNEF. The fixtures come from the writer of `make-pst`.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;
#[path = "../../examples/make-pst/writer/mod.rs"]
mod writer;

mod completeness;
mod damage;
mod fixture;
mod items;
mod originals;
mod outside;
mod text;
mod tnef;
mod to_mime;

//! PST, OST, MSG and TNEF. The fixtures come from the writer of `make-pst`.
#![allow(clippy::unwrap_used)]

#[path = "../../examples/make-pst/convert.rs"]
mod convert;
#[path = "../../examples/make-pst/maildirs.rs"]
mod maildirs;
#[path = "../support/mod.rs"]
mod support;
#[path = "../../examples/make-pst/writer/mod.rs"]
mod writer;

mod completeness;
mod damage;
mod fixture;
mod items;
mod make_pst;
mod nested;
mod originals;
mod outside;
mod text;
mod tnef;
mod to_mime;

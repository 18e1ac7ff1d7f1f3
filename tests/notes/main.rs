//! Notes databases and DXL. The fixtures come from the writer of `make-nsf`.
#![allow(clippy::unwrap_used)]

#[path = "../containers/mutation.rs"]
mod mutation;
#[path = "../support/mod.rs"]
mod support;
#[path = "../../examples/make-nsf/writer/mod.rs"]
mod writer;

mod attachments;
mod bodies;
mod completeness;
mod damage;
mod documents;
mod dxl;
mod fixture;
mod folders;
mod lmbcs;
mod replicas;
mod samples;

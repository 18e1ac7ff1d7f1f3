//! Makes a Notes database of Maildirs, as input for benchmarks.
//!
//!     cargo run --release --example make-nsf -- DIR OUT.nsf

mod convert;
mod writer;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use writer::{Note, Writer};

/// Turns every Maildir below DIR into a folder of a new database.
#[derive(Parser)]
struct Arguments {
    dir: PathBuf,
    out: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { dir, out } = Arguments::parse();
    let file = File::create(&out).with_context(|| format!("cannot create {}", out.display()))?;
    let mut writer = Writer::new(BufWriter::with_capacity(1 << 20, file))?;
    let (mut waiting, mut folders) = (vec![dir.clone()], BTreeMap::<String, Vec<u32>>::new());
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            let entries = fs::read_dir(&path)?.map(|entry| Ok(entry?.path()));
            let mut entries = entries.collect::<anyhow::Result<Vec<_>>>()?;
            entries.sort_by(|one, other| other.cmp(one));
            waiting.extend(entries);
        } else if let Some(part) = path.parent().filter(|part| part.ends_with("cur") || part.ends_with("new")) {
            let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let id = writer.add(&convert::memo(&bytes, writer.documents.len() as u64))?;
            let title = part.with_file_name("").strip_prefix(&dir)?.to_string_lossy().replace('/', "\\");
            folders.entry(if title.is_empty() { "($Inbox)".to_owned() } else { title }).or_default().push(id);
        }
    }
    for ((title, members), unid) in folders.iter().zip(1..) {
        writer.add(&Note::folder(unid, title, members))?;
    }
    let count = writer.documents.len();
    writer.finish()?;
    println!("{count} messages, {} bytes", fs::metadata(&out)?.len());
    Ok(())
}

//! Makes a PST of Maildirs, as input for benchmarks, and times reading one.
//!
//!     cargo run --release --example make-pst -- DIR OUT.pst
//!     cargo run --release --example make-pst -- --read IN.pst

mod convert;
mod maildirs;
mod timing;
mod writer;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use maildirs::{add_directory, name_of};
use mailkeep::formats::outlook::pst::{Cipher, Layout};
use writer::{Format, TOP, Writer};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns every Maildir below DIR into a folder of a new store.
#[derive(Parser)]
struct Arguments {
    #[arg(required_unless_present = "read")]
    dir: Option<PathBuf>,
    /// The store to write. A name that ends in `.ost` makes an OST
    #[arg(required_unless_present = "read")]
    out: Option<PathBuf>,
    /// ansi, unicode, or wide: the compressed layout of Outlook 2013's OST
    #[arg(long, default_value = "unicode")]
    layout: Layout,
    /// none, permutative or cyclic
    #[arg(long, default_value = "permutative")]
    cipher: Cipher,
    /// Write nothing: read every item and attachment of this store, and print the time
    #[arg(long, value_name = "FILE", conflicts_with = "dir")]
    read: Option<PathBuf>,
    /// How many threads `--read` uses
    #[arg(long, default_value = "1")]
    threads: std::num::NonZeroUsize,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let (Some(dir), Some(path)) = (arguments.dir, arguments.out) else {
        return timing::read_all(&arguments.read.unwrap_or_default(), arguments.threads.get());
    };
    let is_ost = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ost"));
    anyhow::ensure!(dir.is_dir(), "{} is no directory", dir.display());
    let file = File::create(&path).with_context(|| format!("cannot create {}", path.display()))?;
    let mut out = BufWriter::with_capacity(1 << 20, file);
    let format = Format { layout: arguments.layout, cipher: arguments.cipher, is_ost };
    let mut writer = Writer::new(&mut out, &name_of(&dir), format);
    let count = add_directory(&mut writer, TOP, &dir)?;
    writer.finish()?;
    println!("{count} messages, {} bytes", fs::metadata(&path)?.len());
    Ok(())
}

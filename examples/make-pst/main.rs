//! Makes a PST of Maildirs, as input for benchmarks, and times reading one.
//!
//!     cargo run --release --example make-pst -- DIR OUT.pst
//!     cargo run --release --example make-pst -- --read IN.pst

mod convert;
mod timing;
mod writer;

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Parser;
use mailkeep::formats::outlook::mapi::Key;
use mailkeep::formats::outlook::pst::{Cipher, Layout};
use mailkeep::model::WellKnown;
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

/// Returns how many messages are in the directory and below it.
fn add_directory(writer: &mut Writer, folder: u32, dir: &Path) -> anyhow::Result<usize> {
    const CONTAINER_CLASS: Key = Key::Id(0x3613);
    let (mut rows, mut below) = (Vec::new(), 0);
    for path in entries(dir)?.into_iter().filter(|path| path.is_dir()) {
        match &*name_of(&path) {
            "tmp" => {}
            "cur" | "new" => {
                for file in entries(&path)?.into_iter().filter(|file| file.is_file()) {
                    let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
                    let is_read = name_of(&file).rsplit_once(":2,").is_some_and(|(_, flags)| flags.contains('S'));
                    rows.push(writer.write_message(folder, &convert::message(&bytes, is_read, 0))?);
                }
            }
            name => {
                let name = name.strip_prefix('.').unwrap_or(name);
                let child = writer.add_folder(folder, name)?;
                writer.properties_of(child).set(CONTAINER_CLASS, "IPF.Note");
                if let Some(role) = WellKnown::by_folder_name(name).filter(|_| folder == TOP) {
                    writer.mark(child, role);
                }
                below += add_directory(writer, child, &path)?;
            }
        }
    }
    writer.write_contents(folder, &rows)?;
    Ok(rows.len() + below)
}

fn entries(dir: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>());
    let mut paths: Vec<_> = paths.with_context(|| format!("cannot list {}", dir.display()))?;
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

//! Embedded objects: documents stored as storages, and files inside OLE's wrappers.

use super::entries::Entries;
use super::format_of;
use crate::formats::compound::{self, Compound, Storage};
use crate::formats::document::output::Output;

use crate::formats::binary::clipped;
use crate::formats::{Format, packager};

/// Hands over a file that a document holds. If it is only a wrapper, what it wraps takes its place.
pub fn embed_object(name: &str, bytes: &[u8], is_whole: bool, out: &mut Output) {
    let root = Compound::open(bytes).and_then(|mut file| file.root().filter(|_| is_whole && !file.lost_entries));
    let Some(root) = root.filter(|root| !root.is_cut()) else { return out.embed(name, bytes, is_whole) };
    let stem = name.strip_suffix(".bin").unwrap_or(name);
    match format_of(&root) {
        Some(format) if !stem.contains('.') => out.embed(&format!("{stem}.{format}"), bytes, true),
        None if is_machinery(&root) || embed_wrapped_file(&root, stem, out) => {}
        _ => out.embed(name, bytes, true),
    }
}

/// Hands over the objects of a Word document or a workbook.
pub fn embed_storages(file: &Storage, out: &mut Output) {
    let pooled = file.storage("ObjectPool").into_iter().flat_map(|pool| &pool.storages);
    let on_sheets = file.storages.iter().filter(|(name, _)| name.starts_with("MBD"));
    let mut objects: Vec<_> = pooled.chain(on_sheets).filter(|(_, storage)| !is_machinery(storage)).collect();
    objects.sort_by_cached_key(|(name, _)| name.to_string());
    for ((_, storage), number) in objects.into_iter().zip(1..) {
        let (stem, format) = (format!("object{number}"), format_of(storage));
        if format.is_some() || !embed_wrapped_file(storage, &stem, out) {
            embed_storage(storage, &format!("{stem}.{}", format.unwrap_or(Format::Ole)), out);
        }
    }
}

/// Whether a storage is a form's control, a macro project, or no more than a link or a picture of an object.
fn is_machinery(storage: &Storage) -> bool {
    let is_content = |name: String| !name.starts_with(char::is_control) || name == "\x01Ole10Native";
    storage.has("\x03OCXNAME") || storage.has("VBA") || !storage.names().any(is_content)
}

fn embed_storage(storage: &Storage, name: &str, out: &mut Output) {
    out.embed(name, &compound::write(storage), !storage.is_cut());
}

/// Hands over the file that a storage wraps, and says whether there was one.
pub fn embed_wrapped_file(storage: &Storage, stem: &str, out: &mut Output) -> bool {
    if let Some(native) = storage.stream("\x01Ole10Native", out) {
        let content = clipped(native, 4, usize::MAX);
        match packager::unpack(content, out.context.codepage) {
            Some(file) => out.embed(&file.name, file.bytes, file.is_whole),
            None => embed_unnamed(stem, content, out),
        }
    } else if let Some(message) = storage.storage("MAPIMessage") {
        embed_storage(message, &format!("{stem}.msg"), out);
    } else {
        let streams = ["Package", "package_stream", "EmbeddedOdf", "CONTENTS"];
        let content = streams.iter().find_map(|name| storage.stream(name, out));
        // Many programs call their own private data CONTENTS.
        let Some(bytes) = content.filter(|bytes| Format::detect(bytes) != Format::Unknown) else { return false };
        embed_unnamed(stem, bytes, out);
    }
    true
}

fn embed_unnamed(stem: &str, bytes: &[u8], out: &mut Output) {
    match Format::detect(bytes) {
        Format::Unknown => out.embed(&format!("{stem}.bin"), bytes, true),
        format => out.embed(&format!("{stem}.{format}"), bytes, true),
    }
}

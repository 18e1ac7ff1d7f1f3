//! Office Open XML: finds the parts that hold text or files, in reading order.

use std::io::Cursor;

use office_oxide::{Document, DocumentFormat};
use rustc_hash::FxHashMap;

use super::runs::Runs;
use super::workbook::Workbook;
use super::{Package, extension, file_name, is_decoration, properties};
use crate::formats::Format;
use crate::formats::document::output::Output;
use crate::formats::document::xml::Node;

/// A piece of the main part's content type, and the format that it stands for.
const MAIN_TYPES: &[(&str, Format)] = &[
    ("wordprocessingml.document.main", Format::Docx),
    ("wordprocessingml.template.main", Format::Dotx),
    ("ms-word.", Format::Docm),
    ("spreadsheetml.sheet.main", Format::Xlsx),
    ("spreadsheetml.template.main", Format::Xltx),
    ("ms-excel.sheet.binary", Format::Xlsb),
    ("ms-excel.", Format::Xlsm),
    ("presentationml.presentation.main", Format::Pptx),
    ("presentationml.slideshow.main", Format::Ppsx),
    ("presentationml.template.main", Format::Potx),
    ("ms-powerpoint.", Format::Pptm),
    ("ms-visio.", Format::Vsdx),
];

const OWN_FOLDERS: &[&str] = &[
    "word",
    "xl",
    "ppt",
    "visio",
    "docprops",
    "docmetadata",
    "customxml",
    "customui",
    "_rels",
    "_xmlsignatures",
    "[trash]",
    "package",
    "media",
];

/// How the names of parts without any text begin. These are the largest parts of a short document.
const TEXTLESS: &[&str] = &[
    "theme",
    "style",
    "settings",
    "websettings",
    "fonttable",
    "numbering",
    "calcchain",
    "tablestyles",
    "viewprops",
    "presprops",
    "colors",
    "layout",
    "quickstyle",
    "item",
    "activex",
    "printersettings",
    "vba",
    "custom.",
];

struct Relationship {
    id: String,
    /// The last word of its type.
    kind: String,
    target: String,
}

pub fn read(bytes: &[u8], out: &mut Output) {
    let mut package = Package::open(bytes, out);
    read_format(&mut package, out);
    let top = relationships(&mut package, "", out);
    let target = |kind: &str| top.iter().find(|link| link.kind == kind).map(|link| link.target.as_str());
    properties::read(&mut package, target("core-properties").unwrap_or("docProps/core.xml"), out);
    properties::read(&mut package, target("extended-properties").unwrap_or("docProps/app.xml"), out);

    let usual = ["word/document.xml", "xl/workbook.xml", "ppt/presentation.xml", "visio/document.xml"];
    let main = target("officeDocument").into_iter().chain(usual).find(|name| package.is_unread(name));
    let mut workbook = Workbook::default();
    if main.is_none() {
        out.corrupt("its main part is missing");
    }
    if out.format == Some(Format::Xlsb) {
        read_binary_workbook(bytes, out);
    } else {
        workbook.read_tables(&mut package, out);
    }

    // Parts that nothing refers to come last, but they do come: they may be all that a damaged file has left.
    let mut pending: Vec<String> = package.names.iter().rev().cloned().chain(main.map(str::to_owned)).collect();
    while let Some(name) = pending.pop() {
        if !package.is_unread(&name) {
            continue;
        }
        let lower = name.to_ascii_lowercase();
        let is_xml = matches!(extension(&lower), "xml" | "vml" | "rels");
        let is_own =
            lower.split_once('/').is_some_and(|(folder, _)| OWN_FOLDERS.contains(&folder)) || Some(&*name) == main;
        // Word imports a "chunk" of HTML, RTF or another document when it opens the file.
        if lower.contains("/embeddings/") || !is_own || lower.contains("chunk") {
            package.embed(&name, out);
        } else if !is_xml {
            let is_machinery = matches!(extension(&lower), "bin" | "dat" | "sigs" | "psmdcp" | "data" | "");
            if !is_decoration(&lower) && !is_machinery {
                package.embed(&name, out);
            }
        } else if holds_text(&lower) {
            let linked = read_part(&mut package, &name, &mut workbook, out);
            pending.extend(linked.into_iter().rev());
        }
    }
    workbook.write_unused_strings(out);
}

fn holds_text(path: &str) -> bool {
    // A diagram's drawing repeats its data.
    let is_copy = path.contains("/diagrams/drawing");
    !is_copy && extension(path) != "rels" && !TEXTLESS.iter().any(|start| file_name(path).starts_with(start))
}

fn read_format(package: &mut Package, out: &mut Output) {
    package.walk("[Content_Types].xml", out, |node, out| {
        if let Node::Open("Override" | "Default", tag) = node
            && let Some(content_type) = tag.get("ContentType").filter(|name| name.contains(".main"))
        {
            let format = MAIN_TYPES.iter().find(|(mark, _)| content_type.contains(mark));
            out.format = out.format.or(format.map(|(_, format)| *format));
        }
    });
}

/// Reads one part's text, and returns the parts that it links to: sheets and slides first, in their order.
fn read_part(package: &mut Package, name: &str, workbook: &mut Workbook, out: &mut Output) -> Vec<String> {
    let mut listed = FxHashMap::default();
    if name.contains("/worksheets/") || name.contains("/macrosheets/") {
        workbook.read_sheet(package, name, out);
    } else {
        let mut runs = Runs::new(name.contains("Layouts/") || name.contains("Masters/"));
        package.walk(name, out, |node, out| match node {
            Node::Open("workbookPr", tag) => workbook.set_calendar(tag),
            Node::Open("sheet" | "sldId", tag) => {
                let id = tag.attributes().find(|(key, _)| key.ends_with(":id")).unwrap_or_default().1;
                listed.insert(id.into_owned(), (listed.len(), tag.get("name").map(String::from)));
            }
            node => runs.visit(node, out),
        });
        runs.end_paragraph(out);
    }
    let mut links = relationships(package, name, out);
    links.sort_by_key(|link| listed.get(&link.id).map_or(usize::MAX, |(position, _)| *position));
    for link in &links {
        if let Some((_, title)) = listed.remove(&link.id) {
            workbook.set_title(&link.target, title);
            if !package.is_unread(&link.target) {
                out.corrupt(format!("its part {} is missing", link.target));
            }
        }
    }
    // A slide may link to any other, which would upset their order.
    let is_slide = name.contains("lides/");
    links.into_iter().filter(|link| !is_slide || link.kind != "slide").map(|link| link.target).collect()
}

/// The parts that `source` links to. Hyperlinks are written out as text.
fn relationships(package: &mut Package, source: &str, out: &mut Output) -> Vec<Relationship> {
    let folder = &source[..source.len() - file_name(source).len()];
    let mut links = Vec::new();
    package.walk(&format!("{folder}_rels/{}.rels", file_name(source)), out, |node, out| {
        let Node::Open("Relationship", tag) = node else { return };
        let [id, kind, target, mode] =
            ["Id", "Type", "Target", "TargetMode"].map(|key| tag.get(key).unwrap_or_default());
        if mode != "External" {
            links.push(Relationship { id: id.into(), kind: file_name(&kind).into(), target: resolve(folder, &target) });
        } else if kind.ends_with("/hyperlink") {
            out.line(&target);
        }
    });
    links
}

fn resolve(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut path = Vec::new();
    for step in start.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => path.truncate(path.len().saturating_sub(1)),
            _ => path.push(step),
        }
    }
    path.join("/")
}

fn read_binary_workbook(bytes: &[u8], out: &mut Output) {
    match Document::from_reader(Cursor::new(bytes.to_vec()), DocumentFormat::Xlsx) {
        Ok(document) => {
            out.line(&document.plain_text());
            if let Some(loss) = document.damage().iter().find(|damage| damage.is_loss()) {
                out.corrupt(loss.to_string());
            }
        }
        Err(error) => out.corrupt(format!("its sheets cannot be read: {error}")),
    }
}

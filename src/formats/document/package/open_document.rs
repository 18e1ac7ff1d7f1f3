//! OpenDocument text, spreadsheets, presentations and drawings.

use super::{Package, file_name, is_decoration, properties};
use crate::formats::document::output::Output;
use crate::formats::document::xml::Node;
use crate::model::ProblemCode;

/// How the names of members that hold no content begin.
const MACHINERY: &[&str] = &[
    "mimetype",
    "META-INF/",
    "Thumbnails/",
    "Configurations2/",
    "ObjectReplacements/",
    "Pictures/",
    "layout-cache",
    "Basic/",
    "Dialogs/",
    "Fonts/",
];

pub fn read(bytes: &[u8], out: &mut Output) {
    let mut package = Package::open(bytes, out);
    let mut is_encrypted = false;
    package
        .walk("META-INF/manifest.xml", out, |node, _| is_encrypted |= matches!(node, Node::Open("encryption-data", _)));
    if is_encrypted {
        return out.problem(ProblemCode::Encrypted, "mailkeep cannot decrypt OpenDocument files");
    }
    if !package.is_unread("content.xml") {
        out.corrupt("its part content.xml is missing");
    }
    properties::read_open_document(&mut package, out);
    read_text(&mut package, "content.xml", out);
    for name in package.names.clone() {
        match file_name(&name) {
            // Headers and footers are among the styles; charts and formulas have folders of their own.
            "content.xml" | "styles.xml" => read_text(&mut package, &name, out),
            "meta.xml" | "settings.xml" | "manifest.rdf" => {}
            _ if MACHINERY.iter().any(|start| name.starts_with(start)) || is_decoration(&name.to_ascii_lowercase()) => {
            }
            _ => package.embed(&name, out),
        }
    }
}

fn read_text(package: &mut Package, part: &str, out: &mut Output) {
    let (mut text_depth, mut cell_depth) = (0usize, 0usize);
    // Notes and comments sit in the middle of a paragraph, or even a word, and are moved behind it.
    let (mut aside, mut aside_depth) = (String::new(), 0usize);
    let mut links = String::new();
    package.walk(part, out, |node, out| {
        let text = if aside_depth > 0 { &mut aside } else { &mut out.text };
        match node {
            Node::Text(piece) if text_depth > 0 => text.push_str(piece),
            Node::Open("a", tag) => links.extend(tag.get("href").map(|address| address + "\n")),
            Node::Open("s", _) => text.push(' '),
            Node::Open("tab", _) => text.push('\t'),
            Node::Open("line-break", _) => text.push('\n'),
            Node::Open("note" | "annotation" | "frame" | "ruby-text", _) if text_depth > 0 || aside_depth > 0 => {
                aside_depth += 1
            }
            Node::Close("note" | "annotation" | "frame" | "ruby-text") if aside_depth > 0 => {
                aside.push('\n');
                aside_depth -= 1;
            }
            Node::Open("table", tag) => out.line(&tag.get("name").unwrap_or_default()),
            Node::Open("table-cell", _) => cell_depth += 1,
            Node::Close("table-cell") => cell_depth = cell_depth.saturating_sub(1),
            Node::Close("table-row") => out.end_line(),
            Node::Open("p" | "h" | "title" | "desc" | "creator" | "footer-decl" | "header-decl", _) => text_depth += 1,
            Node::Close("note-citation" | "date") if aside_depth > 0 => text.push(' '),
            Node::Close("p" | "h" | "title" | "desc" | "creator" | "footer-decl" | "header-decl") => {
                text_depth = text_depth.saturating_sub(1);
                if text_depth > 0 || cell_depth > 0 {
                    text.push('\t');
                }
                if text_depth == 0 && (cell_depth == 0 || !aside.is_empty()) {
                    out.line(&std::mem::take(&mut aside));
                }
            }
            _ => {}
        }
    });
    out.line(&(aside + &links));
}

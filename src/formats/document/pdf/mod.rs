//! PDF. The library parses objects, decrypts and maps glyphs to characters. Pages are interpreted here,
//! because an index needs only their words in order, and working out their layout costs most of the time.

mod extras;
mod file;
mod font;
mod interpreter;
mod lexer;
mod lines;
mod metadata;
mod state;
mod unlock;

use pdf_oxide::object::Object;

use super::output::Output;
use crate::model::{Field, ProblemCode};
use extras::Extras;
use file::{File, Tree};
use interpreter::Interpreter;

pub fn read(bytes: &[u8], out: &mut Output) {
    let Some(file) = File::open(bytes, out) else { return };
    let catalog = file.document.catalog().unwrap_or(Object::Null);
    let pages = pages(&file, &catalog, out);
    out.fields.set_some(Field::PageCount, (!pages.is_empty()).then_some(pages.len() as i64));
    metadata::read(&file, &catalog, out);

    let mut interpreter = Interpreter::new(&file);
    let mut extras = Extras::new(&file);
    let mut scans = 0;
    for page in &pages {
        scans += usize::from(interpreter.read_page(page, out).is_scan());
        extras.read_annotations(page, &mut interpreter, out);
    }
    extras.read_catalog(&catalog, out);

    if scans > 0 && !out.is_spent() {
        let reason = format!("it has pages that are pictures without text, like a scan: {scans} of {}", pages.len());
        out.problem(ProblemCode::NoText, reason);
    }
    if interpreter.has_unknown_letters() {
        out.problem(ProblemCode::NoText, "some of its fonts do not say which letters they draw");
    }
}

fn pages<'a>(file: &'a File, catalog: &'a Object, out: &mut Output) -> Vec<&'a Object> {
    let mut tree = Tree::new(file, &["Kids"]).starting_at(catalog, "Pages");
    let is_page = |node: &&Object| file.name(node, "Type") == Some("Page");
    let nodes = tree.by_ref().map(|node| node.object);
    let mut pages: Vec<_> = nodes.filter(|node| is_page(node) || file::has(node, "Contents")).collect();
    if tree.is_broken() {
        out.corrupt("its list of pages is damaged");
    }
    if pages.is_empty() {
        out.corrupt("its list of pages is missing");
        pages = file.objects().filter(is_page).collect();
    }
    pages
}

//! The project itself: its layers.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};

/// A module may use those before it.
const LAYERS: [&str; 13] = [
    "model", "policy", "query", "config", "formats", "extract", "store", "source", "render", "engine", "export", "tui",
    "cli",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_below(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn dependencies_point_downward_and_sql_stays_in_the_store() {
    for path in files_below(&root().join("src")) {
        let module = path.strip_prefix(root().join("src")).unwrap().iter().next().unwrap().to_str().unwrap();
        let Some(layer) = LAYERS.iter().position(|own| *own == module.trim_end_matches(".rs")) else {
            assert!(["lib.rs", "main.rs", "allocator.rs"].contains(&module), "{module} has no layer");
            continue;
        };
        let code = fs::read_to_string(&path).unwrap();
        for above in &LAYERS[layer + 1..] {
            assert!(!code.contains(&format!("crate::{above}")), "{} uses {above}", path.display());
        }
        assert!(module == "store" || !code.contains("rusqlite"), "{} uses SQL", path.display());
    }
}

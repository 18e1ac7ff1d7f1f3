//! The project itself: its layers, and the parts of the manual that come from the code's own tables.
//!
//! `INSTA_UPDATE=always cargo test --test project` writes those parts anew.
#![allow(clippy::unwrap_used)]

mod support;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory};
use mailkeep::cli::Cli;
use mailkeep::model::{Cause, Field, ProblemCode};
use mailkeep::query::KEYWORDS;
use strum::VariantArray;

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

/// Every command below `mailkeep`, with the words that name it.
fn commands(command: &Command, name: &str) -> Vec<(String, Command)> {
    let with_own = |own: &Command| {
        let name = format!("{name} {}", own.get_name());
        [(name.clone(), own.clone())].into_iter().chain(commands(own, &name))
    };
    command.get_subcommands().flat_map(with_own).collect()
}

#[track_caller]
fn assert_current(page: &str, text: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(root().join(page), text).unwrap();
    }
    assert!(fs::read_to_string(root().join(page)).unwrap() == text, "{page} is outdated; run with INSTA_UPDATE=always");
}

#[test]
fn dependencies_point_downward_and_sql_stays_in_the_store() {
    for path in files_below(&root().join("src")) {
        let module = path.strip_prefix(root().join("src")).unwrap().iter().next().unwrap().to_str().unwrap();
        let Some(layer) = LAYERS.iter().position(|own| *own == module.trim_end_matches(".rs")) else {
            assert!(["lib.rs", "main.rs"].contains(&module), "{module} has no layer");
            continue;
        };
        let code = fs::read_to_string(&path).unwrap();
        for above in &LAYERS[layer + 1..] {
            assert!(!code.contains(&format!("crate::{above}")), "{} uses {above}", path.display());
        }
        assert!(module == "store" || !code.contains("rusqlite"), "{} uses SQL", path.display());
    }
}

#[test]
fn the_list_of_commands_is_current_and_each_has_an_example() {
    let mut page =
        "# Commands\n\nEach also takes `--archive DIR`, `--json` and `--read-only`, and `--help` says more. \
                    Without a command, `mailkeep` opens the [workstation](workstation.md).\n"
            .to_owned();
    for (name, command) in commands(&Cli::command(), "mailkeep").into_iter().filter(|(_, own)| !own.is_hide_set()) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let example = help.lines().find_map(|line| Some(&line[line.find(&name)?..]));
        let example = example.unwrap_or_else(|| panic!("`{name}` has no example"));
        if command.has_subcommands() {
            continue;
        }
        write!(
            page,
            "\n## {}\n\n{}.\n\n```sh\n{example}\n```\n",
            &name["mailkeep ".len()..],
            command.get_about().unwrap()
        )
        .unwrap();
        let arguments = command.get_arguments().filter(|own| !own.is_hide_set());
        let lines: Vec<_> = arguments.filter_map(|own| Some((own, own.get_help()?))).collect();
        page += if lines.is_empty() { "" } else { "\n" };
        for (argument, help) in lines {
            let value = argument
                .get_value_names()
                .filter(|_| argument.get_action().takes_values())
                .map(|own| own[0].to_string());
            let spelling: Vec<_> =
                argument.get_long().map(|long| format!("--{long}")).into_iter().chain(value).collect();
            writeln!(page, "- `{}`: {help}", spelling.join(" ")).unwrap();
        }
    }
    assert_current("docs/commands.md", &page);
}

#[test]
fn the_reference_is_current() {
    let mut page = "# Reference\n".to_owned();
    let mut table = |title: &str, columns: &str, rows: Vec<String>| {
        let rule = "|---".repeat(columns.split('|').count());
        write!(page, "\n## {title}\n\n| {columns} |\n{rule}|\n| {} |\n", rows.join(" |\n| ")).unwrap();
    };
    table(
        "Query keywords",
        "Keyword | Takes",
        KEYWORDS.iter().map(|(word, help)| format!("`{word}:` | {help}")).collect(),
    );
    let problem =
        |code: &ProblemCode| format!("`{code}` | {} | {}", code.help(), if code.hides_text() { "yes" } else { "no" });
    table("Problems", "Code | Means | Text may be missing", ProblemCode::VARIANTS.iter().map(problem).collect());
    let cause = |cause: &Cause| format!("`{cause}` | {}", cause.next_step());
    table("Causes of ERROR jobs", "Cause | Next step", Cause::VARIANTS.iter().map(cause).collect());
    let field = |field: &Field| format!("`{}` | {} | {}", field.name(), field.group(), field.help());
    table("Fields", "Field | Group | Holds", Field::ALL.iter().map(field).collect());
    assert_current("docs/reference.md", &page);
}

#[test]
fn the_manuals_links_lead_somewhere() {
    let pages = files_below(&root().join("docs")).into_iter().filter(|path| path.extension().unwrap() == "md");
    for page in pages.chain([root().join("README.md")]) {
        for link in
            fs::read_to_string(&page).unwrap().split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap())
        {
            assert!(link.contains(':') || page.parent().unwrap().join(link).exists(), "{}: {link}", page.display());
        }
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let scratch = support::Scratch::new();
    assert!(scratch.ok(&["completions", "bash"]).text().contains("--password-file"));
    scratch.ok(&["man", "--out", "man1"]);
    assert!(fs::read_to_string(scratch.path("man1/mailkeep-jobs-waive.1")).unwrap().contains("reason"));
}

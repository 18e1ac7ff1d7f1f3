//! The parts of the manual that come from the code's own tables, and its links.
//!
//! `INSTA_UPDATE=always cargo test --test guides references` writes those parts anew.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command, CommandFactory, Parser};
use mailkeep::cli::Cli;
use mailkeep::config::{Config, SERVER_KEYS};
use mailkeep::export::column_help;
use mailkeep::model::{Cause, Field, Limits, ProblemCode, WellKnown, thousands};
use mailkeep::query::KEYWORDS;
use regex::Regex;
use strum::VariantArray;

use crate::root;
use crate::support::Scratch;

const EXAMPLE_SETTINGS: &str = include_str!("../../config.example.toml");
/// Many commands have them, so the page explains them once.
const COMMON_OPTIONS: [&str; 4] = ["password_file", "workers", "saved", "dedupe"];

/// The page must have `text` between `<!-- generated: NAME -->` and `<!-- end -->`.
#[track_caller]
fn assert_current(page: &str, name: &str, text: &str) {
    let (path, mark) = (root().join("docs/reference").join(page), format!("<!-- generated: {name} -->\n"));
    let old = fs::read_to_string(&path).unwrap();
    let (before, rest) = old.split_once(&mark).unwrap();
    let new = format!("{before}{mark}\n{}\n\n{}", text.trim(), &rest[rest.find("<!-- end -->").unwrap()..]);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return fs::write(path, new).unwrap();
    }
    assert!(old == new, "{page} is outdated; run this test with INSTA_UPDATE=always");
}

fn table(columns: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {row} |\n")).collect();
    format!("| {columns} |\n{}|\n{rows}", "|---".repeat(columns.split('|').count()))
}

/// Every command below this one, with the words that name it.
pub fn commands(command: &Command, name: &str) -> Vec<(String, Command)> {
    let with_own = |own: &Command| {
        let name = format!("{name} {}", own.get_name());
        [(name.clone(), own.clone())].into_iter().chain(commands(own, &name))
    };
    command.get_subcommands().flat_map(with_own).collect()
}

fn example(name: &str, command: &Command) -> String {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let example = help.lines().find_map(|line| Some(&line[line.find(name)?..]));
    example.unwrap_or_else(|| panic!("`{name}` has no example")).to_owned()
}

fn spelling(argument: &Arg) -> String {
    let value = argument.get_value_names().map_or(argument.get_id().as_str().to_uppercase(), |own| own[0].to_string());
    match (argument.get_long(), argument.get_action().takes_values()) {
        (None, _) if matches!(argument.get_action(), ArgAction::Append) => value + "...",
        (None, _) => value,
        (Some(long), false) => format!("--{long}"),
        (Some(long), true) if argument.is_require_equals_set() => format!("--{long}[={value}]"),
        (Some(long), true) => format!("--{long} {value}"),
    }
}

fn explained(argument: &Arg) -> Option<String> {
    let mut line = format!("- `{}`: {}", spelling(argument), argument.get_help()?);
    let choices: Vec<_> = argument.get_possible_values().iter().map(|own| format!("`{}`", own.get_name())).collect();
    if argument.get_action().takes_values() && (3..8).contains(&choices.len()) {
        write!(line, " ({})", choices.join(", ")).unwrap();
    }
    line.extend(argument.get_default_values().iter().map(|own| format!(" [default: {}]", own.display())));
    Some(line + "\n")
}

#[test]
fn every_command_has_an_example_that_parses() {
    for (name, command) in commands(&Cli::command(), "mailkeep") {
        let words = shlex::split(&example(&name, &command)).unwrap();
        let words = words.into_iter().take_while(|word| ![">", "&&"].contains(&word.as_str()));
        Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn commands_and_keys() {
    let (cli, mut page) = (Cli::command(), String::new());
    let all = commands(&cli, "mailkeep");
    let arguments = || all.iter().flat_map(|(_, command)| command.get_arguments());
    let common = COMMON_OPTIONS.map(|id| arguments().find(|own| own.get_id() == id).unwrap());
    let is_common = |argument: &&Arg| common.iter().any(|own| own.get_help() == argument.get_help());
    page.extend(cli.get_arguments().filter_map(explained));
    page += "\nSome also take these:\n\n";
    page.extend(common.into_iter().filter_map(explained));
    for (name, command) in &all {
        let words = &name["mailkeep ".len()..];
        let about = command.get_about().unwrap();
        if !words.contains(' ') {
            write!(page, "\n## {words}\n").unwrap();
        }
        if command.has_subcommands() {
            continue;
        }
        let synopsis = command.get_arguments().filter(|own| own.is_positional() || is_common(own)).map(|own| match own
            .get_long()
        {
            Some(long) => format!(" [--{long}]"),
            None if own.is_required_set() => format!(" {}", spelling(own)),
            None => format!(" [{}]", spelling(own)),
        });
        let (synopsis, example) = (synopsis.collect::<String>(), example(name, command));
        write!(page, "\n**`{words}{synopsis}`**: {about}.\n\n    {example}\n").unwrap();
        let options: String = command.get_arguments().filter(|own| !is_common(own)).filter_map(explained).collect();
        page.extend((!options.is_empty()).then(|| format!("\n{options}")));
    }
    assert_current("commands.md", "commands", &page);
    assert_current("keys.md", "keys", &mailkeep::tui::key_list());
}

#[test]
fn keywords_and_fields() {
    let keywords = KEYWORDS.iter().map(|(word, help)| format!("`{word}:` | {help}"));
    assert_current("queries.md", "keywords", &table("Keyword | Takes", keywords));
    let fields = Field::ALL.iter().map(|field| format!("`{}` | {} | {}", field.name(), field.group(), field.help()));
    assert_current("fields.md", "fields", &table("Field | Group | Holds", fields));
    let columns = column_help().filter(|(name, _)| Field::named(name).is_none());
    let columns = columns.map(|(name, help)| format!("`{name}` | {help}"));
    assert_current("fields.md", "columns", &table("Column | Holds", columns));
}

#[test]
fn problems_and_causes() {
    let problem =
        |code: &ProblemCode| format!("`{code}` | {} | {}", code.help(), if code.hides_text() { "yes" } else { "no" });
    let problems = table("Code | Means | Text may be missing", ProblemCode::VARIANTS.iter().map(problem));
    assert_current("problems.md", "problems", &problems);
    let causes = Cause::VARIANTS.iter().map(|cause| format!("`{cause}` | {}", cause.next_step()));
    assert_current("problems.md", "causes", &table("Cause | Next step", causes));
}

#[test]
fn settings_and_limits() {
    let keys = SERVER_KEYS.iter().map(|key| {
        let kinds: Vec<_> = key.kinds.iter().map(ToString::to_string).collect();
        format!("`{}` | {} | {}", key.name, kinds.join(", "), key.help)
    });
    assert_current("settings.md", "servers", &table("Key | For | Holds", keys));
    let aliases: Vec<_> = WellKnown::VARIANTS.iter().map(|role| format!("`{role}`")).collect();
    let lines: Vec<_> = aliases.chunks(4).map(|own| own.join(", ")).collect();
    assert_current("settings.md", "aliases", &lines.join(",\n"));

    let defaults = serde_json::to_value(Limits::default()).unwrap();
    let section = EXAMPLE_SETTINGS.split_once("[limits]\n").unwrap().1.split("\n\n").next().unwrap();
    let explained = Regex::new(r"# (.*)\n(\w+) =").unwrap();
    let limits = explained.captures_iter(section);
    let limits =
        limits.map(|own| format!("`{}` | {} | {}", &own[2], thousands(defaults[&own[2]].as_u64().unwrap()), &own[1]));
    let limits: Vec<_> = limits.collect();
    assert_eq!(limits.len(), defaults.as_object().unwrap().len());
    assert_current("limits.md", "limits", &table("Key | Default | Limits", limits));
}

/// The error for an unknown key lists the known ones.
#[test]
fn the_example_settings_have_every_key_and_the_real_defaults() {
    let quoted = Regex::new(r"`(\w+)`").unwrap();
    for section in
        ["", "[archive]", "[limits]", "[notes]", "[stubs]", "[[stubs.rules]]", "[gdpr.a]", "[schedules.a]", "[smtp]"]
    {
        let error = Config::parse(&format!("{section}\nunheard_of = 1")).unwrap_err().to_string();
        let known = quoted.captures_iter(error.split_once("expected").unwrap().1).map(|own| own[1].to_owned());
        for key in known.chain(SERVER_KEYS.iter().map(|key| key.name.to_owned())) {
            let is_there = [format!("{key} ="), format!("`{key}`"), format!("[{key}"), format!(".{key}]")];
            assert!(is_there.iter().any(|form| EXAMPLE_SETTINGS.contains(form)), "{section} {key}");
        }
    }
    let described = |text| format!("{:?}", Config { is_blank: true, ..Config::parse(text).unwrap() });
    assert_eq!(described(EXAMPLE_SETTINGS), described(""));
}

fn pages(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let below = entries.flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    below.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_to_every_page() {
    let (link, readme) = (Regex::new(r"\]\(([^):#]*)#?([^):]*)\)").unwrap(), root().join("README.md"));
    let anchor = |title: &str| title.trim().to_lowercase().replace([',', ':', '`', '\''], "").replace(' ', "-");
    let mut wrong = Vec::new();
    for page in pages(&root().join("docs")).into_iter().chain([readme.clone()]) {
        for link in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = if link[1].is_empty() { page.clone() } else { page.with_file_name(&link[1]) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#')) == link[2])
            };
            if !(target.exists() && (link[2].is_empty() || fs::read_to_string(&target).is_ok_and(has_heading))) {
                wrong.push(format!("{}: {}", page.display(), &link[0]));
            }
        }
        let name = page.strip_prefix(root()).unwrap().display().to_string();
        if page != readme && !fs::read_to_string(&readme).unwrap().contains(&format!("({name})")) {
            wrong.push(format!("the README lacks {name}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let scratch = Scratch::new();
    assert!(scratch.ok(&["completions", "bash"]).text().contains("--password-file"));
    scratch.ok(&["man", "--out", "man1"]);
    for (name, _) in commands(&Cli::command(), "mailkeep") {
        assert!(scratch.path(&format!("man1/{}.1", name.replace(' ', "-"))).exists(), "{name}");
    }
}

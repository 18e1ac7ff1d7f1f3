//! Policies and their aliases.

use mailkeep::model::{FolderPath, WellKnown};
use mailkeep::policy::{Decision, Policy, Selector, quote_path};
use strum::VariantArray;

use super::support::{Scratch, mbox, message};
use super::{complete, counts, incomplete, maildir, subjects, verdict};

const LEAVER: &str = "# A leaver\ninclude _WellKnownFolderName.Inbox\nexclude _WellKnownFolderName.Inbox/Private\n\
                      include _WellKnownFolderName.SentItems\ninclude Projects/2024\n";

fn english(scratch: &Scratch) {
    for (folder, subject) in [
        ("Inbox", "in"),
        ("Inbox/Private/Deep", "private"),
        ("Sent", "sent"),
        ("Projects/2024/Q1", "new"),
        ("Projects", "old"),
    ] {
        maildir(scratch, &format!("ada/{folder}"), &[subject]);
    }
}

#[test]
fn one_policy_serves_an_english_and_a_german_mailbox() {
    let scratch = Scratch::new();
    english(&scratch);
    for (folder, subject) in
        [("Posteingang", "ein"), ("Gesendete Elemente", "aus"), ("Gelöschte Elemente", "weg"), ("Projects/2024", "neu")]
    {
        scratch.write(&format!("bruno/{folder}.mbox"), mbox(&[message(subject, "Hallo.")]));
    }
    scratch.write("leaver.policy", LEAVER);
    let printed = scratch.ok(&["import", "ada", "bruno", "--policy", "leaver.policy"]).text();

    assert_eq!(subjects(&scratch, "*"), ["aus", "ein", "in", "neu", "new", "sent"]);
    assert_eq!(counts(&scratch.mailbox("ada")), [5, 2, 0, 3, 0]);
    assert!(printed.contains("but for 2 excluded items"), "{printed}");
    assert_eq!(scratch.report("bruno")["policyText"], LEAVER);
}

#[test]
fn a_policy_reads_the_same_however_it_was_saved() {
    let shouted = LEAVER.to_uppercase().replace('/', "\\").replace('\n', "\r\n\r\n");
    let utf16: Vec<u8> = "\u{FEFF}".encode_utf16().chain(LEAVER.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{FEFF}{LEAVER}").into_bytes(), shouted.into_bytes(), utf16] {
        let scratch = Scratch::new();
        english(&scratch);
        scratch.write("p.txt", saved);
        let preview = scratch.ok(&["import", "ada", "--policy", "p.txt", "--dry-run", "--json"]).json_lines().remove(0);
        assert_eq!((&preview["included"], &preview["excluded"]), (&3.into(), &2.into()));
        assert!(!scratch.archive().exists(), "a dry run writes nothing");
    }
}

#[test]
fn a_pasted_space_is_a_space() {
    let scratch = Scratch::new();
    maildir(&scratch, "ada/My Secrets", &["secret"]);
    maildir(&scratch, "ada/Work", &["work"]);
    scratch.write("p.txt", "exclude\u{A0}My\u{A0} Secrets\n");
    scratch.ok(&["import", "ada", "--policy", "p.txt"]);
    assert_eq!(subjects(&scratch, "*"), ["work"]);
}

#[test]
fn a_wrong_line_is_named_and_nothing_is_imported() {
    let scratch = Scratch::new();
    english(&scratch);
    scratch.write("p.txt", "include Inbox\ninclude _WellKnownFolderName.SentItem\n");
    let error = scratch.run(&["import", "ada", "--policy", "p.txt"]).exits(1).stderr;
    assert!(error.contains("p.txt: line 2") && error.contains("SentItems") && error.lines().count() == 1, "{error}");
    assert!(!scratch.archive().exists());
}

#[test]
fn an_include_that_matches_nothing_is_a_gap_only_while_items_fall_outside() {
    let scratch = Scratch::new();
    english(&scratch);
    scratch.write("typo.txt", "include Inbox\ninclude Projcts\n");
    scratch.run(&["import", "ada", "--policy", "typo.txt"]).exits(3);
    assert_eq!((verdict(&scratch, "ada"), &scratch.errors()[0]["cause"]), (incomplete(), &"include-unmatched".into()));

    scratch.write("all.txt", "include Inbox\ninclude Sent\ninclude Projects\ninclude Nothing\n");
    scratch.ok(&["import", "ada", "--policy", "all.txt"]);
    assert_eq!(verdict(&scratch, "ada"), complete());
    assert!(scratch.report("ada")["warnings"][0].as_str().unwrap().contains("include Nothing"));
}

#[test]
fn changing_a_policy_withdraws_the_verdict_and_narrowing_deletes_nothing() {
    let scratch = Scratch::new();
    english(&scratch);
    scratch.write("p.txt", "include Inbox\n");
    scratch.ok(&["import", "ada", "--policy", "p.txt"]);
    scratch.write("p.txt", "include Sent\n");
    scratch.ok(&["policy", "save", "p", "p.txt"]);
    assert_eq!(verdict(&scratch, "ada"), ("finalProcessing".to_owned(), false));

    scratch.ok(&["run"]);
    assert_eq!(
        (subjects(&scratch, "*"), verdict(&scratch, "ada")),
        (vec!["in".into(), "private".into(), "sent".into()], complete())
    );
    assert_eq!(
        scratch.ok(&["report", "ada", "--number", "1", "--json"]).json_lines()[0]["policyText"],
        "include Inbox\n"
    );
    assert!(scratch.run(&["policy", "remove", "p"]).exits(1).stderr.contains("in use by ada"));
}

#[test]
fn an_exclude_on_one_label_leaves_the_item_out() {
    let scratch = Scratch::new();
    let labelled = |labels, subject| format!("X-Gmail-Labels: {labels}\n{}", message(subject, "Hello."));
    scratch.write(
        "all.mbox",
        mbox(&[labelled("Inbox,Work", "work"), labelled("Inbox,Private", "private"), labelled("Other", "other")]),
    );
    scratch.write("p.txt", "include Inbox\nexclude Private\n");
    scratch.ok(&["import", "all.mbox", "--policy", "p.txt"]);
    assert_eq!(scratch.only("*")["folders"], serde_json::json!(["Inbox", "Work"]));
    assert_eq!(counts(&scratch.mailbox("all")), [3, 2, 0, 1, 0]);
}

#[test]
fn every_alias_selects_its_marked_folder() {
    assert_eq!(WellKnown::VARIANTS.len(), 44);
    let [marked, below] = [FolderPath::from_iter(["x"]), FolderPath::from_iter(["x", "y"])];
    for &alias in WellKnown::VARIANTS {
        let policy = Policy::parse(&format!("include {}", alias.alias())).unwrap();
        let mut selector = Selector::new(&policy, [(&marked, Some(alias)), (&below, None)]);
        assert_eq!(selector.decide(&below, &[]), Decision::Included, "{alias:?}");
    }
}

#[test]
fn the_deepest_rule_wins_whatever_the_names_and_the_order() {
    const NAMES: [&str; 7] = ["a", "b c", "d/e", "f\\g", "h\"i", "#j", "ü"];
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut path = || (0..random.usize(1..4)).map(|_| NAMES[random.usize(..NAMES.len())]).collect::<FolderPath>();
        let folders: Vec<_> = (0..30).map(|_| path()).collect();
        let rules: Vec<_> = (0..6).map(|number| (path(), (seed >> number) & 1 == 0)).collect();
        let line = |(path, include): &(FolderPath, bool)| {
            format!("{} {}\n", if *include { "include" } else { "exclude" }, quote_path(path))
        };
        let text: String = rules.iter().map(line).collect();
        let policy = Policy::parse(&text).unwrap();
        let mut selector = Selector::new(&policy, folders.iter().map(|folder| (folder, None)));
        for folder in &folders {
            let covering = rules.iter().filter(|(path, _)| folder.0.starts_with(&path.0));
            let deepest = covering.max_by_key(|(path, include)| (path.0.len(), !include));
            let expected = deepest.map_or(rules.iter().all(|(_, include)| !include), |(_, include)| *include);
            assert_eq!(selector.decide(folder, &[]) == Decision::Included, expected, "{folder:?} under\n{text}");
        }
    }
}

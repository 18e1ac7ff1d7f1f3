//! Verdicts, reports and triage.

use std::fs;

use super::support::{Scratch, mbox, message};
use super::{complete, counts, incomplete, maildir, verdict};

/// Three good messages, and one without bytes. Returns that job's id.
fn with_one_error(scratch: &Scratch) -> String {
    maildir(scratch, "ada", &["one", "two", "three"]);
    scratch.write("ada/cur/four:2,S", "");
    scratch.run(&["import", "ada"]).exits(3);
    scratch.errors()[0]["id"].to_string()
}

#[test]
fn the_threshold_decides_the_run_state_but_not_what_is_safe() {
    for (key, percent, state) in [
        ("completeness_threshold", "24.9", "finalDoneIncomplete"),
        ("completeness_threshold", "25", "finalDoneComplete"),
        ("completenessTreshold", "25.0", "finalDoneComplete"),
    ] {
        let scratch = Scratch::new();
        scratch.write("archive/config.toml", format!("[archive]\n{key} = {percent}\n"));
        with_one_error(&scratch);
        assert_eq!(verdict(&scratch, "ada"), (state.to_owned(), false));
    }
}

#[test]
fn a_waiver_makes_it_safe_keeps_the_run_state_and_can_be_taken_back() {
    let scratch = Scratch::new();
    let job = with_one_error(&scratch);
    scratch.run(&["jobs", "waive", &job]).exits(2);
    scratch.run(&["jobs", "waive", &job, "--reason", " "]).exits(1);
    let preview = scratch.ok(&["jobs", "waive", &job, "--reason", "empty", "--dry-run"]).text();
    assert!(preview.contains("becomes: safe to delete"), "{preview}");
    assert_eq!(verdict(&scratch, "ada"), incomplete());

    scratch.ok(&["jobs", "waive", "--mailbox", "ada", "--reason", "empty in the backup too"]);
    assert_eq!(verdict(&scratch, "ada"), ("finalDoneIncomplete".to_owned(), true));
    assert_eq!(scratch.report("ada")["errors"][0]["waiver"]["reason"], "empty in the backup too");
    scratch.run(&["mailbox", "recheck", "ada"]).exits(3);
    assert_eq!((&scratch.mailbox("ada")["waived"], verdict(&scratch, "ada").1), (&1.into(), true));

    scratch.ok(&["jobs", "unwaive", &job]);
    assert_eq!((verdict(&scratch, "ada"), &scratch.report("ada")["safeToDelete"]), (incomplete(), &false.into()));
}

#[test]
fn a_retry_counts_its_attempts_and_a_cured_error_completes_the_mailbox() {
    let scratch = Scratch::new();
    let job = with_one_error(&scratch);
    scratch.run(&["jobs", "retry", &job]).exits(3);
    assert_eq!(scratch.errors()[0]["attempts"], 2);

    scratch.write("ada/cur/four:2,S", message("four", "Hello."));
    scratch.ok(&["jobs", "retry", &job, "--queue-only"]);
    assert_eq!(verdict(&scratch, "ada"), ("finalProcessing".to_owned(), false));
    assert_eq!(scratch.report("ada")["safeToDelete"], false);
    scratch.ok(&["run"]);
    assert_eq!((counts(&scratch.mailbox("ada")), verdict(&scratch, "ada")), ([4, 0, 0, 4, 0], complete()));
    assert!(scratch.run(&["jobs", "retry", &job]).exits(1).stderr.contains("no ERROR job"));
    scratch.run(&["jobs", "retry"]).exits(2);
}

#[test]
fn earlier_reports_stay() {
    let scratch = Scratch::new();
    with_one_error(&scratch);
    scratch.write("ada/cur/four:2,S", message("four", "Hello."));
    scratch.ok(&["mailbox", "recheck", "ada"]);
    let reports = scratch.ok(&["report", "ada", "--list", "--json"]).json_lines();
    let states: Vec<_> = reports.iter().map(|report| report["runState"].as_str().unwrap()).collect();
    assert_eq!(states, ["finalDoneIncomplete", "finalDoneComplete"]);
    assert!(scratch.ok(&["report", "ada", "--number", "1"]).text().contains("cur/four:2,S"));
}

#[test]
fn a_report_names_its_source_by_hash_and_keeps_names_as_text() {
    let scratch = Scratch::new();
    let content = mbox(&[message("one", "Hello.")]);
    scratch.write("a.mbox", &content);
    scratch.ok(&["import", "a.mbox", "--mailbox", "<script>"]);
    let report = scratch.report("<script>");
    assert_eq!(report["sources"][0]["sha256"], mailkeep::model::Digest::of(content.as_bytes()).to_string());
    assert_eq!(report["version"], env!("CARGO_PKG_VERSION"));
    let page = scratch.ok(&["report", "<script>", "--html"]).text();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"), "{page}");
}

#[test]
fn a_source_that_is_gone_is_a_gap_and_costs_no_item() {
    let scratch = Scratch::new();
    maildir(&scratch, "ada", &["one"]);
    scratch.ok(&["import", "ada"]);
    fs::rename(scratch.path("ada"), scratch.path("moved")).unwrap();
    scratch.run(&["mailbox", "recheck", "ada"]).exits(3);
    assert_eq!((verdict(&scratch, "ada"), scratch.count("*")), (incomplete(), 1));
    assert_eq!((&scratch.errors()[0]["cause"], &scratch.errors()[0]["gap"]), (&"missing".into(), &true.into()));

    scratch.ok(&["mailbox", "relocate", "ada", "moved"]);
    assert_eq!((verdict(&scratch, "ada"), scratch.count("*")), (complete(), 1));
}

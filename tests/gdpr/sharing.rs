//! Jobs beside each other, beside final archives, and under holds and erasures.

use crate::disk::Disk;
use crate::job::{JOB, Live, Site};
use crate::support::traces::{assert_gone, assert_kept};
use crate::support::{message, message_with};

const OTHER: &str =
    "[gdpr.other]\ngroups = [\"live\"]\nexcluded_folders = [\"Work/Deep\"]\nfilter = \"not subject:delta\"\n";

#[test]
fn a_mailbox_that_two_jobs_cover_is_there_once_and_stays_for_either() {
    let mut site = Site::indexed(Disk::start);
    site.jobs = format!("{JOB}{OTHER}");
    site.run_job("other").exits(0);
    assert_eq!(site.items().len(), 6);
    site.live.set_staff(&["ada"]);
    assert_eq!(site.sync()["removed"], 0);

    site.run(&["gdpr", "remove", "job"]).exits(1);
    site.ok(&["gdpr", "remove", "job", "--yes"]);
    assert_eq!(site.items(), ["ada:Notices:alpha", "ada:Work:beta", "bruno:Work:epsilon", "chen:Work:zeta"]);

    site.jobs.clear();
    site.save();
    assert!(site.ok(&["run"]).text().contains("4 removed"));
    assert!(site.catalog().is_empty());
    assert_gone(&site.archive(), "zetabody");
}

#[test]
fn a_renamed_job_keeps_what_is_indexed() {
    let mut site = Site::indexed(Disk::start);
    site.jobs = JOB.replace("gdpr.job", "gdpr.renamed");
    let counts = site.run_job("renamed").exits(0).json_lines()[0]["counts"].clone();
    assert_eq!([&counts["fetched"], &counts["removed"], &counts["items"]], [0, 0, 5]);
}

#[test]
fn a_final_archive_of_the_same_mailbox_is_independent() {
    let mut site = Site::indexed(Disk::start);
    site.ok(&["import", "--server", "live", "ada"]);
    let before = (site.mailbox("ada"), site.search("in:archive"));
    assert_eq!(
        ["in:gdpr", "in:archive", "mailbox:ada", "mailbox:live/ada"].map(|query| site.count(query)),
        [5, 4, 8, 4]
    );
    assert_eq!(site.only("in:gdpr alpha")["gdpr"]["server"], "live");

    site.live.set_staff(&["bruno"]);
    site.sync();
    assert_eq!((site.mailbox("ada"), site.search("in:archive")), before);
    assert!(site.show(&site.only("alpha"), "--raw").text().contains("alphabody"));
}

#[test]
fn a_hold_keeps_what_left_until_the_first_run_after_its_release() {
    let mut site = Site::indexed(Disk::start);
    site.ok(&["hold", "add", "case", "folder:Work"]);
    site.put("ada", "Work", "eta");
    site.sync();
    // Once it has moved, only the memory of the hold covers it.
    site.live.move_item("ada", "Work", "eta", "Old");
    site.sync();
    site.live.delete("ada", "Old", "eta");
    site.live.update("ada", "Work", "beta", &message("beta", "rewritten"));
    site.live.change_property("ada", "Work/Deep", "gamma");
    site.live.set_staff(&["ada"]);
    let counts = site.sync();
    assert_eq!([&counts["held"], &counts["removed"], &counts["updated"]], [3, 0, 0]);
    assert_eq!(["is:left", "rewritten", "UnRead:false"].map(|query| site.count(query)), [3, 1, 0]);
    assert!(site.only("betabody")["gdpr"]["leftAt"].is_string());
    assert_kept(&site.archive(), "epsilonbody");
    assert_eq!(site.sync()["fetched"], 0);

    site.ok(&["hold", "release", "case"]);
    assert_eq!(site.sync()["removed"], 3);
    assert_eq!(["is:left", "UnRead:false"].map(|query| site.count(query)), [0, 1]);
    assert_gone(&site.archive(), "epsilonbody");
    assert!(!site.catalog().contains("bruno"));
}

#[test]
fn what_a_hold_kept_of_a_removed_job_goes_after_its_release() {
    let site = Site::indexed(Disk::start);
    site.ok(&["hold", "add", "case", "alpha"]);
    site.ok(&["gdpr", "remove", "job", "--yes"]);
    assert!(site.ok(&["run"]).stderr.contains("no work is outstanding"));
    assert_eq!(site.items(), ["ada:Notices:alpha"]);
    site.ok(&["hold", "release", "case"]);
    site.ok(&["run"]);
    assert!(site.catalog().is_empty());
    assert_gone(&site.archive(), "alphabody");
}

#[test]
fn an_access_request_tells_live_from_archived_and_what_could_not_be_opened() {
    let mut site = Site::indexed(Disk::start);
    site.ok(&["import", "--server", "live", "bruno"]);
    site.live.set_staff(&["bruno", "nobody"]);
    site.run_job("job").exits(3);
    let answer = site.run(&["access", "ada@example.org"]).text().split_whitespace().collect::<Vec<_>>().join(" ");
    for row in ["bruno live 1 0 0", "bruno archived 1 0 0", "nobody live 0 0 0 1 gap"] {
        assert!(answer.contains(row), "{answer}");
    }
}

#[test]
fn a_hold_keeps_text_that_a_type_list_would_take() {
    let mut site = Site::indexed(Disk::start);
    site.live.put("ada", "Old", "memo", &message_with("memo", &[("memo.txt", b"minutes")]));
    site.sync();
    site.ok(&["hold", "add", "case", "minutes"]);
    site.jobs = format!("{JOB}black_list = [\"txt\"]\n");
    site.sync();
    assert_eq!(site.count("minutes"), 1);
    site.ok(&["hold", "release", "case"]);
    site.sync();
    assert_eq!([site.count("minutes"), site.count("problem:filtered")], [0, 1]);
}

#[test]
fn an_erased_item_does_not_come_back() {
    let mut site = Site::indexed(Disk::start);
    site.ok(&["erase", "alphabody", "--reason", "asked for", "--yes"]);
    assert_eq!(site.sync()["fetched"], 0);
    site.live.move_item("ada", "Notices", "alpha", "Old");
    for staff in [&["ada"][..], &["bruno"], &["ada"]] {
        site.live.set_staff(staff);
        site.sync();
        assert_gone(&site.archive(), "alphabody");
    }
    assert_eq!(site.items().len(), 3);
}

#[test]
fn runs_are_in_the_system_log_and_the_audit_log() {
    let site = Site::indexed(Disk::start);
    site.sync();
    let added: Vec<_> =
        site.ok(&["gdpr", "log", "--json"]).json_lines().iter().map(|run| run["counts"]["added"].clone()).collect();
    assert_eq!(added, [0, 5]);
    assert_eq!(site.ok(&["audit", "--json"]).text().matches("\"job\":\"job\"").count(), 2);
    site.run(&["gdpr", "run", "job", "--read-only"]).exits(1);
}

//! Failures that only a directory or the settings file can have.

use std::fs;

use crate::disk::Disk;
use crate::job::{JOB, Live, Site};
use crate::support::traces::assert_gone;
use crate::support::{mbox, message};

const WHOLE_SERVER: &str = "[gdpr.job]\ngroups = [\"live\"]\n";

#[test]
fn an_unmounted_directory_is_held_back_until_it_returns_or_is_confirmed() {
    let mut site = Site::indexed(Disk::start);
    let (root, away) = (site.live.root.clone(), site.path("away"));
    let unmount = || fs::rename(&root, &away).and_then(|()| fs::create_dir(&root)).unwrap();
    unmount();
    assert!(site.run_job("job").exits(3).stderr.contains("cannot open live/ada"));
    site.jobs = WHOLE_SERVER.to_owned();
    assert!(site.run_job("job").exits(0).stderr.contains("live lists as empty"));
    assert_eq!(site.items().len(), 5);

    fs::rename(&away, &root).unwrap();
    assert_eq!(site.sync()["fetched"], 1);
    site.run(&["gdpr", "confirm", "job", "live"]).exits(1);

    unmount();
    site.run_job("job");
    site.ok(&["gdpr", "confirm", "job", "bruno"]);
    assert_eq!([site.count("epsilon"), site.items().len()], [0, 5]);
    site.ok(&["gdpr", "confirm", "job", "live"]);
    assert!(site.catalog().is_empty());
}

#[test]
fn a_mailbox_that_comes_back_unchanged_is_not_fetched_again() {
    let mut site = Site::indexed(Disk::start);
    site.live.move_folder("bruno", "Work", "../../away");
    assert!(site.run_job("job").stderr.contains("lists as empty"));
    site.live.move_folder("bruno", "../../away", "Work");
    let counts = site.sync();
    assert_eq!([&counts["fetched"], &counts["items"]], [0, 5]);
}

#[test]
fn a_mailbox_that_is_deleted_from_its_server_leaves() {
    let mut site = Site::indexed(Disk::start);
    site.jobs = WHOLE_SERVER.to_owned();
    fs::remove_dir_all(site.path("mail/ada")).unwrap();
    site.sync();
    assert_eq!(site.items(), ["bruno:Work:epsilon", "chen:Work:zeta"]);
}

#[test]
fn a_mailbox_on_a_disk_that_is_gone_stays() {
    let mut site = Site::new(Disk::start);
    site.jobs = WHOLE_SERVER.to_owned();
    site.put("ada", "Work", "alpha");
    site.write("disk/kim/cur/1:2,", message("beta", "text"));
    site.write("disk/lee", mbox(&[message("gamma", "text")]));
    for (target, link) in [("disk/kim", "mail/kim@example.org"), ("disk/lee", "mail/lee.mbox")] {
        std::os::unix::fs::symlink(site.path(target), site.path(link)).unwrap();
    }
    site.sync();
    fs::rename(site.path("disk"), site.path("away")).unwrap();
    site.run_job("job").exits(3);
    assert_eq!(site.items().len(), 3);
    fs::rename(site.path("away"), site.path("disk")).unwrap();
    assert_eq!([&site.sync()["mailboxes"], &site.sync()["items"]], [3, 3]);
}

#[test]
fn a_run_that_is_killed_at_any_moment_is_finished_by_the_next() {
    let mut site = Site::indexed(Disk::start);
    for round in 0..12 {
        (0..30).for_each(|number| site.put("ada", &format!("Round{round}"), &format!("r{round}x{number}")));
        site.live.move_folder("ada", if round == 0 { "Old" } else { "Moved/Old" }, "Passing");
        site.live.move_folder("ada", "Passing", "Moved/Old");
        if round > 0 {
            site.live.delete_folder("ada", &format!("Round{}", round - 1));
        }
        let mut run =
            site.command(&["gdpr", "run", "job", "--json"]).stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(4 * round * round));
        run.kill().and_then(|()| run.wait()).unwrap();
    }
    assert_eq!(site.sync()["items"], 35);
    assert_eq!([site.items().len(), site.count("folder:Round11"), site.count("folder:Moved")], [35, 30, 1]);
    (0..11).for_each(|round| assert_gone(&site.archive(), &format!("r{round}x7body")));
}

#[test]
fn settings_that_do_not_parse_or_are_missing_remove_nothing() {
    let site = Site::indexed(Disk::start);
    for text in ["[servers.live\n", "[gdpr.job]\n", "[gdpr.job]\ngruops = [\"live\"]\n"] {
        site.write("archive/config.toml", text);
        site.run(&["gdpr", "run", "job"]).exits(1);
        site.run(&["run"]).exits(1);
    }
    site.write("archive/config.toml", "");
    site.ok(&["run"]);
    fs::remove_file(site.path("archive/config.toml")).unwrap();
    site.ok(&["run"]);
    assert_eq!(site.items().len(), 5);
}

#[test]
fn one_bad_file_costs_only_itself_and_keeps_what_it_was() {
    let mut site = Site::indexed(Disk::start);
    site.live.update("ada", "Work", "beta", "");
    site.live.delete("ada", "Old", "delta");
    let outcome = site.run_job("job").exits(3);
    assert!(outcome.stderr.contains("live/ada: 1 item not fetched (empty)"), "{}", outcome.stderr);
    assert_eq!([site.count("beta"), site.count("delta")], [1, 0]);
    assert!(site.ok(&["gdpr", "show", "job"]).text().contains("Work/cur/beta:2,: the message file has no bytes"));
    assert!(site.errors().is_empty(), "the queue of the final archives has none of it");

    site.live.delete("ada", "Work", "beta");
    assert_eq!(site.sync()["removed"], 1);
}

#[test]
fn a_folder_that_stays_unreadable_can_be_excluded() {
    let mut site = Site::indexed(Disk::start);
    site.write("mail/ada/Broken.pst", "!BDN and nothing else");
    site.live.delete("ada", "Old", "delta");
    site.run_job("job").exits(3);
    assert_eq!(site.count("delta"), 1);
    site.jobs = format!("{JOB}excluded_folders = [\"Broken\"]\n");
    assert_eq!(site.sync()["removed"], 1);
}

#[test]
fn a_compacted_mbox_loses_only_what_was_deleted() {
    let mut site = Site::new(Disk::start);
    site.live.set_staff(&["ada"]);
    let messages = ["one", "two", "three", "three"].map(|word| message(word, "text"));
    site.write("mail/ada.mbox", mbox(&messages));
    site.sync();
    site.write("mail/ada.mbox", mbox(&messages[1..3]));
    let counts = site.sync();
    assert_eq!([&counts["removed"], &counts["extracted"]], [2, 0]);
    assert_eq!(site.items(), ["ada::three", "ada::two"]);
}

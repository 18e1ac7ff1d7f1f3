//! What a run does about each change and each failure, the same for every kind of server.

use std::collections::BTreeMap;

use crate::job::{JOB, Live, Site};
use crate::support::traces::{assert_gone, assert_kept};
use crate::support::{Scratch, message};

type Start<L> = fn(&Scratch) -> L;

pub fn an_unchanged_run_fetches_nothing<L: Live>(start: Start<L>) {
    let site = Site::indexed(start);
    let counts = site.sync();
    assert_eq!([&counts["fetched"], &counts["items"], &counts["mailboxes"]], [0, 5, 2]);
    assert_eq!(site.ok(&["mailbox", "list", "--json"]).text(), "");
}

pub fn mailboxes_join_and_leave_with_their_group<L: Live>(start: Start<L>) {
    let mut site = Site::indexed(start);
    site.live.set_staff(&["bruno", "chen"]);
    let counts = site.sync();
    assert_eq!([&counts["mailboxesAdded"], &counts["mailboxesRemoved"], &counts["removed"]], [1, 1, 4]);
    assert_eq!(site.items(), ["bruno:Work:epsilon", "chen:Work:zeta"]);
    assert!(site.catalog().iter().all(|name| !name.starts_with("ada")));
    assert_gone(&site.archive(), "gammabody");

    site.live.set_staff(&["ada", "bruno", "chen"]);
    assert_eq!(site.sync()["added"], 4);
}

pub fn deleted_items_and_folders_are_erased<L: Live>(start: Start<L>) {
    let mut site = Site::indexed(start);
    assert_kept(&site.archive(), "alphabody");
    site.live.delete("ada", "Notices", "alpha");
    site.live.delete_folder("ada", "Work");
    assert_eq!(site.sync()["removed"], 3);
    assert_eq!(site.items(), ["ada:Old:delta", "bruno:Work:epsilon"]);
    assert!(site.catalog().contains("ada:Notices") && !site.catalog().iter().any(|name| name.starts_with("ada:Work")));
    for word in ["alphabody", "betabody", "gammabody"] {
        assert_gone(&site.archive(), word);
    }
}

pub fn a_move_extracts_nothing_and_keeps_the_id<L: Live>(start: Start<L>) {
    let mut site = Site::indexed(start);
    let ids = |site: &Site<L>| ["alpha", "gamma"].map(|word| site.only(word)["id"].clone());
    let before = ids(&site);
    site.live.move_item("ada", "Notices", "alpha", "Old");
    site.live.move_folder("ada", "Work", "Old/Done");
    let counts = site.sync();
    assert_eq!([&counts["extracted"], &counts["added"], &counts["removed"]], [0, 0, 0]);
    assert_eq!(site.items()[..4], ["ada:Old/Done/Deep:gamma", "ada:Old/Done:beta", "ada:Old:alpha", "ada:Old:delta"]);
    assert_eq!(ids(&site), before);
    assert_eq!([site.count("-epsilon folder:Work"), site.count("folder:Notices"), site.count("folder:Old")], [0, 0, 4]);
    assert!(!site.catalog().contains("ada:Work"));
}

pub fn an_update_replaces_content_and_properties<L: Live>(start: Start<L>) {
    let mut site = Site::indexed(start);
    assert_eq!(site.count(L::CHANGED), 0);
    site.live.update("ada", "Work", "beta", &message("beta", "rewritten from the start"));
    site.live.change_property("ada", "Old", "delta");
    let counts = site.sync();
    assert_eq!([&counts["added"], &counts["removed"], &counts["updated"]], [1, 1, 1]);
    assert_eq!(site.only("rewritten")["folder"], "Work");
    assert_eq!(site.only(L::CHANGED)["fields"]["MailSubject"], "delta");
    assert_eq!(site.items().len(), 5);
    assert_gone(&site.archive(), "betabody");
}

pub fn a_server_that_leaves_the_settings_takes_its_data<L: Live>(start: Start<L>) {
    let site = Site::indexed(start);
    site.write("archive/config.toml", JOB);
    assert!(site.ok(&["gdpr", "run", "job"]).stderr.contains("warning: the settings have no server `live`"));
    assert_eq!((site.items().len(), site.catalog().len()), (0, 0));
    assert_gone(&site.archive(), "epsilonbody");
}

pub fn a_group_that_leaves_the_settings_takes_its_data<L: Live>(start: Start<L>) {
    let mut site = Site::indexed(start);
    let job = "[gdpr.job]\ngroups = [\"live/staff\", \"live/guests\"]\n";
    site.jobs = format!("groups.guests = [\"{}\"]\n{job}", L::address("chen"));
    assert_eq!(site.sync()["items"], 6);
    site.jobs = job.to_owned();
    assert!(site.run_job("job").exits(0).stderr.contains("warning: there is no group `live/guests`"));
    assert_eq!([site.count("zeta"), site.items().len()], [0, 5]);
}

pub fn a_failure_removes_nothing<L: Live>(start: Start<L>) {
    let mut site = Site::indexed(start);
    let before = site.items();
    // A deletion and a move that a broken listing must not be believed about.
    site.live.delete("ada", "Old", "delta");
    site.live.move_item("ada", "Notices", "alpha", "Work");
    for &fault in site.live.faults() {
        site.live.set_fault(Some(fault));
        let run = site.run_job("job").exits(3).json_lines().remove(0);
        assert_eq!((run["result"].as_str(), run["counts"]["removed"].as_u64()), (Some("error"), Some(0)), "{fault:?}");
        assert_eq!(site.items().len(), before.len(), "{fault:?}");
        site.live.set_fault(None);
    }
    let counts = site.sync();
    assert_eq!([&counts["removed"], &counts["added"]], [1, 0]);
    assert_eq!(site.only("alpha")["folder"], "Work");
}

pub fn an_emptied_mailbox_waits_for_confirmation<L: Live>(start: Start<L>) {
    let mut site = Site::indexed(start);
    let bruno = L::address("bruno");
    site.run(&["gdpr", "confirm", "job", &bruno]).exits(1);
    site.live.delete("bruno", "Work", "epsilon");
    site.live.delete("ada", "Old", "delta");
    for _ in 0..2 {
        assert!(site.run_job("job").exits(0).stderr.contains(&format!("live/{bruno} lists as empty")));
        assert_eq!([site.count("epsilon"), site.count("delta")], [1, 0]);
    }
    site.ok(&["gdpr", "confirm", "job", &bruno]);
    assert_gone(&site.archive(), "epsilonbody");
    site.sync();

    // The confirmation was for that one time.
    site.put("bruno", "Work", "eta");
    site.sync();
    site.live.delete("bruno", "Work", "eta");
    assert!(site.run_job("job").stderr.contains("lists as empty"));
    assert_eq!(site.count("eta"), 1);
}

pub fn after_random_changes_the_index_equals_a_fresh_one<L: Live>(start: Start<L>) {
    const FOLDERS: [&str; 5] = ["Notices", "Work", "Work/Deep", "Old", "Private"];
    const SETTINGS: [&str; 4] =
        ["", "excluded_folders = [\"Work\"]", "filter = \"subject:even* or size:>1KB\"", "black_list = [\"txt\"]"];
    let (mut site, mut random) = (Site::new(start), fastrand::Rng::with_seed(7));
    for (mailbox, folder) in ["ada", "bruno"].into_iter().flat_map(|own| FOLDERS.map(|folder| (own, folder))) {
        site.put(mailbox, folder, &format!("stays{}", folder.replace('/', "")));
    }
    let mut places = BTreeMap::<String, (&str, &str)>::new();
    for round in 0..10 {
        for step in 0..12 {
            let (subject, folder) =
                (format!("{}{round}x{step}", ["even", "odd"][step % 2]), FOLDERS[random.usize(..5)]);
            let mime = crate::support::message_with(
                &subject,
                &[("note.txt", "word ".repeat(random.usize(1..300)).as_bytes())],
            );
            let Some((known, (mailbox, at))) = random.choice(places.clone()).filter(|_| step > 3) else {
                let mailbox = ["ada", "bruno"][random.usize(..2)];
                site.live.put(mailbox, folder, &subject, &mime);
                places.insert(subject, (mailbox, folder));
                continue;
            };
            match random.u8(..4) {
                0 => drop(places.remove(&known).map(|_| site.live.delete(mailbox, at, &known))),
                1 if at != folder => drop(
                    places
                        .insert(known.clone(), (mailbox, folder))
                        .map(|_| site.live.move_item(mailbox, at, &known, folder)),
                ),
                2 => site.live.update(mailbox, at, &known, &mime.replace(&subject, &known)),
                _ => site.live.change_property(mailbox, at, &known),
            }
        }
        if round % 3 == 2 {
            site.live.move_folder("ada", "Old", "Older");
            site.sync();
            site.live.move_folder("ada", "Older", "Old");
        }
        site.live.set_staff(if random.u8(..4) == 0 { &["ada"] } else { &["ada", "bruno"] });
        site.jobs = format!("{JOB}{}\n", SETTINGS[random.usize(..4)]);
        site.sync();

        let fresh = Scratch::new();
        fresh.write("archive/config.toml", std::fs::read(site.path("archive/config.toml")).unwrap());
        fresh.ok(&["gdpr", "run", "job"]);
        for query in ["*", "word", L::CHANGED, "folder:Work"] {
            let found = |scratch: &Scratch| -> BTreeMap<_, _> {
                scratch.search(query).into_iter().map(|own| (own["id"].to_string(), own)).collect()
            };
            assert!(found(&site) == found(&fresh), "`{query}` differs in round {round}");
        }
    }
}

/// The whole suite for one kind of server.
macro_rules! suite {
    ($start:path $(, #[$attribute:meta])?) => {
        crate::every_server::suite!(@each $start, [$(#[$attribute])?]
            an_unchanged_run_fetches_nothing mailboxes_join_and_leave_with_their_group
            deleted_items_and_folders_are_erased a_move_extracts_nothing_and_keeps_the_id
            an_update_replaces_content_and_properties a_server_that_leaves_the_settings_takes_its_data
            a_group_that_leaves_the_settings_takes_its_data a_failure_removes_nothing
            an_emptied_mailbox_waits_for_confirmation after_random_changes_the_index_equals_a_fresh_one);
    };
    (@each $start:path, $attributes:tt $($name:ident)*) => {
        $(crate::every_server::suite!(@one $start, $attributes $name);)*
    };
    (@one $start:path, [$($attribute:tt)*] $name:ident) => {
        #[test]
        $($attribute)*
        fn $name() {
            crate::every_server::$name($start);
        }
    };
}

pub(crate) use suite;

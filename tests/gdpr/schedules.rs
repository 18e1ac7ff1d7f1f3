//! When jobs run.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use mailkeep::config::Schedule;
use mailkeep::engine::{Archive, Import};
use mailkeep::model::Time;
use mailkeep::store::catalog::{Catalog, KnownJob};
use serde_json::Value;

use crate::disk::Disk;
use crate::job::{JOB, Live, Site};
use crate::support::{mbox, message};

struct Watcher(Child);

impl Watcher {
    fn start(site: &Site<Disk>) -> Watcher {
        Watcher(site.command(&["run", "--watch"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn ended_runs(site: &Site<Disk>) -> Vec<Value> {
    site.ok(&["gdpr", "log", "--json"]).json_lines().into_iter().filter(|run| run["endedAt"].is_string()).collect()
}

/// As if the job's last run had begun then, and perhaps been cut off.
fn last_began(site: &Site<Disk>, days_ago: i64, is_queued: bool) {
    let job = KnownJob {
        name: "job".to_owned(),
        since: Time::from_unix(Time::now().unix() - days_ago * 86_400).unwrap(),
        is_queued,
    };
    Catalog::open(&site.archive()).unwrap().write(|write| write.put_gdpr_job(&job)).unwrap();
}

#[test]
fn missed_times_show_in_the_status_and_are_made_up_once() {
    let mut site = Site::indexed(Disk::start);
    let missed =
        |site: &Site<Disk>| site.run(&["status", "--json"]).json_lines()[0]["gdprJobs"][0]["missed"].is_string();
    assert!(!missed(&site));
    last_began(&site, 30, false);
    site.live.delete("ada", "Old", "delta");
    site.ok(&["run"]);
    assert!(missed(&site) && site.run(&["status"]).exits(3).text().contains("missed-schedule"));

    let _watchers = [Watcher::start(&site), Watcher::start(&site)];
    wait_until("it is made up", || ended_runs(&site).len() > 1);
    site.ok(&["gdpr", "run", "job"]);
    assert_eq!((ended_runs(&site).len(), missed(&site), site.count("delta")), (3, false, 0));
}

#[test]
fn a_watcher_follows_the_settings_and_runs_never_overlap() {
    let mut site = Site::indexed(Disk::start);
    let _watchers = [Watcher::start(&site), Watcher::start(&site)];
    site.jobs = format!(
        "{JOB}schedule = 'often'\n[gdpr.new]\ngroups = ['live']\nschedule = 'often'\n[schedules.often]\ntimes = ['* * * * * *']\n"
    );
    site.save();
    wait_until("the new job has run", || site.count("zeta") == 1 && ended_runs(&site).len() > 4);
    let runs = ended_runs(&site);
    assert!(runs.windows(2).all(|pair| pair[1]["endedAt"].as_str() <= pair[0]["startedAt"].as_str()), "{runs:#?}");
}

#[test]
fn run_finishes_an_interrupted_job() {
    let mut site = Site::indexed(Disk::start);
    site.put("ada", "Old", "eta");
    last_began(&site, 0, true);
    assert!(site.ok(&["run"]).text().contains("1 added"));
    assert!(site.ok(&["run"]).stderr.contains("no work is outstanding"));
}

#[test]
fn a_clock_change_neither_skips_nor_doubles_a_run() {
    let berlin = TimeZone::get("Europe/Berlin").unwrap();
    let times = |patterns: &[&str], after: &str| {
        let schedule = Schedule::new(patterns.iter().map(|own| (*own).to_owned()).collect(), &berlin).unwrap();
        schedule
            .after(after.parse::<jiff::Timestamp>().unwrap().into())
            .take(3)
            .map(|time| time.format("%d %H:%M%z", &berlin))
            .collect::<Vec<_>>()
    };
    assert_eq!(times(&["30 2 * * *"], "2027-03-27T00:00Z"), ["27 02:30+0100", "28 03:00+0200", "29 02:30+0200"]);
    assert_eq!(times(&["30 2 * * *"], "2027-10-30T00:00Z"), ["30 02:30+0200", "31 02:30+0200", "01 02:30+0100"]);
    assert_eq!(times(&["30 2,14 * * *"], "2027-10-31T00:00Z"), ["31 02:30+0200", "31 14:30+0100", "01 02:30+0100"]);
    // A run that was made up in the repeated hour, and two times that fall on one.
    assert_eq!(times(&["30 2 * * *"], "2027-10-31T01:10Z")[0], "01 02:30+0100");
    assert_eq!(
        times(&["0 2 * * *", "0 3 * * *"], "2027-03-28T00:00Z"),
        ["28 03:00+0200", "29 02:00+0200", "29 03:00+0200"]
    );
}

#[test]
fn a_watcher_archives_under_the_settings_of_the_moment() {
    let site = Site::indexed(Disk::start);
    let queue = |name: &str| {
        let paths = vec![site.write(&format!("{name}.mbox"), mbox(&[message("Large", &"word ".repeat(400))]))];
        Archive::open(&site.archive(), false).unwrap().add(&Import { paths, ..Import::default() }).unwrap();
        wait_until("it is archived", || site.mailbox(name)["runState"] != "finalProcessing");
        site.errors().len()
    };
    let _watcher = Watcher::start(&site);
    assert_eq!(queue("before"), 0);
    site.write("archive/config.toml", "[limits]\nitem_bytes = 1000\n");
    assert_eq!(queue("after"), 1);
}

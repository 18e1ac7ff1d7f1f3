//! `status` for monitoring, and the log file.

use std::fs;

use rustix::process::Signal;

use crate::supervisor::{Answer, supervise};
use crate::support::Scratch;
use crate::{IMPORT, imported, sources};

fn alerts(scratch: &Scratch, options: &[&str]) -> Vec<String> {
    let status = scratch.run(&[&["status", "--json"], options].concat());
    let alerts = status.json_lines()[0]["alerts"].as_array().unwrap().clone();
    assert_eq!(status.code, if alerts.is_empty() { 0 } else { 3 });
    alerts.iter().map(|alert| format!("{} {}", alert["code"], alert["message"])).collect()
}

#[test]
fn a_run_that_hangs_and_work_that_nobody_does_are_alerts() {
    let (scratch, mut seen) = (sources(), Vec::new());
    supervise(&scratch, IMPORT, |change| {
        if !change.is_to_a_pack() {
            return Answer::Allow;
        }
        // The next heartbeat shows that the run is past waiting for its turn.
        let stalled = (0..1000).map(|_| alerts(&scratch, &["--stalled-after", "0"])).find(|all| !all.is_empty());
        seen = [alerts(&scratch, &[]), stalled.unwrap()].concat();
        Answer::Send(Signal::KILL)
    });
    assert!(matches!(&seen[..], [only] if only.contains("no progress")), "{seen:?}");
    assert!(alerts(&scratch, &["--stalled-after", "0"])[0].contains("`mailkeep run` finishes it"));
    scratch.ok(&["run"]);
    assert_eq!(alerts(&scratch, &["--stalled-after", "0"]), [""; 0]);
}

#[test]
fn low_space_is_an_alert_and_prometheus_gets_every_figure() {
    let scratch = imported();
    assert!(alerts(&scratch, &["--min-free", "4000000000"])[0].contains("low-space"));
    scratch.ok(&["verify"]);
    let text = scratch.ok(&["status", "--prometheus", "--min-free", "4000000000"]).text();
    let value = |name: &str| text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse::<u64>().ok()).unwrap();
    assert_eq!(value("mailkeep_jobs{state=\"DONE\"}"), 17);
    assert_eq!(value("mailkeep_alerts{code=\"low-space\"}"), 1);
    assert_eq!(value("mailkeep_last_backup_timestamp_seconds"), 0);
    assert!(value("mailkeep_last_verify_timestamp_seconds") >= value("mailkeep_last_progress_timestamp_seconds"));
}

#[test]
fn the_log_says_why_a_run_failed_and_nothing_of_the_mail() {
    let scratch = sources();
    supervise(
        &scratch,
        IMPORT,
        |change| if change.is_to_a_pack() { Answer::Fail(libc::ENOSPC) } else { Answer::Allow },
    );
    scratch.ok(&["run"]);
    let log = fs::read_to_string(scratch.archive().join("mailkeep.log")).unwrap();
    assert!(log.contains("No space left") && log.contains("ended items=17"), "{log}");
    assert!(["ada", "bruno", "walrus", "plan"].iter().all(|word| !log.contains(word)), "{log}");
}

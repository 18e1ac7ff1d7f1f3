//! Kills, signals, failing disks and power cuts, at the moments at which files change.

use rustix::process::Signal;

use crate::disk::Disk;
use crate::scenario::{ALL_WORK, Scenario, Work};
use crate::supervisor::{Answer, Change, supervise};

/// Threads make the number of moments vary a little, so a run may end before a late one. Returns how many were hit.
fn kill(work: Work, count: usize) -> usize {
    let (scenario, mut hits) = (Scenario::new(work), 0);
    for moment in scenario.pick(count, 1, |_| true) {
        scenario.start.restore(&scenario.scratch);
        let decide = |change: &Change| if change.moment < moment { Answer::Allow } else { Answer::Send(Signal::KILL) };
        let outcome = supervise(&scenario.scratch, scenario.args, decide);
        hits += usize::from(outcome.code == -1);
        assert!(hits > 0, "{work:?} was not hit while it worked on the packs");
        scenario.recover(&format!("killed at moment {moment}"));
    }
    hits
}

/// A full disk stays full; an I/O error lasts for one moment.
fn fail(work: Work, errno: i32, count: usize) -> usize {
    let scenario = Scenario::new(work);
    let is_output = |change: &Change| ["write", "sync"].contains(&change.kind.as_str());
    let (moments, mut refused) = (scenario.pick(count, errno as u64, is_output), 0);
    // Moments shift from run to run, and a write to the log may fail unnoticed, so one run aims at a pack instead.
    for mut aim in moments.iter().copied().map(Some).chain([None]).rev().take(count) {
        scenario.start.restore(&scenario.scratch);
        let mut failed = None;
        let outcome = supervise(&scenario.scratch, scenario.args, |change| {
            aim = aim.or((change.is_to_a_pack() && is_output(change)).then_some(change.moment));
            let moment = aim.unwrap_or(usize::MAX);
            let is_failing = change.moment == moment || errno == libc::ENOSPC && change.moment > moment;
            if !is_failing || !is_output(change) {
                return Answer::Allow;
            }
            failed.get_or_insert_with(|| change.clone());
            Answer::Fail(errno)
        });
        let fault = format!("errno {errno} at {failed:?}: {}{}", outcome.text(), outcome.stderr);
        if outcome.code != 0 {
            // A GDPR job that can still write to the catalog records the run as failed.
            let is_failure = outcome.code == 1 || work == Work::Gdpr && outcome.code == 3;
            let names_cause = ["No space left", "disk is full", "Input/output error", "disk I/O error"];
            assert!(is_failure && names_cause.iter().any(|own| outcome.stderr.contains(own)), "{work:?}, {fault}");
            assert!(!outcome.stderr.contains("panicked"), "{work:?}, {fault}");
            refused += 1;
        }
        scenario.recover(&fault);
    }
    assert!(refused > 0, "{work:?} never failed");
    moments.len()
}

fn cut_power(work: Work, count: usize) -> usize {
    let scenario = Scenario::new(work);
    let picked = scenario.pick(count, 2, |change| change.kind == "sync");
    scenario.start.restore(&scenario.scratch);
    let (mut disk, mut luck, mut images) = (Disk::at_rest(&scenario.scratch), fastrand::Rng::with_seed(3), Vec::new());
    let mut due = 0;
    let watch = |change: &Change| {
        due += usize::from(picked.contains(&change.moment));
        if change.kind == "sync" {
            if std::mem::take(&mut due) > 0 {
                images.push((format!("dropped before {change:?}"), disk.after_power_cut(None)));
                images.push((format!("torn before {change:?}"), disk.after_power_cut(Some(&mut luck))));
            }
            disk.sync(&change.path);
        }
        Answer::Allow
    };
    supervise(&scenario.scratch, scenario.args, watch).exits(0);

    // What the command has reported must be there without any further run. Only the index may have to catch up.
    disk.after_power_cut(None).restore(&scenario.scratch);
    scenario.scratch.ok(&["search", "--count", "*"]);
    scenario.assert_done(&format!("{work:?}, power cut after the end"));
    assert!(!images.is_empty());
    for (fault, image) in &images {
        image.restore(&scenario.scratch);
        scenario.recover(fault);
    }
    images.len()
}

#[test]
fn a_kill_costs_nothing() {
    ALL_WORK.into_iter().for_each(|work| assert!(kill(work, 2) > 0));
}

#[test]
#[ignore = "the long form"]
fn two_hundred_kills_cost_nothing() {
    let hits: usize = ALL_WORK.into_iter().map(|work| kill(work, 40)).sum();
    println!("{hits} kills");
    assert!(hits >= 200, "only {hits} runs were hit");
}

#[test]
fn a_full_or_failing_disk_is_named_and_costs_nothing() {
    for (work, errno) in ALL_WORK.into_iter().zip([libc::ENOSPC, libc::EIO].into_iter().cycle()) {
        fail(work, errno, 2);
    }
}

#[test]
#[ignore = "the long form"]
fn the_disk_may_fill_up_at_each_write_and_sync() {
    println!("{} moments", ALL_WORK.into_iter().map(|work| fail(work, libc::ENOSPC, usize::MAX)).sum::<usize>());
}

#[test]
#[ignore = "the long form"]
fn the_disk_may_fail_at_each_write_and_sync() {
    println!("{} moments", ALL_WORK.into_iter().map(|work| fail(work, libc::EIO, usize::MAX)).sum::<usize>());
}

#[test]
fn a_power_cut_costs_nothing_that_was_reported() {
    ALL_WORK.into_iter().for_each(|work| assert!(cut_power(work, 1) > 0));
}

#[test]
#[ignore = "the long form"]
fn the_power_may_go_at_each_sync() {
    println!("{} power cuts", ALL_WORK.into_iter().map(|work| cut_power(work, usize::MAX)).sum::<usize>());
}

#[test]
fn a_signal_ends_work_that_is_stuck_in_one_step() {
    for (work, signal) in ALL_WORK.into_iter().zip([Signal::INT, Signal::TERM, Signal::HUP].into_iter().cycle()) {
        let scenario = Scenario::new(work);
        scenario.start.restore(&scenario.scratch);
        let decide = |change: &Change| if change.is_to_a_pack() { Answer::Strand(signal) } else { Answer::Allow };
        assert!(supervise(&scenario.scratch, scenario.args, decide).exits(1).stderr.contains("stopped"));
        scenario.recover(&format!("{signal:?} in a step without end"));
    }
}

#[test]
fn a_signal_stops_the_work_where_it_is() {
    let scenario = Scenario::new(Work::Import);
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        scenario.start.restore(&scenario.scratch);
        let mut unsent = Some(signal);
        let decide = |change: &Change| unsent.take_if(|_| change.is_to_a_pack()).map_or(Answer::Allow, Answer::Send);
        assert!(supervise(&scenario.scratch, scenario.args, decide).exits(1).stderr.contains("stopped"));
        assert_eq!(scenario.scratch.mailbox("bruno")["counts"]["done"], 0);
        scenario.recover(&format!("{signal:?}"));
    }
}

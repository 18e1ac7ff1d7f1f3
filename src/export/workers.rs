//! Spreading the families over threads, and taking their work back in order.

use std::ops::Range;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result, ensure};

use super::directory::{Batch, Directory};
use super::{Family, Layout};
use crate::engine::{Archive, Phase, Run, Selection};
use crate::store::catalog::ListedItem;

/// Many times a pack's block, since the blocks at either end of a share are unpacked by two workers.
const SHARE_BYTES: u64 = 6 << 20;
const SHARE_RECORDS: u64 = 2000;

/// Neighbouring families for one worker.
#[derive(Default)]
struct Share {
    positions: Range<usize>,
    records: Range<u64>,
    bytes: u64,
}

pub fn write_all(
    archive: &Archive,
    selection: &Selection,
    layout: &dyn Layout,
    directory: &mut Directory,
    run: &Run,
) -> Result<()> {
    let shares = shares(&selection.items);
    let root = &directory.path().to_owned();
    run.progress.update(|activity| {
        activity.phase = Phase::Exporting;
        activity.items_left = selection.items.len() as u64;
        activity.bytes_left = shares.iter().map(|share| share.bytes).sum();
    });
    directory.take(Batch::filled(root, |out| layout.begin(out))?)?;
    thread::scope(|scope| {
        let workers = run.workers(archive).min(shares.len());
        let mut outputs = Vec::new();
        for worker in 0..workers {
            let (send, receive) = crossbeam_channel::bounded(1);
            let (archive, mut own) = (archive.reopen()?, shares.iter().skip(worker).step_by(workers));
            scope.spawn(move || {
                own.try_for_each(|share| send.send(work(&archive, selection, layout, share, root, run)).ok())
            });
            outputs.push(receive);
        }
        for (share, output) in shares.iter().zip(outputs.iter().cycle()) {
            directory.take(output.recv().context("a worker failed, and the export is incomplete")??)?;
            run.progress.update(|activity| {
                let items = share.positions.len() as u64;
                (activity.items, activity.items_left) = (activity.items + items, activity.items_left - items);
                (activity.bytes, activity.bytes_left) =
                    (activity.bytes + share.bytes, activity.bytes_left - share.bytes);
            });
        }
        anyhow::Ok(())
    })?;
    directory.take(Batch::filled(root, |out| layout.end(out))?)
}

fn shares(items: &[ListedItem]) -> Vec<Share> {
    let (mut shares, mut share) = (Vec::new(), Share::default());
    for item in items {
        share.positions.end += 1;
        share.records.end += u64::from(item.records);
        share.bytes += item.size;
        let (position, record) = (share.positions.end, share.records.end);
        if share.bytes >= SHARE_BYTES || record - share.records.start >= SHARE_RECORDS || position == items.len() {
            shares.push(share);
            share = Share { positions: position..position, records: record..record, bytes: 0 };
        }
    }
    shares
}

fn work<'a>(
    archive: &Archive,
    selection: &Selection,
    layout: &dyn Layout,
    share: &Share,
    root: &'a Path,
    run: &Run,
) -> Result<Batch<'a>> {
    archive.snapshot(|| {
        Batch::filled(root, |out| {
            let mut records_before = share.records.start;
            for position in share.positions.clone() {
                ensure!(!run.is_stopped(), "stopped; the export in {} is incomplete", root.display());
                let item = &selection.items[position];
                let records = archive.listed_records(item, layout.needs_children())?;
                if records.is_empty() {
                    out.failure(format!("item {}", position + 1), "it was erased or reprocessed during the export");
                }
                layout.write(&Family { archive, selection, records, position, records_before }, out)?;
                records_before += u64::from(item.records);
            }
            Ok(())
        })
    })
}

//! `thread`.

use anyhow::Result;
use clap::Args;

use crate::cli::Outcome;
use crate::cli::output::Output;
use crate::engine::Archive;
use crate::model::{Field, RecordId};

/// Show a message's conversation as a tree, across mailboxes; `thread:ID` searches for it
#[derive(Args)]
#[command(after_help = "Example: mailkeep thread 7k2m9x0c4hqa")]
pub struct ThreadArgs {
    id: RecordId,
}

impl ThreadArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        archive.need_whole_index()?;
        let (lines, mut rows) = (archive.thread(&self.id)?, Vec::new());
        archive.log_view(&self.id, "thread")?;
        for line in lines {
            let record = &line.stored.record;
            if out.is_json {
                let mut json = record.to_json();
                json["depth"] = line.depth.into();
                json["answers"] = line.answers.map(|id| id.to_string()).into();
                out.json(&json)?;
                continue;
            }
            let date = record
                .fields
                .time(Field::DocDate)
                .map(|time| time.format("%Y-%m-%d %H:%M", &archive.config().timezone));
            let sender = record.fields.get(Field::FromDisplay).map(|name| name.to_string());
            let subject = format!("{}{}", line.branch, record.title().unwrap_or("(no subject)"));
            rows.push(vec![
                record.id.to_string(),
                date.unwrap_or_default(),
                record.mailbox.clone(),
                sender.unwrap_or_default(),
                subject,
            ]);
        }
        out.table(&[], &rows).map(|()| Outcome::Done)
    }
}

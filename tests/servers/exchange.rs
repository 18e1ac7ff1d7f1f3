//! What holds for both Graph and EWS.

use std::time::Duration;

use serde_json::json;

use crate::servers::http::{Delivery, Response};
use crate::servers::tenant::Exchange;
use crate::servers::{MailServer, SECRET_REFERENCE, WRONG_REFERENCE, ews, graph};
use crate::support::{Scratch, problems};
use crate::*;

/// A fake with five messages in Ada's Inbox, and what marks its requests for a listing and for content.
pub struct Case {
    pub fake: Exchange,
    pub scratch: Scratch,
    listing: &'static str,
    content: &'static str,
}

impl Case {
    pub fn graph() -> Case {
        Case::of(graph::start(), "/delta", "/$value")
    }

    pub fn ews() -> Case {
        Case::of(ews::start(), "<m:SyncFolderItems>", "<m:GetItem>")
    }

    fn both() -> [Case; 2] {
        [Case::graph(), Case::ews()]
    }

    fn of(fake: Exchange, listing: &'static str, content: &'static str) -> Case {
        fake.add_mailbox(ADA);
        (1..=5).for_each(|number| fake.add(ADA, "INBOX", &mail(&format!("inbox{number}"))));
        Case { scratch: archive_for(&fake.settings()), fake, listing, content }
    }

    /// Adds what Exchange keeps besides the usual mail.
    pub fn with_everything(self) -> Case {
        let mut tenant = self.fake.tenant();
        let kinds = [
            ("Calendar", "IPM.Appointment", "walkthrough"),
            ("Contacts", "IPM.Contact", "Marta"),
            ("Tasks", "IPM.Task", "sign"),
        ];
        for (folder, class, subject) in kinds {
            tenant.add(ADA, folder, class, &mail(subject)).attachment = (class != "IPM.Contact").then_some("floorplan");
        }
        let stubborn = tenant.add(ADA, "INBOX", "IPM.Note", &mail("stubborn"));
        (stubborn.fault, stubborn.attachment) = (Some("ErrorMimeContentConversionFailed"), Some("invoice"));
        tenant.add(ADA, "Secret", "IPM.Note", &mail("hidden"));
        tenant.folder(ADA, "Secret").is_hidden = true;
        tenant.add(ADA, "Unread", "IPM.Note", &mail("inbox1"));
        tenant.folder(ADA, "Unread").class = "search";
        tenant.add(ADA, "@recoverableitemsroot/Purges", "IPM.Note", &mail("purged"));
        drop(tenant);
        self
    }
}

#[test]
fn every_kind_of_item_and_folder_is_archived() {
    for Case { scratch, .. } in Case::both().map(Case::with_everything) {
        assert_eq!(import(&scratch, 0)["counts"]["done"], 11);
        assert_eq!(folder_of(&scratch, "hidden"), "Secret");
        assert_eq!(folder_of(&scratch, "purged"), "Recoverable Items/Purges");
        let has = |query: &str, expected: serde_json::Value| {
            let fields = scratch.only(query)["fields"].take();
            expected
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(name, value)| assert_eq!(&fields[name], value, "{fields:#}"));
        };
        let message = json!({"MessageType": "IPM.Note", "Category": "Blue", "Flagged": true, "DeliveryTime": "2024-03-01T09:00:00Z"});
        has("subject:inbox1", message.clone());
        has(
            "kind:calendar grüße Recurrence:monday",
            json!({"DocDate": "2024-03-04T09:00:00Z", "Location": "Pier 7", "Attendees": "Bruno <bruno@example.org>"}),
        );
        has(
            "kind:contact quay",
            json!({"FullName": "Marta", "EmailAddresses": "marta@harbour.example", "Phones": "Mobile: +1 202 555 0178"}),
        );
        has("kind:task", json!({"MailSubject": "sign", "DueDate": "2024-03-08T09:00:00Z", "Status": "In progress"}));
        has("subject:stubborn grüße", json!({"FromSMTP": ADA, "ToSMTP": BRUNO}));
        assert_eq!(problems(&scratch.only("subject:stubborn")), ["malformed"]);
        assert_eq!(
            [scratch.count("floorplan"), scratch.count("invoice"), scratch.count("subject:postponed")],
            [2, 1, 1]
        );

        scratch.ok(&["reprocess", "--all"]);
        has("subject:inbox1", message);
    }
}

#[test]
fn groups_are_followed_through_nesting_and_cycles() {
    for Case { fake, scratch, .. } in Case::both() {
        fake.add_mailbox(BRUNO);
        fake.set_group("all@example.org", &["temps@example.org", ADA, "guest@elsewhere.example"]);
        fake.set_group("temps@example.org", &[BRUNO, ADA, "all@example.org"]);
        let members = scratch.ok(&["server", "mailboxes", "post", "--group", "all@example.org"]).text();
        assert_eq!(members, format!("{ADA}\n{BRUNO}\n"));
    }
}

#[test]
fn a_second_run_asks_only_for_changes_until_the_state_expires() {
    for Case { fake, scratch, listing, content } in Case::both() {
        import(&scratch, 0);
        let mentions_of_old_items = || {
            let id = fake.tenant().folder(ADA, "INBOX").items[0].id.clone();
            let log = fake.http.take_log();
            assert!(log.iter().all(|(request, _)| !request.mentions(content)), "a known item was fetched again");
            log.iter().filter(|(request, response)| request.mentions(listing) && response.body.contains(&id)).count()
        };
        fake.http.take_log();
        import(&scratch, 0);
        assert_eq!(mentions_of_old_items(), 0);

        // The new round reports no deletions.
        fake.delete(ADA, "inbox3");
        fake.tenant().expire_sync_states();
        assert_eq!(import(&scratch, 0)["counts"]["source"], 4);
        assert_eq!(mentions_of_old_items(), 1);

        // Nor does a server that has lost a change, but its count gives it away.
        fake.tenant().folder(ADA, "INBOX").items.pop();
        assert_eq!(import(&scratch, 0)["counts"]["source"], 3);
    }
}

#[test]
fn mail_that_arrives_during_a_run_is_archived_before_the_verdict() {
    for Case { fake, scratch, content, .. } in Case::both() {
        // Each arrival comes when the one before it is fetched, and one leaves for it, so that the count stays.
        let (shared, mut left) = (fake.shared.clone(), 3);
        fake.http.meddle(move |request, response| {
            let mut tenant = shared.lock().unwrap();
            let newest = tenant.folder(ADA, "INBOX").items.last().unwrap().id.clone();
            if left > 0 && request.mentions(content) && request.mentions(&newest) {
                left -= 1;
                tenant.add(ADA, "INBOX", "IPM.Note", &mail(&format!("late {left}")));
                let (clock, inbox) = (tenant.clock, tenant.folder(ADA, "INBOX"));
                inbox.items.retain(|item| item.id != newest);
                inbox.removed.push((newest, clock));
            }
            response
        });
        assert_eq!(import(&scratch, 0)["counts"]["source"], 5);
        assert_eq!(scratch.count("subject:late"), 3);
    }
}

#[test]
fn passing_faults_are_tried_again_and_lasting_ones_are_named() {
    type Spoiler = fn(Response) -> Response;
    let faults: [(Spoiler, &str); 4] = [
        (|answer| answer.delivered(Delivery::CutShort), "the connection was cut"),
        (|_| Response::new(200, "text/html", "<html>Sign in to the guest network"), "malformed"),
        (|_| Response::new(502, "text/html", "Bad gateway"), "HTTP status 502"),
        (|_| Response::new(429, "text/plain", "").with("Retry-After", "0.01"), "keeps throttling"),
    ];
    for (spoil, words) in faults {
        for Case { fake, scratch, listing, content } in Case::both() {
            let (inbox, item) = {
                let mut tenant = fake.tenant();
                (tenant.folder(ADA, "INBOX").id.clone(), tenant.folder(ADA, "INBOX").items[2].id.clone())
            };
            for (mark, id, done) in [(listing, inbox, 0), (content, item, 4)] {
                fake.http.meddle(
                    move |request, answer| {
                        if request.mentions(mark) && request.mentions(&id) { spoil(answer) } else { answer }
                    },
                );
                assert_eq!(import(&scratch, 3)["counts"]["done"], done);
                assert_errors(&scratch, &[("un", words)]);
            }
            fake.http.spoil(content, 2, spoil);
            assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
        }
    }
}

#[test]
fn a_server_that_never_answers_runs_into_the_deadline() {
    let Case { fake, scratch, content, .. } = Case::graph();
    configure(&scratch, &(fake.settings() + "timeout_seconds = 1\n"));
    fake.http.spoil(content, 1, |answer| answer.delivered(Delivery::Never));
    assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
    assert!(fake.http.asked(content) > 5);
}

#[test]
fn an_item_that_is_listed_but_not_delivered_is_an_error_of_its_own() {
    for Case { fake, scratch, .. } in Case::both() {
        fake.tenant().folder(ADA, "INBOX").items[1].fault = Some("ErrorItemNotFound");
        assert_eq!(
            import(&scratch, 3)["counts"],
            json!({"source": 5, "excluded": 0, "todo": 0, "done": 4, "error": 1})
        );
        assert_errors(&scratch, &[("missing", "ErrorItemNotFound")]);
    }
}

#[test]
fn a_wrong_secret_is_sent_once_for_a_whole_run() {
    for Case { fake, scratch, .. } in Case::both() {
        configure(&scratch, &fake.settings().replace(SECRET_REFERENCE, WRONG_REFERENCE));
        scratch.run(&["import", "--server", "post", ADA, BRUNO]).exits(3);
        assert_errors(&scratch, &[("refused", "is wrong"), ("refused", "not tried again")]);
        assert_eq!(fake.http.take_log().len(), 1);
        assert_nowhere(&scratch, "wr0ng-h0rse");
    }
}

#[test]
fn as_many_requests_are_in_flight_as_the_server_allows_and_no_more() {
    for (Case { fake, scratch, .. }, allowed, items) in [(Case::graph(), 4, 12), (Case::ews(), 10, 150)] {
        (0..items).for_each(|number| fake.add(ADA, "INBOX", &mail(&format!("more{number}"))));
        fake.tenant().page_size = 500;
        fake.http.delay(Duration::from_millis(if allowed == 4 { 50 } else { 200 }));
        import(&scratch, 0);
        assert_eq!(fake.http.most_in_flight(), allowed);
    }
}

#[test]
fn a_damaged_answer_never_makes_a_smaller_mailbox_complete() {
    for seed in 0..8 {
        for Case { fake, scratch, .. } in Case::both() {
            let mut random = fastrand::Rng::with_seed(seed);
            fake.http.meddle(move |request, mut answer| {
                let at = random.usize(..=answer.body.len());
                if answer.body.is_ascii() && !request.mentions("$value") && random.u8(..12) == 0 {
                    answer.body.replace_range(at..answer.body.len().min(at + random.usize(1..200)), "");
                }
                answer
            });
            let code = scratch.run(&["import", "--server", "post", ADA]).code;
            assert!(code == 3 || code == 0 && scratch.count("subject:inbox*") == 5, "seed {seed}: {code}");
        }
    }
}

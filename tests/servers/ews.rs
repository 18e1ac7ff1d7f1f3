//! What only EWS does.

use crate::exchange::Case;
use crate::servers::MailServer;
use crate::servers::ews::{fault, reply};
use crate::servers::graph::app_settings;
use crate::servers::http::Response;
use crate::*;

#[test]
fn the_online_archive_and_every_item_class_are_reached() {
    let Case { fake, scratch, .. } = Case::ews();
    let mut tenant = fake.tenant();
    tenant.add(ADA, "Notes", "IPM.StickyNote", &mail("dock\u{b}two"));
    tenant.add(ADA, "Contacts", "IPM.DistList", &mail("movers"));
    tenant.add(ADA, "@archivemsgfolderroot/2019", "IPM.Note", &mail("old"));
    drop(tenant);
    import(&scratch, 3);
    assert_errors(&scratch, &[("out-of-reach", "cannot list Online Archive/Recoverable Items")]);
    assert_eq!(scratch.only("kind:note")["fields"]["MailSubject"], "dock\u{FFFD}two");
    assert_eq!(scratch.only("kind:contact")["fields"]["Members"], "Bruno <bruno@example.org>");
    assert_eq!(folder_of(&scratch, "old"), "Online Archive/2019");

    fake.add(ADA, "@archiverecoverableitemsroot/Purges", &mail("purged"));
    scratch.write("recent.policy", "exclude _WellKnownFolderName.ArchiveRoot\n");
    let mailbox = scratch.ok(&["import", "--server", "post", ADA, "--policy", "recent.policy", "--json"]).json_lines();
    assert_eq!((mailbox[0]["counts"]["excluded"].as_u64(), scratch.count("purged")), (Some(1), 0));
}

#[test]
fn throttling_in_each_of_its_forms_is_waited_out() {
    let forms = [
        fault("ErrorServerBusy"),
        reply("SyncFolderItems", vec![Err("ErrorServerBusy")]),
        reply("SyncFolderItems", vec![Err("ErrorMailboxMoveInProgress")]),
        Response::new(503, "text/html", "Busy"),
        Response::new(401, "text/html", ""),
    ];
    for form in forms {
        let Case { fake, scratch, .. } = Case::ews();
        fake.http.spoil("<m:SyncFolderItems>", 2, move |_| form.clone());
        assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
    }
}

#[test]
fn answers_are_never_matched_with_the_wrong_items() {
    let Case { fake, scratch, .. } = Case::ews();
    let ids: Vec<_> = fake.tenant().folder(ADA, "INBOX").items.iter().map(|item| item.id.clone()).collect();
    fake.http.meddle(move |request, answer| match request.body.matches("<t:ItemId ").count() {
        0 => answer,
        1 => Response { body: answer.body.replace(&ids[0], &ids[1]), ..answer },
        asked => reply("GetItem", vec![Err("ErrorBatchProcessingStopped"); asked - 1]),
    });
    assert_eq!(import(&scratch, 3)["counts"]["done"], 4);
    assert_errors(&scratch, &[("undelivered", "another item")]);
}

#[test]
fn a_sync_that_stands_still_is_a_gap() {
    let Case { fake, scratch, .. } = Case::ews();
    let inbox = fake.tenant().folder(ADA, "INBOX").id.clone();
    let stuck = "<m:SyncState>same</m:SyncState><m:IncludesLastItemInRange>false</m:IncludesLastItemInRange>";
    fake.http.spoil(&inbox, usize::MAX, move |_| reply("SyncFolderItems", vec![Ok(stuck.to_owned())]));
    import(&scratch, 3);
    assert_errors(&scratch, &[("undelivered", "does not end")]);
}

#[test]
fn oauth_and_delegate_access_work_and_a_missing_role_is_named() {
    let Case { fake, scratch, .. } = Case::ews();
    let settings = format!("kind = \"ews\"\nurl = \"{}\"\n{}", fake.http.url, app_settings(&fake.http));
    fake.http.spoil("ExchangeImpersonation", usize::MAX, |_| fault("ErrorImpersonateUserDenied"));
    configure(&scratch, &settings);
    assert!(scratch.run(&["server", "test", "post", ADA]).exits(3).text().contains("role ApplicationImpersonation"));

    configure(&scratch, &(settings + "impersonate = false\n"));
    assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
}

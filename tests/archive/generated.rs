//! Large mailboxes whose right answers come with them.

use std::collections::BTreeMap;
use std::process::Command;

use mailkeep::model::Digest;
use serde_json::Value;

use super::support::{Scratch, shared};
use super::{complete, counts, files, pack_bytes, values, verdict};

#[test]
#[ignore = "needs ../shared, Python and npm"]
fn both_layouts_are_archived_whole_and_every_needle_is_found_once() {
    let input = Scratch::new();
    let mut generate = Command::new(shared().join("tools/make-mailboxes"));
    assert!(
        generate
            .arg(input.path("out"))
            .args(["--messages", "3000", "--profile", "office", "--seed", "11"])
            .status()
            .unwrap()
            .success()
    );
    let before = files(&input.path("out"));
    let truth: Value = serde_json::from_slice(&before[&input.path("out/truth.json")]).unwrap();
    let messages = before.iter().filter(|(path, _)| path.starts_with(input.path("out/maildir")));
    let originals: BTreeMap<_, _> = messages.map(|(_, bytes)| (Digest::of(bytes).to_string(), bytes)).collect();

    for layout in ["maildir", "mbox"] {
        let (scratch, source) = (Scratch::new(), input.path(&format!("out/{layout}")));
        scratch.ok(&["import", source.to_str().unwrap()]);
        assert_eq!((counts(&scratch.mailbox(layout)), verdict(&scratch, layout)), ([3000, 0, 0, 3000, 0], complete()));
        for (folder, count) in truth["folders"].as_object().unwrap() {
            assert_eq!(
                scratch.count(&format!("is:item folder:\"{folder}\"")),
                count.as_u64().unwrap() as usize,
                "{folder}"
            );
        }
        assert!(values(&scratch, "is:item", "/sha256").iter().eq(originals.keys()));
        for needle in truth["needles"].as_array().unwrap() {
            let found = scratch.only(needle["word"].as_str().unwrap());
            let item = scratch.only(&format!("is:item family:{}", found["id"].as_str().unwrap()));
            assert_eq!(
                (&item["fields"]["MessageID"], found == item),
                (&needle["message_id"], needle["where"] == "body"),
                "{needle}"
            );
            assert_eq!(&scratch.show(&item, "--raw").stdout, originals[item["sha256"].as_str().unwrap()]);
        }
        let archived = (values(&scratch, "*", "/id"), pack_bytes(&scratch));
        scratch.ok(&["import", source.to_str().unwrap()]);
        assert!((values(&scratch, "*", "/id"), pack_bytes(&scratch)) == archived);
    }
    assert!(files(&input.path("out")) == before);
}

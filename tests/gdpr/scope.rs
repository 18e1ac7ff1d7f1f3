//! Filters, file types and excluded folders, and what a change of them does to the index.

use std::io::Write;
use std::time::Duration;

use mailkeep::model::Time;

use crate::disk::Disk;
use crate::job::{JOB, Live, Site};
use crate::support::traces::assert_gone;
use crate::support::{message, message_with, problems};

const RTF: &[u8] = b"{\\rtf1 richword}";

fn site_with(messages: &[(&str, String)]) -> Site<Disk> {
    let mut site = Site::new(Disk::start);
    site.live.set_staff(&["ada"]);
    messages.iter().for_each(|(subject, mime)| site.live.put("ada", "Inbox", subject, mime));
    site
}

fn subjects(site: &Site<Disk>) -> String {
    site.items().iter().map(|own| own.rsplit(':').next().unwrap()).collect::<Vec<_>>().join(" ")
}

fn dated(subject: &str, seconds_ago: i64) -> String {
    let date = Time::from_unix(Time::now().unix() - seconds_ago).unwrap();
    let date = date.format("%a, %d %b %Y %H:%M:%S +0000", &jiff::tz::TimeZone::UTC);
    message(subject, "text").replace("Mon, 6 Jan 2020 10:00:00 +0000", &date)
}

#[test]
fn a_filter_takes_what_the_same_search_finds() {
    let mut site = site_with(&[
        ("big", message("big", &"filler ".repeat(400))),
        ("copied", message("copied", "text").replace("To: bruno", "Cc: chen")),
        ("fresh", dated("fresh", 3600)),
        ("lee", message("lee", "text").replace("Ada <ada@example.org>", "Kim Lée <lee.ada@example.net>")),
    ]);
    site.write("mail/ada/card.vcf", "BEGIN:VCARD\nVERSION:3.0\nFN:card\nEND:VCARD\n");
    let cases = [
        ("size:>2KB", "big"),
        ("age:<1d and kind:email", "fresh"),
        ("age:>1y AND size:<1kb", "copied lee"),
        ("before:2021 and not (from:ada@example.org or subject:big)", "lee"),
        ("after:2021 kind:email or recipient:chen@example.org", "copied fresh"),
        ("from:\"kim lee\" or subject:cop*", "copied lee"),
        ("not kind:contact and not from:example.net", "big copied fresh"),
    ];
    site.sync();
    assert_eq!(site.count("before:2019 OR UnRead:false"), 0, "nothing is below the least value");
    for (filter, expected) in cases {
        let query = filter.replace("not ", "NOT ").replace(" or ", " OR ").replace(" and ", " ");
        assert_eq!(site.count(&query), expected.split(' ').count(), "{query}");
    }
    for (filter, expected) in cases {
        site.jobs = format!("{JOB}filter = '{filter}'\n");
        site.sync();
        assert_eq!(subjects(&site), expected, "{filter}");
        assert_eq!(site.sync()["fetched"], 0, "{filter}");
    }
}

#[test]
fn what_a_filter_turns_down_is_never_stored() {
    let mut site = site_with(&[
        ("kept", message("kept", "text")),
        ("private", message_with("private", &[("a.txt", b"secretword")])),
    ]);
    site.jobs = format!("{JOB}filter = 'not subject:private'\n");
    let counts = site.sync();
    assert_eq!([&counts["items"], &counts["excluded"], &counts["extracted"]], [1, 1, 1]);
    assert_gone(&site.archive(), "secretword");
}

#[test]
fn items_enter_and_leave_as_they_age() {
    const DAY: i64 = 86_400;
    let start = Time::now().unix();
    let mut site = site_with(&[("entering", dated("entering", DAY - 4)), ("leaving", dated("leaving", 2 * DAY - 4))]);
    site.jobs = format!("{JOB}filter = 'age:1d..2d'\n");
    site.sync();
    assert!(subjects(&site) == "leaving" || Time::now().unix() >= start + 4);
    while Time::now().unix() < start + 7 {
        std::thread::sleep(Duration::from_millis(100));
    }
    site.sync();
    assert_eq!(subjects(&site), "entering");
}

#[test]
fn type_lists_go_by_content_at_any_depth_and_spare_bodies() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in
        [("disguised.txt", RTF), ("plan.DWG", b"drawnword"), ("table.dat", b"a,b,c\ncellword,2,3\n4,5,6\n7,8,9\n")]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    let (zip, inner) = (zip.finish().unwrap().into_inner(), message("inner", "innerword"));
    let files: [(&str, &[u8]); 3] = [("all.zip", &zip), ("fake.rtf", b"plainword"), ("inner.eml", inner.as_bytes())];
    let mut site = site_with(&[("files", message_with("files", &files)), ("plain", message("plain", "text"))]);
    site.sync();
    let words = ["richword", "drawnword", "cellword", "plainword"];
    for (list, read, filtered) in [
        ("black_list = ['RTF', '*.dwg']", "cellword plainword", 2),
        ("white_list = ['rtf']", "richword", 3),
        ("white_list = ['.dwg', 'csv']", "drawnword cellword", 2),
        ("black_list = ['zip', 'eml']", "plainword", 1),
        ("", "richword drawnword cellword plainword", 0),
    ] {
        site.jobs = format!("{JOB}{list}\n");
        assert_eq!(site.sync()["fetched"], 1, "only the item that it concerns: {list}");
        assert_eq!(
            words.into_iter().filter(|word| site.count(word) == 1).collect::<Vec<_>>().join(" "),
            read,
            "{list}"
        );
        assert_eq!(
            ["problem:filtered", "attached", "innerword"].map(|query| site.count(query)),
            [filtered, 1, 1],
            "{list}"
        );
    }
    site.jobs = format!("{JOB}black_list = ['rtf']\n");
    site.sync();
    let record = site.only("name:disguised");
    assert_eq!((problems(&record), &record["type"]), (vec!["filtered"], &"rtf".into()));
    assert_eq!((site.show(&record, "--raw").stdout, site.show(&record, "--text").stdout), (RTF.to_vec(), Vec::new()));
}

#[test]
fn excluded_folders_and_recoverable_items_leave_and_return() {
    let mut site = Site::indexed(Disk::start);
    site.put("ada", "Recoverable Items/Deletions", "eta");
    site.put("bruno", "Junk-E-Mail", "theta");
    site.jobs = format!("{JOB}excluded_folders = ['work', '_WellKnownFolderName.JunkEmail']\n");
    site.sync();
    assert_eq!(subjects(&site), "alpha delta");
    assert_gone(&site.archive(), "gammabody");

    site.jobs = format!("{JOB}recoverable_items = true\nexcluded_folders = ['Wrok']\n");
    assert!(site.run_job("job").exits(0).stderr.contains("no mailbox has the excluded folder `Wrok`"));
    assert_eq!(site.items().len(), 7);
}

#[test]
fn a_folder_list_gives_the_same_result_however_it_was_saved() {
    let plain = "Work/Deep\n_WellKnownFolderName.Inbox/Entwürfe\n";
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let windows = "\\Work\\Deep\\\r\n\r\n_WellKnownFolderName.Inbox\\Entwürfe";
    let quoted = "\"Work\\Deep\"\r\n\"_WellKnownFolderName.Inbox/Entwürfe\"\r\n";
    let mut site = Site::indexed(Disk::start);
    site.put("ada", "Inbox/Entwürfe", "eta");
    for bytes in [
        plain.into(),
        format!("\u{feff}{plain}").into(),
        utf16(windows, u16::to_le_bytes),
        utf16(quoted, u16::to_be_bytes),
        "# Private\r  'work/deep' \r\r“INBOX/Entwu\u{308}rfe”\t\r".as_bytes().to_vec(),
    ] {
        site.sync();
        site.write("folders.txt", &bytes);
        site.ok(&["gdpr", "edit", "job", "--exclude-from", "folders.txt"]);
        assert_eq!(site.ok(&["gdpr", "run", "job"]).stderr, "");
        assert_eq!(subjects(&site), "alpha delta beta epsilon", "{}", String::from_utf8_lossy(&bytes));
    }
    site.write("folders.txt", "Work\n\n_WellKnownFolderName.Inbx\n");
    assert!(
        site.run(&["gdpr", "edit", "job", "--exclude-from", "folders.txt"])
            .exits(1)
            .stderr
            .contains("folders.txt: line 3")
    );
}

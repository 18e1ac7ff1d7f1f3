//! Making and changing jobs, and settings that are wrong.

use std::fs;

use crate::disk::Disk;
use crate::job::{JOB, Site};

#[test]
fn commands_change_the_settings_and_keep_their_comments() {
    let mut site = Site::new(Disk::start);
    site.jobs = "# Ask the DPO first\n[gdpr.job]\ngroups = [\"live\"] # everyone\nworkers = 3\n".to_owned();
    site.save();
    site.ok(&["gdpr", "schedule", "nights", "30 1 * * *", "0 13 * * SAT"]);
    site.ok(&[
        "gdpr",
        "edit",
        "job",
        "--group",
        "live/staff",
        "--schedule",
        "nights",
        "--white-list",
        "pdf,dwg",
        "--workers",
        "2",
    ]);
    site.ok(&["gdpr", "add", "new", "--group", "live", "--display-name", "A \"new\"\n[one]"]);
    let text = fs::read_to_string(site.path("archive/config.toml")).unwrap();
    assert!(
        text.contains("# Ask the DPO first\n[gdpr.job]\ngroups = [\"live/staff\"] # everyone\n")
            && !text.contains("workers"),
        "{text}"
    );

    let jobs = site.ok(&["gdpr", "list", "--json"]).json_lines();
    assert_eq!(jobs[0]["settings"]["white_list"], serde_json::json!(["pdf", "dwg"]));
    assert_eq!(jobs[1]["settings"]["display_name"], "A \"new\"\n[one]");
    assert_eq!(
        [&jobs[1]["settings"]["schedule"], &jobs[1]["settings"]["workers"]],
        [&serde_json::json!("weekly"), &2.into()]
    );
    assert!(jobs[1]["nextRuns"].as_array().unwrap().iter().all(|time| time.as_str().unwrap().ends_with("T02:00:00Z")));

    assert!(site.run(&["gdpr", "add", "bare"]).stderr.contains("`groups` needs a server"));
    for refused in [
        &["gdpr", "schedule", "nights", "--remove"][..],
        &["gdpr", "add", "new", "--group", "live"],
        &["gdpr", "add", "bare"],
    ] {
        site.run(refused).exits(1);
        assert_eq!(fs::read_to_string(site.path("archive/config.toml")).unwrap(), text);
    }
}

#[test]
fn wrong_settings_name_their_cause() {
    let mut site = Site::new(Disk::start);
    for (lines, cause) in [
        ("schedule = 'wekly'", "there is no schedule `wekly`"),
        ("[schedules.odd]\ntimes = ['0 25 * * *']", "`0 25 * * *` is not MINUTE HOUR"),
        ("[schedules.odd]\ntimes = ['0 0 30 2 *']", "never comes"),
        ("workers = 0", "from 1 to 256"),
        ("white_list = ['pdf']\nblack_list = ['exe']", "not both"),
        ("black_list = ['pdf, exe']", "not a file type"),
        ("filter = 'invoice'", "`invoice` is no condition"),
        ("filter = 'folder:Work'", "`folder` is no condition"),
        ("filter = 'age:2y'", "a limit such as >2y"),
        ("filter = 'size:>big'", "a limit such as >10MB"),
        ("filter = 'kind:email and not'", "is missing"),
        ("filter = '(kind:email or kind:task'", "is missing"),
        ("filter = 'from:??'", "needs a word"),
        ("excluded_folders = ['/']", "names no folder"),
        ("notify = 'always'", "needs `recipients`"),
        ("recipients = ['dpo@example.org']", "needs a mail server"),
        (
            "recipients = [\"a@example.org\\r\\nBcc: b@example.org\"]\n[smtp]\nurl = 'smtp://localhost'\nfrom = 'a@example.org'",
            "not a mail address",
        ),
        (
            "[smtp]\nurl = 'smtp://localhost'\nfrom = 'a@example.org'\nusername = 'a'\npassword = 'hunter2'",
            "never written here",
        ),
    ] {
        site.jobs = format!("{JOB}{lines}\n");
        let complaint = site.run_job("job").exits(1).stderr;
        assert!(complaint.contains(cause) && !complaint.contains("hunter2"), "{lines}: {complaint}");
    }
}

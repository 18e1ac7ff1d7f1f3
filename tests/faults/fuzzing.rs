//! The fuzz targets on seeded mutations, which keeps them working between runs of `fuzz/run`.

#[path = "../../fuzz/src/lib.rs"]
mod targets;

use crate::support::{keep_as_seed, mbox, message_with};

const POLICY: &str = "# Leavers\ninclude _WellKnownFolderName.Inbox\nexclude \"A/B\"\\Été/2024\n";
const QUERY: &str = "(\"near each\"~5 OR pre*) -from:ada@example.org NOT after:2020-01 Author:\"Lée\" 東京 size:>1MB";

#[test]
fn no_mutation_makes_a_target_panic() {
    let message = message_with("one", &[("a.txt", b"Hello.")]);
    let seeds = [
        (mbox(&[&message, &message]).into_bytes(), "mbox"),
        (mailkeep::engine::demo::samples().swap_remove(0).1, "msg"),
        (POLICY.into(), "policy"),
        (QUERY.into(), "query"),
    ];
    let all = {
        use targets::*;
        [mbox, eml, pst, msg, tnef, rtf, ole, nsf, dxl, policy, query]
    };
    let mut random = fastrand::Rng::with_seed(1);
    for (seed, target) in seeds {
        keep_as_seed(target, &seed);
        for _ in 0..25 {
            let mut bytes = seed.clone();
            let (at, from) = (random.usize(..seed.len()), random.usize(..seed.len()));
            bytes.splice(
                at..seed.len().min(at + random.usize(..4)),
                seed[from..].iter().copied().take(random.usize(..9)),
            );
            all.iter().for_each(|run| run(&bytes));
        }
    }
}

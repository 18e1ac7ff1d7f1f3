//! Links the binary for a quick start, which is most of a search's time. `docs/performance.md` has the reasons.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

const SEARCH_ORDER: &str = "assets/search-order.ld";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_dynamic = !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" || !is_dynamic {
        return;
    }
    let wishes = [
        // A fixed address, as Go has. The heap, the stack and the libraries still lie at random ones.
        "-no-pie".to_owned(),
        // The unwinder, in place of loading libgcc_s.
        "-Wl,--whole-archive,-lgcc_eh,--no-whole-archive".to_owned(),
        format!("-T{}/{SEARCH_ORDER}", variable("CARGO_MANIFEST_DIR")),
    ];
    for argument in wishes.iter().filter(|argument| linker_takes(argument)) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Not every linker does, so an empty program tries it first.
fn linker_takes(argument: &str) -> bool {
    let source = Path::new(&variable("OUT_DIR")).join("probe.rs");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).args(["--target", &variable("TARGET"), "--out-dir", &variable("OUT_DIR")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1F'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={argument}")).stderr(Stdio::null());
    fs::write(&source, "fn main() {}").is_ok() && rustc.status().is_ok_and(|status| status.success())
}

use std::process::ExitCode;

use libmimalloc_sys::{mi_option_purge_delay, mi_option_set, mi_option_set_default};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    mailkeep::extract::isolation::serve_if_child();
    // By default freed memory is kept for a second, in which an import frees a hundred megabytes. This is milliseconds.
    // SAFETY: no other thread runs yet.
    unsafe { mi_option_set_default(mi_option_purge_delay, 100) };
    let code = mailkeep::cli::main();
    // Memory need not be given back piece by piece at the end.
    // SAFETY: other threads only read the option.
    unsafe { mi_option_set(mi_option_purge_delay, -1) };
    code
}

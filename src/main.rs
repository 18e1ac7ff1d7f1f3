use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    mailkeep::extract::isolation::serve_if_child();
    // By default freed memory is kept for a second, in which an import frees a hundred megabytes. This is milliseconds.
    // SAFETY: no other thread runs yet.
    unsafe { libmimalloc_sys::mi_option_set_default(libmimalloc_sys::mi_option_purge_delay, 100) };
    mailkeep::cli::main()
}

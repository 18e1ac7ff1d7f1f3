use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    mailkeep::extract::isolation::serve_if_child();
    mailkeep::cli::main()
}

mod allocator;

use std::process::ExitCode;

use allocator::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn main() -> ExitCode {
    mailkeep::extract::isolation::serve_if_child();
    // SAFETY: no other thread runs yet.
    unsafe { Allocator::tune() };
    mailkeep::cli::main()
}

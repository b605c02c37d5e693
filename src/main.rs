//! The `sitetape` command.

use mimalloc::{MiMalloc, sys};

/// With it a score takes a fifth of the page faults, and a quarter less time.
#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

fn main() -> std::process::ExitCode {
    // Beyond its first arena it reserves no more than it uses, since a cap on the address space would count that.
    mimalloc::option_set(sys::mi_option_arena_reserve, 0);
    mimalloc::option_set(sys::mi_option_remap_threshold, 0);
    sitetape::cli::main()
}

//! The `sitetape` command.

use mimalloc::{MiMalloc, sys};

/// With it a score takes a fifth of the page faults, and a quarter less time.
#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

fn main() -> std::process::ExitCode {
    // Beyond its first arena it reserves no more than it uses, since a cap on the address space would count that.
    mimalloc::option_set(sys::mi_option_arena_reserve, 0);
    mimalloc::option_set(sys::mi_option_remap_threshold, 0);
    let code = sitetape::cli::main();
    // The system is about to take all memory back, which is quicker than handing it over piece by piece.
    mimalloc::option_set(sys::mi_option_purge_delay, -1);
    code
}

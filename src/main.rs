//! The `sitetape` command.

/// With it a score takes far fewer page faults, which are much of its cost.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // In KiB. By default it reserves a GiB at a time, which a cap on the address space would count.
    mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 128 << 10);
    sitetape::cli::main()
}

//! The `sitetape` command.

/// With it a score takes far fewer page faults, which are much of its cost.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sitetape::cli::main()
}

//! The `sitetape` command.

fn main() -> std::process::ExitCode {
    sitetape::cli::main()
}

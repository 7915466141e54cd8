//! The `polysem` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    polysem::cli::run(std::env::args_os()).into()
}

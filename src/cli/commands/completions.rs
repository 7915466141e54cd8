use clap::CommandFactory;
use clap_complete::Shell;

use crate::Result;
use crate::cli::output::session::Session;

/// Print a shell completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(polysem completions bash)
  polysem completions fish > ~/.config/fish/completions/polysem.fish")]
pub struct Args {
    /// Shell to generate the script for
    shell: Shell,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::cli::Cli::command(),
            "polysem",
            &mut script,
        );
        session.print(|output| output.write_all(&script))
    }
}

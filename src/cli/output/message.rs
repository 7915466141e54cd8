//! The text of messages, with the library's parameter names rewritten as flags.

use clap::CommandFactory;

use crate::cli::Cli;

/// The parameters whose flag is not their name in kebab case.
const PARAMETER_FLAGS: &[(&str, &str)] = &[
    ("equations", "equation"),
    ("format", "from"),
    ("output_format", "to"),
    ("has_header = true", "header"),
    ("has_header = false", "no-header"),
    ("has_header", "header"),
    ("has_row_names = true", "row-names"),
    ("x_meaning", "x-means"),
    ("marked_fields", "fields"),
    ("vocabulary", "vocab"),
];

/// The parameters that a message may name although only another command has their flag.
const OTHER_COMMAND_FLAGS: &[(&str, &str)] = &[
    ("has_row_names = false", "no-row-names"),
    ("matrices = false", "no-matrices"),
    ("Scaling", "scale"),
    ("save_inventory", "save-inventory"),
    ("words.fixed", "vocab-file"),
    ("words.min_word_count", "min-word-count"),
];

/// Replaces each `` `min_count` `` in `message` with `--min-count`, if the subcommand at
/// `command_path` has that flag.
pub fn replace_parameters(message: &str, command_path: &[String]) -> String {
    if !message.contains('`') {
        return message.to_owned();
    }
    let mut root = Cli::command();
    root.build();
    let mut command = &root;
    for name in command_path {
        command = command.find_subcommand(name).unwrap_or(command);
    }
    let mut message = message.to_owned();
    for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
        let snake_case_name = flag.replace('-', "_");
        let aliases =
            PARAMETER_FLAGS.iter().filter(|(_, target)| *target == flag).map(|(name, _)| *name);
        for name in aliases.chain([snake_case_name.as_str()]) {
            message = message.replace(&format!("`{name}`"), &format!("--{flag}"));
        }
    }
    for (parameter, flag) in OTHER_COMMAND_FLAGS {
        message = message.replace(&format!("`{parameter}`"), &format!("--{flag}"));
    }
    message.replace("`columns = ", "`tensor --columns ")
}

pub fn format_no_concept(word: &str) -> String {
    format!("{word:?} has no concept: it shares too few contexts with other words in this model")
}

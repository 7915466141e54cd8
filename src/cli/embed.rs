//! Runs commands in-process for a host such as Python's `polysem.run`.
//!
//! A host passes options as keywords: `min_extent` is `--min-extent`. This module exists for the
//! Python package, and may change with any release.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, CommandFactory, FromArgMatches};

use super::Cli;
use super::output::session::{CapturedOutput, Session};
use crate::io::Labels;
use crate::{Error, Progress, Result};

/// The value of a keyword argument.
pub enum KeywordValue {
    Switch(bool),
    Value(OsString),
    List(Vec<OsString>),
}

pub type Keywords = Vec<(String, KeywordValue)>;

/// The `kind` of the [`Error::UnknownLabel`] for an unknown keyword.
pub const OPTION_LABEL_KIND: &str = "option";

/// The maximum thread count. With thousands of threads, work stealing dominates the run time.
pub const MAX_THREADS: u16 = 1024;

/// A parsed command.
pub struct Invocation(Cli);

impl Invocation {
    /// Parses a `command` such as `dcs train`, with its positional `arguments` and its `keywords`.
    pub fn parse(command: &str, arguments: Vec<OsString>, keywords: &Keywords) -> Result<Self> {
        thread_local! {
            /// Cached, because building the parser takes longer than most queries.
            static ROOT: RefCell<Command> = {
                let mut root = allow_hyphen_values(Cli::command().disable_help_subcommand(true));
                root.build();
                root.into()
            };
        }
        ROOT.with_borrow_mut(|root| {
            let (parser, command_path) = find_subcommand(root, command)?;
            let depth = command_path.len();
            let extra_words = ["--"].into_iter().chain(command.split_whitespace().skip(depth));
            let command_line = (["polysem".into()].into_iter().chain(command_path))
                .chain(convert_keywords(parser, keywords)?)
                .chain(extra_words.map(OsString::from))
                .chain(arguments);
            let matches = root.try_get_matches_from_mut(command_line);
            match matches.and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
                Ok(cli) => Ok(Self(cli)),
                Err(error) => Err(convert_parse_error(&error, find_subcommand(root, command)?.0)),
            }
        })
    }

    /// Runs the command, and returns its output. Without `--threads`, it uses the current thread
    /// pool.
    pub fn run(
        self,
        frame_files: HashMap<PathBuf, bool>,
        progress: &Progress,
    ) -> Result<CapturedOutput> {
        let Self(mut cli) = self;
        cli.input.frame_files = frame_files;
        let session = Session::captured(progress, cli.input.clone());
        match cli.threads {
            Some(_) => cli.execute(&session)?,
            None => cli.command.run(&session)?,
        }
        Ok(session.into_captured_output())
    }
}

/// Returns the parser of the subcommand that `command` starts with, and its path from `root`.
fn find_subcommand<'a>(root: &'a Command, command: &str) -> Result<(&'a Command, Vec<OsString>)> {
    let mut parser = root;
    let mut command_path = Vec::new();
    let mut words = command.split_whitespace();
    while parser.has_subcommands() {
        let subcommands = Vec::from_iter(parser.get_subcommands());
        let names = Labels::from_iter(subcommands.iter().map(|subcommand| subcommand.get_name()));
        parser = subcommands[names.require("command", words.next().unwrap_or(""))? as usize];
        command_path.push(parser.get_name().into());
    }
    Ok((parser, command_path))
}

/// Returns whether `option` requires several values, which cannot be attached with `=`.
fn requires_multiple_values(option: &Arg) -> bool {
    !option.is_positional() && option.get_num_args().is_some_and(|count| count.min_values() > 1)
}

/// Lets the values of multi-value options start with a hyphen, since a host's values are never
/// flags.
fn allow_hyphen_values(parser: Command) -> Command {
    parser
        .mut_args(|option| {
            if requires_multiple_values(&option) {
                option.allow_hyphen_values(true)
            } else {
                option
            }
        })
        .mut_subcommands(allow_hyphen_values)
}

/// Converts `keywords` to command-line arguments for `parser`.
fn convert_keywords(parser: &Command, keywords: &Keywords) -> Result<Vec<OsString>> {
    let mut arguments = Vec::new();
    for (keyword, value) in keywords {
        let (flag, option) = find_option(parser, keyword)?;
        match (value, option.get_action()) {
            // `header=False` is `--no-header`.
            (KeywordValue::Switch(false), ArgAction::SetTrue)
                if find_option(parser, &format!("no-{flag}")).is_ok() =>
            {
                arguments.push(format!("--no-{flag}").into())
            }
            (KeywordValue::Switch(is_on), ArgAction::SetTrue) => {
                arguments.extend(is_on.then(|| format!("--{flag}").into()))
            }
            (_, ArgAction::SetTrue) => {
                return Err(Error::invalid(format!("`{keyword}` must be True or False")));
            }
            (KeywordValue::Switch(_), _) => {
                return Err(Error::invalid(format!(
                    "`{keyword}` requires a value, not True or False"
                )));
            }
            (KeywordValue::Value(value), _) => arguments.push(format_option(flag, value)),
            // Omitting the option would select everything, but an empty list selects nothing.
            (KeywordValue::List(values), _) if values.is_empty() => {
                return Err(Error::invalid(format!("{keyword} is empty")));
            }
            (KeywordValue::List(values), _) if requires_multiple_values(option) => {
                arguments.push(format!("--{flag}").into());
                arguments.extend_from_slice(values);
            }
            (KeywordValue::List(values), ArgAction::Append)
                if option.get_value_delimiter().is_none() =>
            {
                arguments.extend(values.iter().map(|value| format_option(flag, value)))
            }
            (KeywordValue::List(values), _) => {
                if let Some(value) =
                    values.iter().find(|value| value.as_encoded_bytes().contains(&b','))
                {
                    return Err(Error::invalid(format!(
                        "an item of {keyword} cannot contain a comma, got {value:?}"
                    )));
                }
                arguments.push(format_option(flag, &values.join(",".as_ref())));
            }
        }
    }
    Ok(arguments)
}

fn format_option(flag: &str, value: &OsStr) -> OsString {
    let mut argument = OsString::from(format!("--{flag}="));
    argument.push(value);
    argument
}

fn list_options(parser: &Command) -> impl Iterator<Item = (&str, &Arg)> {
    parser.get_arguments().filter_map(|option| Some((option.get_long()?, option)))
}

/// Returns the long flag and the option for `keyword`. Trailing underscores are ignored, because a
/// host escapes its reserved words with them, as in `from_`.
fn find_option<'a>(parser: &'a Command, keyword: &str) -> Result<(&'a str, &'a Arg)> {
    let name = keyword.trim_end_matches('_').replace('_', "-");
    list_options(parser).find(|&(flag, _)| flag == name && flag != "help").ok_or_else(|| {
        let keywords =
            Labels::from_iter(list_options(parser).map(|(flag, _)| flag.replace('-', "_")));
        // `require` adds suggestions, but it succeeds for `help`.
        keywords.require(OPTION_LABEL_KIND, keyword).err().unwrap_or(Error::UnknownLabel {
            kind: OPTION_LABEL_KIND,
            label: keyword.into(),
            suggestions: Vec::new(),
        })
    })
}

/// Returns the first paragraph of `error`, with each flag replaced by its keyword.
fn convert_parse_error(error: &clap::Error, parser: &Command) -> Error {
    let mut message = error.to_string();
    for (flag, option) in list_options(parser) {
        message = message.replace(&option.to_string(), &flag.replace('-', "_"));
    }
    let paragraph = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Error::invalid(Vec::from_iter(paragraph.lines().map(str::trim)).join(" "))
}

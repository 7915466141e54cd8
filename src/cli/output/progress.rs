//! Progress bars and messages on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::message::replace_parameters;
use crate::io::Observer;

/// A command that finishes within this time shows no progress bar.
const INITIAL_DELAY: Duration = Duration::from_millis(200);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct ProgressDisplay {
    stage: Mutex<Option<Stage>>,
    command_path: Vec<String>,
}

struct Stage {
    name: String,
    total_steps: Option<u64>,
    completed_steps: u64,
    result_count: u64,
    /// Created when the stage is first drawn. Dropping it erases it from the terminal.
    bar: Option<ProgressBar>,
}

impl ProgressDisplay {
    /// Creates a display, and starts its redraw thread if standard error is a terminal.
    pub fn start(command_path: Vec<String>) -> Arc<Self> {
        let display = Arc::new(Self { command_path, ..Self::default() });
        if io::stderr().is_terminal() {
            let display = Arc::downgrade(&display);
            std::thread::spawn(move || run_redraw_loop(&display));
        }
        display
    }

    pub fn clear(&self) {
        *self.lock_stage() = None;
    }

    /// Prints `message` after `level`, with its parameter names replaced by flags.
    pub fn print_library_message(&self, level: &str, message: &str) {
        self.print_line(&format!("{level}: {}", replace_parameters(message, &self.command_path)));
    }

    /// Erases the progress bar and prints `message`. The next redraw restores the bar.
    pub fn print_line(&self, message: &str) {
        // Hold the lock while printing, so that no bar is drawn over the message.
        let mut stage = self.lock_stage();
        if let Some(stage) = stage.as_mut() {
            stage.bar = None;
        }
        // A failure to write to standard error cannot be reported.
        let _ = writeln!(io::stderr(), "{message}");
    }

    fn lock_stage(&self) -> MutexGuard<'_, Option<Stage>> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for ProgressDisplay {
    fn start_stage(&self, name: &str, total_steps: Option<u64>) {
        let name = name.to_owned();
        *self.lock_stage() =
            Some(Stage { name, total_steps, completed_steps: 0, result_count: 0, bar: None });
    }

    fn advance(&self, steps: u64) {
        if let Some(stage) = self.lock_stage().as_mut() {
            stage.completed_steps += steps;
        }
    }

    fn add_results(&self, count: u64) {
        if let Some(stage) = self.lock_stage().as_mut() {
            stage.result_count += count;
        }
    }

    fn warn(&self, message: &str) {
        self.print_library_message("warning", message);
    }

    fn note(&self, message: &str) {
        self.print_library_message("note", message);
    }
}

fn run_redraw_loop(display: &Weak<ProgressDisplay>) {
    std::thread::sleep(INITIAL_DELAY);
    while let Some(display) = display.upgrade() {
        if let Some(stage) = display.lock_stage().as_mut() {
            let bar = stage.bar.get_or_insert_with(|| create_bar(&stage.name, stage.total_steps));
            bar.set_position(stage.completed_steps);
            if stage.result_count > 0 {
                bar.set_message(format!("{} so far", HumanCount(stage.result_count)));
            }
            bar.tick();
        }
        std::thread::sleep(REDRAW_INTERVAL);
    }
}

fn create_bar(name: &str, total_steps: Option<u64>) -> ProgressBar {
    let template = match total_steps {
        Some(_) => "{prefix} {bar:30} {percent:>3}% {elapsed} {msg}",
        None => "{prefix} {spinner} {elapsed}",
    };
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::new(total_steps.unwrap_or(0)).with_style(style).with_prefix(name.to_owned())
}

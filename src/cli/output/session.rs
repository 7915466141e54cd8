//! The output of a command: results on standard output, and progress and notes on standard error.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::progress::ProgressDisplay;
use crate::cli::args::input::InputOptions;
use crate::io::{Destination, Output};
use crate::{Error, Model, Progress, Result, Source};

/// The input options and the output streams of a running command.
pub struct Session {
    display: Arc<ProgressDisplay>,
    input: InputOptions,
    pub progress: Progress,
    /// If set, standard output and notes are captured here instead of being printed.
    captured_output: Option<Mutex<CapturedOutput>>,
}

/// The standard output and the notes of a command that a host program ran.
#[derive(Default)]
pub struct CapturedOutput {
    pub stdout: Vec<u8>,
    pub notes: Vec<String>,
}

impl Session {
    /// `command_path` has the names of the running subcommand, such as `dcs` and `train`.
    pub(in crate::cli) fn new(input: InputOptions, command_path: Vec<String>) -> Self {
        let display = ProgressDisplay::start(command_path);
        Self { progress: Progress::new(display.clone()), display, input, captured_output: None }
    }

    /// Returns `file` with the encoding and the table options of the command line.
    pub fn configure_source(&self, file: impl Into<Source>) -> Source {
        self.input.configure(file)
    }

    pub fn configure_sources(
        &self,
        files: impl IntoIterator<Item = impl Into<Source>>,
    ) -> Vec<Source> {
        files.into_iter().map(|file| self.configure_source(file)).collect()
    }

    /// Creates a session that captures its output, for a host program that displays `progress`
    /// itself.
    pub fn captured(progress: &Progress, input: InputOptions) -> Self {
        Self {
            display: Arc::default(),
            progress: progress.clone(),
            input,
            captured_output: Some(Mutex::default()),
        }
    }

    pub fn into_captured_output(self) -> CapturedOutput {
        self.captured_output.and_then(|captured| captured.into_inner().ok()).unwrap_or_default()
    }

    fn lock_captured_output(&self) -> Option<MutexGuard<'_, CapturedOutput>> {
        Some(self.captured_output.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Returns whether results are printed to a terminal.
    pub fn is_terminal(&self) -> bool {
        self.captured_output.is_none() && io::stdout().is_terminal()
    }

    /// Ends the current progress stage, and prints `message` to standard error.
    pub fn print_note(&self, message: &str) {
        self.clear_progress();
        self.print_status(message);
    }

    /// Prints the error that ends the command.
    pub fn print_error(&self, error: &Error) {
        self.clear_progress();
        self.display.print_library_message("error", &error.to_string());
    }

    /// Like [`print_note`](Self::print_note), but the current progress stage continues.
    pub fn print_status(&self, message: &str) {
        match self.lock_captured_output() {
            Some(mut captured) => captured.notes.push(message.to_owned()),
            None => self.display.print_line(message),
        }
    }

    /// Writes results to standard output.
    pub fn print(&self, write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<()> {
        if self.is_terminal() {
            self.clear_progress();
        }
        self.write(&"-".into(), write)
    }

    /// Writes results to `destination`, which is a file or standard output.
    pub fn write(
        &self,
        destination: &Destination,
        write: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> Result<()> {
        if self.captured_output.is_none() || !destination.is_stdout() {
            return destination.write(write);
        }
        let mut buffer = Vec::new();
        write(&mut buffer).map_err(|error| Error::io(destination.name(), error))?;
        if let Some(mut captured) = self.lock_captured_output() {
            captured.stdout.append(&mut buffer);
        }
        Ok(())
    }

    /// Writes each chunk of text as `produce` emits it. An output file is committed only on
    /// success.
    pub fn stream(
        &self,
        destination: &Destination,
        produce: impl FnOnce(&mut dyn FnMut(&str) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let is_terminal = destination.is_stdout() && self.is_terminal();
        let mut produce_result = Ok(());
        let write_result = self.write(destination, |output| {
            produce_result = produce(&mut |text| {
                if is_terminal {
                    self.clear_progress();
                }
                output
                    .write_all(text.as_bytes())
                    .and_then(|()| if destination.is_stdout() { output.flush() } else { Ok(()) })
                    .map_err(|error| Error::io(destination.name(), error))
            });
            // This placeholder error discards the file. The caller gets the error of `produce`.
            if produce_result.is_ok() { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
        });
        produce_result.and(write_result)
    }

    /// Saves `model`, and reports the files that were written.
    pub fn save_model(&self, model: &Model, destination: &Destination) -> Result<()> {
        model.save(destination.clone(), &self.progress)?;
        self.report_saved(destination, &model.full_shape(), model.counts()?.csr().nonzero_count());
        self.report_index(model, destination)
    }

    /// Reports the occurrence index of a model that was saved to `destination`, if it has one.
    pub fn report_index(&self, model: &Model, destination: &Destination) -> Result<()> {
        if let Some(index) = destination.to_index_destination()
            && model.occurrence_index()?.is_some()
        {
            self.print_note(&format!(
                "Wrote {}: occurrence index with the corpus text, readable only by its owner.",
                index.name()
            ));
        }
        Ok(())
    }

    pub fn report_saved(
        &self,
        destination: &Destination,
        shape: &[impl ToString],
        entry_count: usize,
    ) {
        let shape: Vec<_> = shape.iter().map(ToString::to_string).collect();
        self.print_note(&format!(
            "Wrote {}: {}, {entry_count} entries.",
            destination.name(),
            shape.join(" × ")
        ));
    }

    /// Cancels the command as soon as standard output is closed, without waiting for the next
    /// write.
    pub fn cancel_on_closed_pipe(&self) {
        #[cfg(unix)]
        if self.captured_output.is_none() {
            use rustix::event::{PollFd, PollFlags, Timespec, poll};
            let display = Arc::downgrade(&self.display);
            let progress = self.progress.to_silent();
            std::thread::spawn(move || {
                let stdout = io::stdout();
                let timeout = Timespec { tv_sec: 1, tv_nsec: 0 };
                let mut poll_fds = [PollFd::new(&stdout, PollFlags::empty())];
                // Poll until an event occurs or the session is dropped.
                while display.strong_count() > 0 && poll(&mut poll_fds, Some(&timeout)) == Ok(0) {}
                if poll_fds[0].revents().intersects(PollFlags::ERR | PollFlags::HUP) {
                    progress.cancel();
                }
            });
        }
    }

    pub fn clear_progress(&self) {
        self.display.clear();
    }
}

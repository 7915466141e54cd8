//! The report of a study, and its files.

use std::fmt::{self, Display};
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::Path;

use polysem_io::internal::PendingFile;
use polysem_io::{Destination, Error, Output, Progress, Result, Source};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

const FILE_NAMES: [&str; 3] = ["results.json", "items.tsv", "report.html"];

/// The return value of every study. It dereferences to its typed `results`.
///
/// It serialises as `results.json`, and displays as the tables that `polysem study` prints.
///
/// ```
/// use polysem_studies::{OrderEffectStudy, Progress, study_order_effects};
///
/// let study = OrderEffectStudy { trials: 10, seed: 0 };
/// let report = study_order_effects(None, &study, &Progress::default())?;
/// assert_eq!(report.simulations[0].points.len(), 10);
/// assert_eq!(report.to_json()["study"], "order-effects");
/// # Ok::<(), polysem_studies::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report<R> {
    /// The name of the study.
    pub study: &'static str,
    /// The items that were excluded, and other caveats.
    pub notes: Vec<String>,
    /// The results.
    pub results: R,
}

/// The results of a study, in the formats that a [`Report`] writes. `Display` gives a plain-text
/// summary.
pub trait StudyResults: Display {
    /// Returns a JSON object with the fields of `results.json` that follow `study`.
    fn to_json_fields(&self, notes: &[String]) -> Value;

    /// Writes `items.tsv`, which has a row for each scored item.
    ///
    /// # Errors
    ///
    /// Returns the error of `output`.
    fn write_items(&self, output: &mut Output) -> io::Result<()>;

    /// Returns the contents of `report.html`.
    fn render_html(&self, study: &str, notes: &[String]) -> String;

    /// Returns the file stem and the SVG of each figure that is also saved as a separate file.
    fn list_figures(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }
}

impl<R: StudyResults> Report<R> {
    /// Returns a report without notes.
    pub fn new(study: &'static str, results: R) -> Self {
        Self { study, notes: Vec::new(), results }
    }

    /// Returns the contents of `results.json`.
    pub fn to_json(&self) -> Value {
        build_json(self.study, &self.notes, &self.results)
    }

    /// Returns the name and the contents of each file that [`save`](Self::save) writes.
    ///
    /// # Errors
    ///
    /// Returns the error of [`StudyResults::write_items`].
    pub fn render_files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        render_files(self.study, &self.notes, &self.results)
    }

    /// Writes `results.json`, `items.tsv`, `report.html` and any figures to `output_directory`,
    /// which is created if it does not exist.
    ///
    /// # Errors
    ///
    /// Returns `Io` if the directory or a file cannot be written.
    pub fn save(&self, output_directory: impl AsRef<Path>) -> Result<()> {
        save_report_files(output_directory.as_ref(), &self.render_files()?, &Progress::default())
    }
}

impl<R> Deref for Report<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.results
    }
}

impl<R> DerefMut for Report<R> {
    fn deref_mut(&mut self) -> &mut R {
        &mut self.results
    }
}

impl<R: Display> Display for Report<R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.results.fmt(f)
    }
}

impl<R: StudyResults> Serialize for Report<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

/// Creates `output_directory`, and checks before a long study that a report can be saved there.
///
/// # Errors
///
/// Fails if a file of the report cannot be written, or would replace one of `inputs`.
pub fn prepare_output_directory(output_directory: &Path, inputs: &[Source]) -> Result<()> {
    std::fs::create_dir_all(output_directory)
        .map_err(|error| Error::io(output_directory.display(), error))?;
    for name in FILE_NAMES {
        Destination::from(output_directory.join(name)).check_writable(inputs)?;
    }
    Ok(())
}

fn build_json(study: &str, notes: &[String], results: &dyn StudyResults) -> Value {
    let mut json = json!({"study": study});
    if let Value::Object(fields) = results.to_json_fields(notes) {
        for (key, value) in fields {
            json[key] = value;
        }
    }
    json
}

fn render_files(
    study: &str,
    notes: &[String],
    results: &dyn StudyResults,
) -> Result<Vec<(String, Vec<u8>)>> {
    let json = format!("{:#}\n", build_json(study, notes, results));
    let mut items = Vec::new();
    results.write_items(&mut items).map_err(|error| Error::io(FILE_NAMES[1], error))?;
    let contents = [json.into_bytes(), items, results.render_html(study, notes).into_bytes()];
    let mut files = Vec::from_iter(FILE_NAMES.map(str::to_owned).into_iter().zip(contents));
    for (stem, svg) in results.list_figures() {
        files.push((format!("{stem}.svg"), svg.into()));
    }
    Ok(files)
}

/// Writes the result of [`Report::render_files`]. No file is replaced until all are written.
///
/// # Errors
///
/// Returns [`Error::Io`] if the directory or a file cannot be written, and fails if `progress`
/// is cancelled.
pub fn save_report_files(
    output_directory: &Path,
    files: &[(String, Vec<u8>)],
    progress: &Progress,
) -> Result<()> {
    prepare_output_directory(output_directory, &[])?;
    let mut pending_files = Vec::new();
    for (name, contents) in files {
        let destination = Destination::from(output_directory.join(name)).with_progress(progress);
        pending_files.push(destination.write_pending(|output| output.write_all(contents))?);
    }
    pending_files.into_iter().try_for_each(PendingFile::commit)
}

//! Diachronic word usage graphs (DWUG; Schlechtweg et al. 2021), in a directory or a tar archive.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use polysem_io::table::{Column, Schema, Table};
use polysem_io::{Error, Progress, Result, Source};
use polysem_senses::TextOccurrence;

use super::{GoldItem, GoldSet};

const STATISTICS_PATH: &str = "stats/opt/stats_groupings.csv";
const STATISTICS_SCHEMA: Schema =
    Schema::new(&[Column::label(&["lemma"]), Column::number(&["changegraded"])])
        .with_extra_columns();
const CLUSTERS_SCHEMA: Schema =
    Schema::new(&[Column::label(&["identifier"]), Column::number(&["cluster"])]);
const USES_SCHEMA: Schema = Schema::new(&[
    Column::label(&["identifier"]),
    Column::label(&["grouping"]),
    Column::label(&["context"]),
    Column::label(&["indexestargettoken"]),
])
.with_extra_columns();

/// The files of a data set, by path.
type Files = BTreeMap<PathBuf, Source>;

/// Returns the directory of the data set if `path` is its file of statistics.
pub fn find_root(path: &Path) -> Option<PathBuf> {
    // `STATISTICS_PATH` has 3 components.
    let root = path.ancestors().nth(3).filter(|_| path.ends_with(STATISTICS_PATH))?;
    Some(root.to_owned())
}

pub fn read_directory(root: &Path, members: &[Source], progress: &Progress) -> Result<GoldSet> {
    let files = members.iter().map(|source| (source.path().to_owned(), source.clone()));
    let name = root.file_name().map_or("dwug".to_owned(), |name| name.display().to_string());
    read_files(name, root, &files.collect(), progress)
}

pub fn read_archive(source: &Source, name: String, progress: &Progress) -> Result<GoldSet> {
    let files = extract_tables(source.open()?.into_reader(), &source.name())
        .map_err(|error| Error::io(source.name(), error))?;
    let root = files.keys().find_map(|path| find_root(path)).ok_or_else(|| {
        Error::in_file(source.name(), format!("expected a DWUG archive with {STATISTICS_PATH}"))
    })?;
    read_files(name, &root, &files, progress)
}

fn extract_tables(reader: impl Read, archive_name: &str) -> std::io::Result<Files> {
    let mut files = Files::new();
    for entry in tar::Archive::new(reader).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if path.extension().is_some_and(|extension| extension == "csv") {
            let mut contents = Vec::new();
            entry.read_to_end(&mut contents)?;
            let name = format!("{archive_name}/{}", path.display());
            files.insert(path, Source::memory(&name, contents));
        }
    }
    Ok(files)
}

fn read_files(name: String, root: &Path, files: &Files, progress: &Progress) -> Result<GoldSet> {
    let open_table = |relative_path: &str| {
        let path = root.join(relative_path);
        let source = files
            .get(&path)
            .ok_or_else(|| Error::io(path.display(), std::io::ErrorKind::NotFound))?;
        Table::open(source.clone(), progress)
    };
    let mut items = Vec::new();
    open_table(STATISTICS_PATH)?.for_each_record(&STATISTICS_SCHEMA, progress, |record| {
        let lemma = record.read_label(0)?;
        let uses = open_table(&format!("data/{lemma}/uses.csv"))?;
        let clusters = open_table(&format!("clusters/opt/{lemma}.csv"))?;
        items.push(read_item(&lemma, record.read_number(1)?, &uses, &clusters, progress)?);
        Ok(())
    })?;
    Ok(GoldSet { name, items })
}

/// Reads the occurrences and the labels of `lemma`, which may have a suffix, as in `attack_nn`.
fn read_item(
    lemma: &str,
    change: f64,
    uses: &Table,
    clusters: &Table,
    progress: &Progress,
) -> Result<GoldItem> {
    let mut labels = BTreeMap::new();
    clusters.for_each_record(&CLUSTERS_SCHEMA, progress, |record| {
        // Cluster -1 is noise.
        let cluster = record.read_number(1)?;
        let label = Vec::from_iter((cluster >= 0.0).then_some((cluster as u32, 1.0)));
        labels.insert(record.read_label(0)?.into_owned(), label);
        Ok(())
    })?;
    let word = lemma.rsplit_once('_').map_or(lemma, |(word, _)| word);
    let mut item =
        GoldItem { name: lemma.to_owned(), word: word.to_owned(), ..GoldItem::default() };
    let mut is_later = Vec::new();
    uses.for_each_record(&USES_SCHEMA, progress, |record| {
        let located =
            TextOccurrence::locate(word, &record.read_label(2)?, Some(&record.read_label(3)?));
        if let Some(occurrence) = located.map_err(|error| record.row_error(error.to_string()))? {
            item.occurrences.push(occurrence);
            item.labels.push(labels.remove(&*record.read_label(0)?).unwrap_or_default());
            is_later.push(record.read_label(1)? != "1");
        }
        Ok(())
    })?;
    Ok(GoldItem { change: Some((is_later, change)), ..item })
}

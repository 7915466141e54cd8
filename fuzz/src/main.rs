//! Passes arbitrary bytes to the reader that `READER` names. It may reject them, but must not
//! panic, hang or exhaust memory. Accepted data must be unchanged by a round trip.

#![no_main]

mod containers;
mod round_trip;

use std::sync::LazyLock;

use polysem::concepts::{Scale, Scaling};
use polysem::corpus::Phrases;
use polysem::corpus::conllu::TripleOptions;
use polysem::corpus::{MecabDictionary, Tokenizer};
use polysem::dcs::{self, Tree};
use polysem::geometry::{VectorFormat, WordSpaceOptions};
use polysem::io::table::Table;
use polysem::io::{Encoding, Partition};
use polysem::matrix::{Contexts, Window};
use polysem::studies::{self, Analogies, PhraseStudy};
use polysem::subspace::Norms;
use polysem::tensor::ColumnOrder;
use polysem::{
    Comparer, CountOptions, Dataset, Format, Labels, Measure, Progress, Result, SenseFinder,
    Source, Tensor, WordSpace,
};

static READER: LazyLock<String> =
    LazyLock::new(|| std::env::var("READER").expect("READER must be set to the name of a reader"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = fuzz_reader(&READER, bytes, &Progress::default());
});

fn fuzz_reader(reader: &str, bytes: &[u8], progress: &Progress) -> Result<()> {
    let create_source = |name| Source::memory(name, bytes.to_vec());
    let source = create_source("file");
    match reader {
        "tables" => {
            let scaling = Scaling { rest: Some(Scale::Nominal), ..Scaling::default() };
            let _ = scaling.apply(&Table::open(source, progress)?, progress);
            round_trip::check_dataset(&Dataset::open(create_source("file.csv"), None, progress)?);
        }
        "lists" => {
            let _ = Labels::read_words(source.clone(), progress);
            if let Ok(list) = Phrases::read_list(source.clone(), progress) {
                let options = CountOptions { phrases: Phrases::List(list), ..Default::default() };
                let _ = polysem::count(std::slice::from_ref(&source), &options, progress);
            }
            let _ = Analogies::read(&source, progress);
            let _ = Norms::read(std::slice::from_ref(&source), progress);
            let _ = studies::study_entailment(&DCS_MODEL, std::slice::from_ref(&source), progress);
            let study = PhraseStudy { gold: vec![source], ..PhraseStudy::default() };
            studies::study_phrases(&DCS_MODEL, &study, progress)?;
        }
        "corpora" => polysem::count(&[source], &CountOptions::default(), progress)?.verify()?,
        "markup" | "vertical" | "aozora" => fuzz_corpus_format(reader, source, progress)?,
        "conllu" => fuzz_conllu(&create_source("file.conllu"), progress)?,
        "dictionary" => fuzz_dictionary(bytes, progress)?,
        "notations" => fuzz_notations(&String::from_utf8_lossy(bytes))?,
        "npz" => {
            round_trip::check_dataset(&Dataset::open(containers::build_zip(bytes), None, progress)?)
        }
        "stored" => {
            query_dataset(&Dataset::open(containers::build_stored_file(bytes), None, progress)?)?
        }
        _ if let Ok(format) = reader.parse::<Format>() => {
            round_trip::check_dataset(&Dataset::open(source, Some(format), progress)?);
        }
        _ => {
            let format: VectorFormat = reader.parse().expect("READER must be the name of a reader");
            let _ = VectorFormat::detect(&mut source.open()?);
            let options = WordSpaceOptions { format: Some(format), ..Default::default() };
            let space = WordSpace::open(source, &options, progress)?;
            assert!(space.as_dense().into_iter().flatten().all(|number| number.is_finite()));
        }
    }
    Ok(())
}

/// The DCS studies require a model before they read their files.
static DCS_MODEL: LazyLock<dcs::Model> = LazyLock::new(|| {
    let bytes = include_bytes!("../../tests/stored/v1/dcs.psm");
    dcs::Model::open(Source::memory("trees", bytes)).expect("the stored DCS model should be valid")
});

fn fuzz_conllu(source: &Source, progress: &Progress) -> Result<()> {
    let sources = std::slice::from_ref(source);
    dcs::read_trees(source, true, progress, |sentence| {
        round_trip::check_tree(&sentence.tree);
        Ok(())
    })?;
    let mut count_options = CountOptions::default();
    count_options.rules.contexts = Contexts::Dependencies;
    let _ = polysem::count(sources, &count_options, progress);
    let triples =
        TripleOptions { prepositions: true, pronouns: true, keep_case: false, skip_bad: true };
    let options = polysem::tensor::TensorReadOptions { columns: None, triples };
    Tensor::read_with(sources, &options, progress).map(drop)
}

/// Form feeds separate the files of a MeCab dictionary, and then a text to count.
fn fuzz_dictionary(bytes: &[u8], progress: &Progress) -> Result<()> {
    let directory = tempfile::tempdir().expect("a temporary directory should be available");
    let mut parts = bytes.split(|&byte| byte == b'\x0c');
    for name in ["words.csv", "matrix.def", "char.def", "unk.def"] {
        std::fs::write(directory.path().join(name), parts.next().unwrap_or_default())
            .expect("the temporary directory should be writable");
    }
    let mut options = CountOptions::default();
    options.reading.dictionary = Some(MecabDictionary::new(directory.path()));
    let text = parts.next().unwrap_or_default();
    let model = polysem::count(&[Source::memory("file", text.to_vec())], &options, progress)?;
    Tokenizer::for_model(&model).tokenize(&String::from_utf8_lossy(text));
    Ok(())
}

fn fuzz_corpus_format(format: &str, source: Source, progress: &Progress) -> Result<()> {
    let mut options = CountOptions::default();
    options.reading.format = format.parse().ok();
    options.rules.lemmas = format == "vertical";
    polysem::count(&[source], &options, progress)?.verify()
}

fn fuzz_notations(text: &str) -> Result<()> {
    let _ = (text.parse::<Window>(), text.parse::<Partition>(), text.parse::<Scale>());
    let _ = (text.parse::<ColumnOrder>(), text.parse::<Encoding>());
    let tree: Tree = text.parse()?;
    round_trip::check_tree(&tree);
    dcs::entail(&tree, &tree, Some(&DCS_MODEL)).map(drop)
}

/// Runs a query, because the arrays of a stored file are validated on first use.
fn query_dataset(dataset: &Dataset) -> Result<()> {
    match dataset {
        Dataset::Model(model) => {
            model.verify()?;
            let Some(word) = model.words().iter().next() else { return Ok(()) };
            SenseFinder::new(model)?.senses(word)?;
            Comparer::new(model)?.compare(word, word, Measure::Trace).map(drop)
        }
        Dataset::OccurrenceIndex(index) => {
            index.verify()?;
            (0..100).try_for_each(|position| index.locate(position).map(drop))
        }
        Dataset::Tensor(tensor) => tensor.to_model(None).map(drop),
        Dataset::Vectors(space) if !space.is_empty() => space.neighbours(0, 3).map(drop),
        Dataset::Dcs(model) => {
            dcs::entail(&"king wear tie".parse()?, &"man wear tie".parse()?, Some(model)).map(drop)
        }
        _ => Ok(()),
    }
}

//! The library call behind each command. `commands.py` creates the input files and runs this.
#![allow(missing_docs, clippy::print_stdout)]

use std::hint::black_box;
use std::time::{Duration, Instant};

use polysem::concepts::{TriContext, TriMiner};
use polysem::corpus::{MergeOptions, merge};
use polysem::dcs::{self, TrainOptions, Tree, TripleRow, World};
use polysem::geometry::{
    Analogy, CornerOrder, PairSearch, Reduction, Shape, VectorFormat, WordSpaceOptions,
};
use polysem::io::table::Table;
use polysem::senses::{CompletionOptions, Space};
use polysem::subspace::{Association, Fitted, Lens, Loss, Metric, Norms};
use polysem::tasks::{Choice, Coiner, CoinerOptions, Recall};
use polysem::tensor::FactorOptions;
use polysem::{
    Basis, Comparer, Context, CountOptions, Labels, Lattice, Measure, Miner, Model, Progress,
    Result, SenseFinder, Source, Tensor, WordSpace,
};

const MAX_REPETITIONS: usize = 5;
/// A job is not repeated once its total time reaches this.
const TIME_LIMIT: Duration = Duration::from_millis(1500);

fn discard<T>(result: T) {
    black_box(result);
}

fn read_norms(progress: &Progress) -> Result<Norms> {
    Norms::read(&Source::expand_directories(&["data/usf".into()])?, progress)
}

fn run_model_job(job: &str, words: &[&str], progress: &Progress) -> Result<()> {
    let model = &Model::open("m.psm")?;
    let [a, b] = [model.lookup_word(words[0])?, model.lookup_word(words[1])?];
    match job {
        "info" => model.verify()?,
        "words" => discard(model.frequencies()),
        "convert" => model.counts()?.save_matrix_market("out.mtx", progress)?,
        "senses" => discard(SenseFinder::new(model)?.senses(words[0])?),
        "tag" => {
            let text = Source::from("corpus.txt").open()?.read_text(progress)?;
            let finder = SenseFinder::new(model)?;
            discard(finder.tag(&finder.inventory_by_index(a)?, &Vec::from_iter(text.lines())));
        }
        "complete" => {
            discard(Space::new(model)?.complete(&words[..2], CompletionOptions::default())?)
        }
        "similarity" => {
            let comparer = Comparer::new(model)?;
            let panel = comparer.panel(&[a.min(b), a.max(b)]);
            for &measure in Measure::ALL.iter().filter(|&&measure| comparer.allows(measure)) {
                discard(panel.build_scorer(measure, None, progress)?.score_both_directions(a, b));
            }
        }
        "associates" => {
            discard(Association::new(model, None, &[], progress)?.rank_associates(a, 10))
        }
        "fit" => {
            let norms = read_norms(progress)?.index_by(model.words());
            let responses = Association::select_default_responses(model, &norms.words);
            Fitted::new(model, &norms, None, &responses, progress)?.save("out.psf", progress)?;
        }
        _ => panic!("unknown job {job:?}"),
    }
    Ok(())
}

fn run_vector_job(job: &str, words: &[&str], progress: &Progress) -> Result<()> {
    let space = &WordSpace::open("v.psv", &WordSpaceOptions::default(), progress)?;
    let words: Vec<u32> = words.iter().map(|word| space.word(word)).collect::<Result<_>>()?;
    let [a, b, c] = [words[0], words[1], words[2]];
    match job {
        "fit --measure metric" => {
            let norms = read_norms(progress)?.index_by(space.words());
            Metric::learn(space, &norms, Loss::default(), progress)?.save("out.psf", progress)?;
        }
        "neighbours" => discard(space.neighbours(a, 10)?),
        "analogy" => discard(space.rank_analogy_answers([a, b, c], Analogy::Add, 10, |_| true)?),
        "shape" => discard(
            Shape::Parallelogram.fit(space.gather_points(&words).view(), CornerOrder::Best)?,
        ),
        "shape --find" => {
            discard(space.find_pairs([a, b], &PairSearch::default(), |_| true, progress)?)
        }
        "choose" => discard(Choice::new(space, a, &words[1..])?),
        _ => {
            let candidates = Vec::from_iter(0..space.len() as u32);
            let view = Lens::Identity.view(space, true);
            discard(Recall::default().sample_sequence(&view, Some(a), &candidates)?);
        }
    }
    Ok(())
}

fn run_dcs_job(job: &str, tree: &Tree, progress: &Progress) -> Result<()> {
    let files = [Source::from("d.conllu")];
    let open_model = || dcs::Model::open("d.psm");
    match job {
        "tree" => dcs::read_trees(&files[0], false, progress, |_| Ok(()))?,
        "denote" => discard(World::read(&files, false, progress)?.denote(tree)?),
        "train" => {
            dcs::train(&files, &TrainOptions::default(), progress)?.save("out.psm", progress)?
        }
        "answers" => discard(open_model()?.answers(tree, 10)?),
        "similarity" => discard(open_model()?.similarity(tree, tree)?),
        "neighbours" => discard(open_model()?.neighbours(tree, 10)?),
        "entail" => discard(dcs::entail(tree, tree, Some(&open_model()?))?),
        _ => {
            let mut triples = Vec::new();
            TripleRow::for_each_row(&Table::open("t.tsv", progress)?, progress, |triple| {
                triples.push(triple)
            })?;
            discard(open_model()?.score_triples(&triples, progress)?);
        }
    }
    Ok(())
}

fn run_job(job: &str, words: &[&str], tree: &Tree, progress: &Progress) -> Result<()> {
    let open_context = || Context::open_fimi("c.dat", progress);
    let open_tensor = || Tensor::open("t.pst");
    let save_model = |model: Model| model.save("out.psm", progress);
    match job {
        "count" => {
            save_model(polysem::count(&["corpus.txt".into()], &CountOptions::default(), progress)?)?
        }
        "merge" => save_model(merge(
            &["m.psm", "m2.psm"].map(Source::from),
            &MergeOptions::default(),
            progress,
        )?)?,
        "tensor" => Tensor::read(&["t.tsv".into()], progress)?.save("out.pst", progress)?,
        "unfold" => save_model(open_tensor()?.to_model(None)?)?,
        "factor" => discard(open_tensor()?.factor(&FactorOptions::default(), progress)?),
        "triconcepts" => {
            let tensor = open_tensor()?;
            let labels = [0, 1, 2].map(|mode| tensor.axes()[mode].words().clone());
            let context = TriContext::new(labels, tensor.to_triples()?)?;
            discard(TriMiner::new(&context).min_sizes([2; 3]).count()?);
        }
        "concepts --count" => discard(Miner::new(&open_context()?).count()?),
        "concepts" => discard(Miner::new(&open_context()?).collect()?),
        "lattice" => discard(Lattice::new(&Miner::new(&open_context()?))?),
        "implications" => discard(Basis::new(&open_context()?, 10, progress)?),
        "vectors" => {
            let model = Model::open("m.psm")?;
            let weighted_space = WordSpace::from_weighted_model(
                &model,
                &Reduction::default_weighting(&model),
                progress,
            )?;
            let reduced_space = weighted_space.reduce(&Reduction::default(), progress)?;
            reduced_space.save("out.psv", VectorFormat::Stored, progress)?;
        }
        "coin" => {
            let word_list = Labels::read_words("list.txt", progress)?;
            discard(
                Coiner::train(&word_list, &CoinerOptions::default(), progress)?
                    .sample_word("", 1.0)?,
            );
        }
        "neighbours"
        | "analogy"
        | "shape"
        | "shape --find"
        | "choose"
        | "recall"
        | "fit --measure metric" => {
            run_vector_job(job, words, progress)?;
        }
        _ if let Some(job) = job.strip_prefix("dcs ") => run_dcs_job(job, tree, progress)?,
        _ => run_model_job(job, words, progress)?,
    }
    Ok(())
}

/// Returns the shortest time of several calls, in seconds.
fn measure_min_seconds(call: impl Fn()) -> f64 {
    let mut durations = Vec::new();
    while durations.len() < MAX_REPETITIONS && durations.iter().sum::<Duration>() < TIME_LIMIT {
        let start_time = Instant::now();
        call();
        durations.push(start_time.elapsed());
    }
    durations.into_iter().min().unwrap().as_secs_f64()
}

/// The JSON value of `POLYSEM_CALLS`.
#[derive(serde::Deserialize)]
struct Request {
    directory: String,
    jobs: Vec<String>,
    words: Vec<String>,
    tree: String,
}

fn main() {
    let Ok(request) = std::env::var("POLYSEM_CALLS") else { return };
    let request: Request = serde_json::from_str(&request).unwrap();
    std::env::set_current_dir(&request.directory).unwrap();
    let words = Vec::from_iter(request.words.iter().map(String::as_str));
    let tree = request.tree.parse().unwrap();
    let timings = request.jobs.iter().map(|job| {
        (job, measure_min_seconds(|| run_job(job, &words, &tree, &Progress::default()).unwrap()))
    });
    println!("{}", serde_json::json!(Vec::from_iter(timings)));
}

//! Counts and sums of counts, against a naive counter.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use fastrand::Rng;
use polysem_corpus::{
    CorpusReadOptions, CountOptions, MergeOptions, Tokenizer, Tokens, VocabularyOptions, count,
    count_shard, merge, merge_models,
};
use polysem_io::{Error, Labels, MemoryBudget, Progress, Result, Source};
use polysem_matrix::{Boundary, Contexts, CooccurrenceOptions, Decay, Model, Window};

type Entries = BTreeMap<(String, String), f64>;

/// Sentences, each with the coarsest boundary that follows it.
type Document = Vec<(String, Boundary)>;

fn count_strings(texts: &[String], options: &CountOptions) -> Result<Model> {
    count(&texts.iter().map(Source::text).collect::<Vec<_>>(), options, &Progress::default())
}

fn generate_document(
    rng: &mut Rng,
    token_count: usize,
    word_count: usize,
    mean_sentence_length: usize,
) -> Document {
    let stems = ["w", "W", "é", "a_very_long_word_", "猫が"];
    let mut sentences = vec![("Start".to_owned(), Boundary::Document)];
    for _ in 0..token_count {
        let (text, boundary) = sentences.last_mut().unwrap();
        // Small numbers are the likeliest, as in real text.
        let number = (word_count as f64).powf(rng.f64()) as usize;
        *text += rng.choice([" ", ", ", " 42 ", "-"]).unwrap();
        *text += &format!("{}{number}", stems[number % stems.len()]);
        if rng.usize(..mean_sentence_length) == 0 {
            *boundary =
                rng.choice([Boundary::Line, Boundary::Sentence, Boundary::Paragraph]).unwrap();
            *text += if *boundary == Boundary::Sentence { "!" } else { "" };
            sentences.push(("Then".to_owned(), Boundary::Document));
        }
    }
    sentences
}

fn format_document(document: &Document) -> String {
    let get_separator = |boundary| match boundary {
        Boundary::Sentence => " ",
        Boundary::Paragraph => "\n \n",
        _ => "\n",
    };
    document.iter().flat_map(|(text, boundary)| [text, get_separator(*boundary)]).collect()
}

fn split_units(documents: &[Document], rules: &CooccurrenceOptions) -> Vec<Vec<String>> {
    let stop_at = if rules.stop_at.is_empty() { &[Boundary::Line] } else { &rules.stop_at[..] };
    let tokenizer = Tokenizer::new(rules.tokens);
    let mut units = vec![Vec::new()];
    for (text, boundary) in documents.iter().flatten() {
        units.last_mut().unwrap().extend(tokenizer.tokenize(text));
        let unit_end_count = match boundary {
            Boundary::Paragraph if stop_at.contains(&Boundary::Line) => 2,
            Boundary::Line | Boundary::Sentence => stop_at.contains(boundary).into(),
            _ => stop_at.iter().any(|stop| stop <= boundary).into(),
        };
        units.resize(units.len() + unit_end_count, Vec::new());
    }
    units
}

fn select_words_naively(units: &[Vec<String>], options: &VocabularyOptions) -> Vec<(String, f64)> {
    let mut frequencies = BTreeMap::new();
    for word in units.iter().flatten() {
        *frequencies.entry(word.clone()).or_insert(0.0) += 1.0;
    }
    if let Some(fixed) = &options.fixed {
        let retained = fixed
            .iter()
            .filter(|word| options.include.contains(word) || !options.stop.contains(word));
        let words = Labels::from_distinct(retained.chain(options.include.iter()));
        return words
            .iter()
            .map(|word| (word.to_owned(), *frequencies.get(word).unwrap_or(&0.0)))
            .collect();
    }
    let mut words: Vec<(String, f64)> = frequencies.into_iter().collect();
    words.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut rank = 0;
    words.retain(|(word, frequency)| {
        let is_ranked = !options.stop.contains(word) && *frequency >= options.min_word_count as f64;
        rank += usize::from(is_ranked);
        is_ranked && rank <= options.max_size.get() || options.include.contains(word)
    });
    words
}

fn count_entries_naively(
    units: &[Vec<String>],
    words: &Labels,
    rules: &CooccurrenceOptions,
) -> Entries {
    let Window { left, right } = rules.window;
    let mut entries = Entries::new();
    let mut add_weight = |word: &str, context: &str, weight| {
        *entries.entry((word.into(), context.into())).or_default() += weight
    };
    for (number, unit) in (1..).zip(units) {
        for (index, word) in unit.iter().enumerate().filter(|(_, word)| words.contains(word)) {
            if rules.contexts == Contexts::Documents {
                add_weight(word, &u32::to_string(&number), 1.0);
                continue;
            }
            let last = index.saturating_add(right).min(unit.len() - 1);
            for other in (index.saturating_sub(left)..=last)
                .filter(|&other| other != index && words.contains(&unit[other]))
            {
                let distance = index.abs_diff(other) as f64;
                let radius = left.max(right) as f64;
                let weight = match rules.decay {
                    Decay::None => 1.0,
                    Decay::Harmonic => 1.0 / distance,
                    Decay::Linear => (radius - distance + 1.0) / radius,
                };
                add_weight(word, &unit[other], weight);
            }
        }
    }
    entries
}

fn collect_entries(model: &Model) -> Entries {
    let label_entry = |(row, column, n)| {
        ((model.words()[row].to_owned(), model.contexts()[column].to_owned()), n)
    };
    model.counts().unwrap().csr().entries().map(label_entry).collect()
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a
}

#[track_caller]
fn assert_same_entries(actual: &Entries, expected: &Entries) {
    assert!(actual.keys().eq(expected.keys()));
    assert!(actual.values().zip(expected.values()).all(|(&a, &b)| is_close(a, b)));
}

fn assert_equals_naive(documents: &[Document], options: &CountOptions) {
    let units = split_units(documents, &options.rules);
    let words = select_words_naively(&units, &options.words);
    let mut entries = count_entries_naively(
        &units,
        &words.iter().map(|(word, _)| word).collect(),
        &options.rules,
    );
    let mut rows = BTreeMap::new();
    let mut columns = BTreeMap::new();
    for ((word, context), n) in entries.clone() {
        *rows.entry(word).or_insert(0.0) += n;
        *columns.entry(context).or_insert(0.0) += n;
    }
    entries.retain(|_, n| options.min_count <= 1 || *n >= options.min_count.into());
    let texts: Vec<_> = documents.iter().map(format_document).collect();
    let Ok(model) = count_strings(&texts, options) else { return assert!(entries.is_empty()) };

    assert!(
        model.words().iter().map(str::to_owned).zip(model.frequencies().iter().copied()).eq(words)
    );
    assert_same_entries(&collect_entries(&model), &entries);
    let marginals = model.marginals();
    for (labels, actual, expected) in [
        (model.words(), &marginals.row_sums, rows),
        (model.contexts(), &marginals.column_sums, columns),
    ] {
        assert!(
            labels
                .iter()
                .zip(actual.iter())
                .all(|(label, &sum)| is_close(sum, *expected.get(label).unwrap_or(&0.0)))
        );
    }
}

fn generate_options(rng: &mut Rng) -> CountOptions {
    use Boundary::*;
    let stop_at = [&[][..], &[Sentence], &[Sentence, Line], &[Paragraph], &[Document]];
    let mut rules = CooccurrenceOptions {
        tokens: rng.choice([Tokens::Words, Tokens::Whitespace]).unwrap(),
        stop_at: rng.choice(stop_at).unwrap().to_vec(),
        ..CooccurrenceOptions::default()
    };
    match rng
        .choice(["1", "2", "5", "40", "3,0", "0,2", "1,4", "line", "0,line", "documents"])
        .unwrap()
        .parse::<Window>()
    {
        Ok(window) => rules.window = window,
        Err(_) => rules.contexts = Contexts::Documents,
    }
    if rules.contexts == Contexts::Words && rules.window.radius() < Window::UNBOUNDED && rng.bool()
    {
        rules.decay = rng.choice([Decay::Harmonic, Decay::Linear]).unwrap();
    }
    let mut generate_list =
        || {
            Labels::from_iter(rng.choose_multiple(
                ["w5", "é2", "w10", "then", "absent", "é7", "a_very_long_word_3"],
                3,
            ))
        };
    let stop = generate_list();
    let include = generate_list();
    let fixed = Labels::from_iter([generate_list(), generate_list()].iter().flat_map(Labels::iter));
    let mut words = VocabularyOptions {
        max_size: NonZeroUsize::new(rng.choice([1, 7, 30_000]).unwrap()).unwrap(),
        ..Default::default()
    };
    match rng.u8(..5) {
        0 => words.fixed = Some(fixed),
        1 => words.min_word_count = 3,
        _ => {}
    }
    if rng.bool() {
        words.stop = stop;
        words.include = include;
    }
    // A sum of fractions that is exactly `min_count` may round to either side of it.
    let min_count = if rules.decay == Decay::None { rng.u32(0..4) } else { 1 };
    CountOptions {
        rules,
        words,
        min_count,
        keep_text: rng.choice([0, 100, 10_000]).unwrap(),
        ..Default::default()
    }
}

fn generate_documents(rng: &mut Rng) -> [Document; 3] {
    let word_count = rng.choice([5, 50, 5000]).unwrap();
    let mean_sentence_length = rng.usize(1..30);
    [(); 3].map(|()| {
        let token_count = rng.usize(1..250);
        generate_document(rng, token_count, word_count, mean_sentence_length)
    })
}

fn serialize_model(model: &Model) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("model.psm");
    model.save(&file, &Progress::default()).unwrap();
    std::fs::read(file).unwrap()
}

fn collect_token_ids(model: &Model) -> Vec<u32> {
    let mut ids = Vec::new();
    let append = |chunk: &[u32]| {
        ids.extend(chunk);
        Ok(())
    };
    model.token_stream().unwrap().map(|text| text.try_for_each_chunk(append)).transpose().unwrap();
    ids
}

#[test]
fn count_matches_a_naive_counter_with_random_options() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..400 {
        assert_equals_naive(&generate_documents(&mut rng), &generate_options(&mut rng));
    }
}

#[test]
fn count_is_independent_of_the_memory_budget() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let texts = generate_documents(&mut rng).each_ref().map(format_document);
        let options = generate_options(&mut rng);
        let small =
            CountOptions { memory: MemoryBudget::from(rng.usize(100..5000)), ..options.clone() };
        let [whole, in_blocks] = [&options, &small]
            .map(|options| count_strings(&texts, options).ok().as_ref().map(serialize_model));
        assert!(whole == in_blocks, "{small:?}");
    }
}

#[test]
fn merge_models_matches_a_single_count_or_fails() {
    let mut rng = Rng::with_seed(3);
    let mut merged_count = 0;
    let mut rejected_count = 0;
    for _ in 0..150 {
        let texts = generate_documents(&mut rng).each_ref().map(format_document);
        let options = CountOptions { keep_text: 10_000, ..generate_options(&mut rng) };
        let unpruned = CountOptions { min_count: 1, ..options.clone() };
        let count_text = |text: &String| count_strings(std::slice::from_ref(text), &unpruned);
        let (Ok(shards), Ok(whole)) = (
            texts.iter().map(count_text).collect::<Result<Vec<_>>>(),
            count_strings(&texts, &options),
        ) else {
            continue;
        };
        let merge_options = MergeOptions {
            min_count: options.min_count,
            memory: MemoryBudget::from(rng.usize(..9000)),
            ..Default::default()
        };
        let shards = Vec::from_iter(shards.iter().map(|model| ("shard", model)));
        match merge_models(&shards, &merge_options, &Progress::default()) {
            Ok(sum) => {
                assert!(sum.words().iter().eq(whole.words().iter()), "{options:?}");
                assert_eq!(sum.frequencies(), whole.frequencies());
                assert_same_entries(&collect_entries(&sum), &collect_entries(&whole));
                assert_eq!(collect_token_ids(&sum), collect_token_ids(&whole));
                merged_count += 1;
            }
            Err(error) => {
                assert!(
                    options.words.fixed.is_none() && error.to_string().contains("`words.fixed`")
                );
                rejected_count += 1;
            }
        }
    }
    assert!(
        merged_count > 30 && rejected_count > 10,
        "{merged_count} merged, {rejected_count} rejected"
    );
}

#[test]
fn merge_is_exact_beyond_32_bits() {
    let options = CountOptions { keep_text: 0, ..Default::default() };
    let mut model = count_strings(&["otter eel".to_owned()], &options).unwrap();
    let one = Source::memory("one", serialize_model(&model));
    for _ in 0..40 {
        let half = Source::memory("half", serialize_model(&model));
        model =
            merge(&[half.clone(), half, one.clone()], &Default::default(), &Progress::default())
                .unwrap();
    }
    assert_eq!(model.counts().unwrap().get("otter", "eel").unwrap(), 2f64.powi(41) - 1.0);
}

#[test]
fn count_spans_blocks_of_one_long_line_for_any_thread_count() {
    let text = [generate_document(&mut Rng::with_seed(2), 150_000, 300, usize::MAX)];
    for (thread_count, budget_bytes) in [(1, usize::MAX), (3, usize::MAX), (2, 200_000)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        let rules =
            CooccurrenceOptions { window: Window::symmetric(2), ..CooccurrenceOptions::default() };
        pool.install(|| {
            assert_equals_naive(
                &text,
                &CountOptions { rules, memory: budget_bytes.into(), ..Default::default() },
            )
        });
    }
}

#[test]
fn count_is_exact_around_the_16_bit_id_limit() {
    let text = (0..70_000).map(|number| format!("w{number} the ")).collect();
    let text = [vec![(text, Boundary::Document)]];
    for size in [65_534, 65_535, 65_537] {
        let words =
            VocabularyOptions { max_size: NonZeroUsize::new(size).unwrap(), ..Default::default() };
        let rules =
            CooccurrenceOptions { window: Window::symmetric(1), ..CooccurrenceOptions::default() };
        assert_equals_naive(&text, &CountOptions { rules, words, ..Default::default() });
    }
}

#[test]
fn count_samples_the_indexed_text_uniformly() {
    for ending in ["\n", " "] {
        let halves =
            ["early bird ", "late owl "].map(|line| format!("{line}{ending}").repeat(50_000));
        let count_with_limit = |keep_text| {
            count_strings(&[halves.concat()], &CountOptions { keep_text, ..Default::default() })
        };
        assert!(count_with_limit(0).unwrap().token_stream().unwrap().is_none());
        assert_eq!(
            count_with_limit(200_000).unwrap().token_stream().unwrap().unwrap().count_tokens(),
            200_000
        );

        let model = count_with_limit(20_000).unwrap();
        let text = model.token_stream().unwrap().unwrap();
        assert_eq!(text.count_tokens(), 20_000);
        let owl = model.lookup_word("owl").unwrap();
        assert_eq!(collect_token_ids(&model).iter().filter(|&&id| id == owl).count(), 5000);
    }
}

#[test]
fn count_stops_when_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    let result = count(&[Source::text("otters eat eels")], &CountOptions::default(), &progress);
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn count_detects_conllu_plus() {
    let text = "# global.columns = ID UPOS FORM\n".to_owned()
        + &"1\tNOUN\tOtters\n2\tVERB\tswim\n\n".repeat(20_000);
    let model = count_strings(&[text], &CountOptions::default()).unwrap();
    assert!(model.words().iter().eq(["otters", "swim"]));
    assert_eq!(model.counts().unwrap().get("otters", "swim").unwrap(), 20_000.0);
}

#[test]
fn count_starts_a_document_at_a_skipped_sentence() {
    let text = "# global.columns = ID FORM\n1\totter\n\n# newdoc\n7\tmalformed\n\n1\teel\n";
    let contexts = Contexts::Documents;
    let stop_at = vec![Boundary::Document];
    let options = CountOptions {
        rules: CooccurrenceOptions { contexts, stop_at, ..CooccurrenceOptions::default() },
        reading: CorpusReadOptions { skip_bad: true, ..CorpusReadOptions::default() },
        ..Default::default()
    };
    let model = count_strings(&[text.to_owned()], &options).unwrap();
    assert_eq!(model.counts().unwrap().get("eel", "2").unwrap(), 1.0);
}

#[test]
fn count_accepts_deeply_nested_json_outside_the_text_field() {
    let nested_array = "[".repeat(500_000) + &"]".repeat(500_000);
    let record = format!(r#"{{"meta": {nested_array}, "text": "otters swim"}}"#);
    assert_eq!(count_strings(&[record], &CountOptions::default()).unwrap().words().len(), 2);
    let error =
        count_strings(&[format!(r#"{{"text": {nested_array}}}"#)], &CountOptions::default())
            .unwrap_err();
    assert!(error.to_string().contains("line 1: the field \"text\" is not a string"));
}

#[test]
fn merge_models_accepts_empty_shards_but_rejects_an_empty_sum() {
    let options = CountOptions::default();
    let progress = Progress::default();
    let shards = ["1984", "otter", "otter eel"].map(|text| {
        let words = Labels::from_iter(["otter", "eel"]);
        count_shard(&[Source::text(text)], words, &options, &progress).unwrap()
    });
    let shards = shards.each_ref().map(|model| ("shard", model));
    let sum = merge_models(&shards, &MergeOptions::default(), &progress).unwrap();
    assert_eq!(sum.frequencies(), [2.0, 1.0]);
    assert_eq!(sum.counts().unwrap().get("otter", "eel").unwrap(), 1.0);
    assert_eq!(sum.token_stream().unwrap().unwrap().count_tokens(), 3);
    let merge_options = MergeOptions { min_count: 2, ..Default::default() };
    let error = merge_models(&shards, &merge_options, &progress).unwrap_err().to_string();
    assert!(error.ends_with("every count is below `min_count` 2"), "{error}");
}

#[test]
fn count_reports_the_reason_for_an_empty_model() {
    let words = VocabularyOptions { stop: Labels::from_iter(["the"]), ..Default::default() };
    let options = CountOptions { words, min_count: 2, ..Default::default() };
    for (text, expected) in [
        ("1984", "has no words"),
        ("the the", "exclude every word"),
        ("otter\neel", "no two words"),
    ] {
        let error = count_strings(&[text.to_owned()], &options).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

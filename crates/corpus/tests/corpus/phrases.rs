//! Merging and learning phrases, against naive implementations.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use polysem_corpus::{
    Boundary, CountOptions, Error, Labels, Model, Phrases, Progress, Source, Tokenizer,
    WordFrequencies, count, count_shard, learn_phrases, merge_models,
};

/// Separators of words, of which the first four can be inside a phrase.
const GAPS: [&str; 12] =
    [" ", "-", "  ", "\u{a0}", ", ", " 42 ", " - ", "—", "” ", " “", ". ", "\n"];
const PLAIN_GAP_COUNT: usize = 4;

/// Returns the runs of words that a phrase can join, and their text with the first `gap_count` gaps.
fn format_text(words: &[String], gap_count: usize, rng: &mut Rng) -> (Vec<Vec<String>>, String) {
    let mut runs = Vec::new();
    let mut run = Vec::new();
    let mut text = String::new();
    for word in words {
        let gap_index = if rng.usize(..3) == 0 { rng.usize(..gap_count) } else { 0 };
        text += &if rng.bool() { word.to_uppercase() } else { word.clone() };
        text += GAPS[gap_index];
        run.push(word.clone());
        if gap_index >= PLAIN_GAP_COUNT {
            runs.push(std::mem::take(&mut run));
        }
    }
    runs.push(run);
    (runs, text)
}

fn merge_naively(mut run: &[String], phrases: &BTreeSet<String>) -> Vec<String> {
    let mut tokens = Vec::new();
    while !run.is_empty() {
        let length =
            (2..=run.len().min(4)).rfind(|&length| phrases.contains(&run[..length].join(" ")));
        let (words, rest) = run.split_at(length.unwrap_or(1));
        tokens.push(words.join(" "));
        run = rest;
    }
    tokens
}

fn list_tokens(model: &Model) -> Vec<String> {
    let mut tokens = Vec::new();
    let result = model.token_stream().unwrap().unwrap().try_for_each_chunk(|ids| {
        tokens.extend(ids.iter().filter_map(|&id| model.words().get(id)).map(String::from));
        Ok(())
    });
    result.map(|()| tokens).unwrap()
}

fn generate_words(count: usize, rng: &mut Rng) -> Vec<String> {
    Vec::from_iter(
        (0..count).map(|_| rng.choice(["otter", "eel", "héron", "3rd", "vole"]).unwrap().into()),
    )
}

#[test]
fn count_and_tokenize_match_naive_merging() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        // The first text is a line of several blocks, without punctuation.
        let [word_count, gap_count] = if round == 0 { [200_000, 1] } else { [300, GAPS.len()] };
        let (runs, text) = format_text(&generate_words(word_count, &mut rng), gap_count, &mut rng);
        let mut phrases = BTreeSet::new();
        for _ in 0..6 {
            let mut words = generate_words(rng.usize(2..=4), &mut rng);
            // A block can end after this word.
            words
                .iter_mut()
                .rev()
                .skip(1)
                .filter(|word| *word == "vole")
                .for_each(|word| *word = "eel".into());
            phrases.insert(words.join(" "));
        }
        let expected = Vec::from_iter(runs.iter().flat_map(|run| merge_naively(run, &phrases)));
        let options =
            CountOptions { phrases: Phrases::List(phrases.iter().collect()), ..Default::default() };
        let model = count(&[Source::text(&text)], &options, &Progress::default()).unwrap();
        assert!(list_tokens(&model) == expected, "round {round}");
        assert_eq!(model.frequencies().iter().sum::<f64>(), expected.len() as f64);
        if round > 0 {
            let tokenizer = Tokenizer::for_model(&model);
            assert_eq!(
                Vec::from_iter(text.lines().flat_map(|line| tokenizer.tokenize(line))),
                expected
            );
        }
    }
}

fn learn_naively(runs: &[Vec<String>], phrases: &BTreeSet<String>) -> BTreeSet<String> {
    let runs = Vec::from_iter(runs.iter().map(|run| merge_naively(run, phrases)));
    let mut frequencies = BTreeMap::<&str, f64>::new();
    let mut pair_counts = BTreeMap::<[&str; 2], f64>::new();
    for run in &runs {
        for (index, word) in run.iter().enumerate() {
            *frequencies.entry(word).or_default() += 1.0;
            if let Some(next) = run.get(index + 1).filter(|&next| next != word) {
                *pair_counts.entry([word, next]).or_default() += 1.0;
            }
        }
    }
    let total: f64 = frequencies.values().sum();
    let mut remaining = frequencies.clone();
    let mut learned = BTreeSet::new();
    for (pair, count) in pair_counts {
        let [first, second] = pair.map(|word| frequencies[word] / total);
        let npmi = (count / total / first / second).ln() / -(count / total).ln();
        if count >= 5.0 && npmi >= if first.max(second) > 0.002 { 0.75 } else { 0.4 } {
            learned.insert(pair.join(" "));
            for word in pair {
                *remaining.get_mut(word).unwrap() -= count;
            }
        }
    }
    let is_frequent =
        |phrase: &&String| remaining.get(&***phrase).is_some_and(|&count| count >= 5.0);
    learned.extend(phrases.iter().filter(is_frequent).cloned());
    learned
}

#[test]
fn learn_phrases_matches_naive_learning() {
    let mut rng = Rng::with_seed(2);
    let mut words = Vec::new();
    for _ in 0..80_000 {
        // Small numbers are the likeliest, and each is often followed by the next.
        let number = 3000f64.powf(rng.f64()) as usize;
        words.extend(
            (number..).take(rng.usize(1..=1 + number % 4)).map(|number| format!("w{number}")),
        );
    }
    let (runs, text) = format_text(&words, GAPS.len() - 1, &mut rng);
    let expected = learn_naively(&runs, &learn_naively(&runs, &BTreeSet::new()));
    assert!(expected.iter().any(|phrase| phrase.split(' ').count() > 2));
    let source = Source::reader("pipe", std::io::Cursor::new(text));
    let options = CountOptions { memory: 500_000.into(), ..Default::default() };
    let actual = learn_phrases(&[source], &options, &Progress::default()).unwrap();
    assert_eq!(actual, Labels::from_iter(expected));
}

#[test]
fn shards_with_learned_phrases_sum_to_one_count() {
    let progress = &Progress::default();
    let sources = ["Hot dog, please.\n", "The hot\ndog of New York City.\n"]
        .map(|line| Source::text(line.repeat(6)));
    let mut options = CountOptions { phrases: Phrases::Auto, ..Default::default() };
    options.rules.stop_at = vec![Boundary::Paragraph];
    let expected = count(&sources, &options, progress).unwrap();
    assert!(expected.words().iter().eq(["hot dog", "new york city", "of", "please", "the"]));
    let result = WordFrequencies::read(&sources, &options, progress);
    assert!(matches!(result, Err(Error::InvalidParameter { name: "phrases", .. })));

    options.phrases = Phrases::List(learn_phrases(&sources, &options, progress).unwrap());
    let frequencies = WordFrequencies::read(&sources, &options, progress).unwrap();
    let words = frequencies.select_vocabulary(&options, progress).unwrap();
    let [first, second] =
        sources.map(|source| count_shard(&[source], words.clone(), &options, progress).unwrap());
    let sum =
        merge_models(&[("a", &first), ("b", &second)], &Default::default(), progress).unwrap();
    assert_eq!(sum.compute_fingerprint().unwrap(), expected.compute_fingerprint().unwrap());
}

//! The verbatim text of an occurrence index, checked against the files that were counted.

use fastrand::Rng;
use polysem_corpus::{CountOptions, MergeOptions, Tokenizer, count, merge_models};
use polysem_io::{MemoryBudget, Progress, Source};
use polysem_matrix::{Boundary, CooccurrenceOptions, Model, Occurrence, Tokens};

const PIECES: [&str; 16] = [
    "Otter",
    "otter's",
    "eel",
    "EEL",
    "café",
    "cafe\u{301}",
    "“heron”",
    "newt—vole",
    "猫が魚を見る。",
    "1984",
    ".",
    ",",
    "?",
    "\n",
    "\n",
    "\n\n  ",
];

fn generate_text(piece_count: usize, rng: &mut Rng) -> String {
    let pieces = (0..piece_count).map(|_| rng.choice(PIECES).unwrap());
    pieces.collect::<Vec<_>>().join(" ") + " otter eel"
}

fn count_files(files: &[(&str, String)], options: &CountOptions) -> Model {
    let sources =
        Vec::from_iter(files.iter().map(|(name, text)| Source::memory(name, text.clone())));
    count(&sources, options, &Progress::default()).unwrap()
}

fn locate_word(model: &Model, word: &str) -> Vec<Occurrence> {
    let index = model.occurrence_index().unwrap().unwrap();
    let positions = index.tokens().unwrap().find_positions(model.lookup_word(word).unwrap());
    positions.into_iter().map(|position| index.locate(position).unwrap().unwrap()).collect()
}

/// Returns the file, the line number and the line of each occurrence of `word`.
fn find_naively(files: &[(&str, String)], word: &str, rule: Tokens) -> Vec<(String, u64, String)> {
    let tokenizer = Tokenizer::new(rule);
    let mut occurrences = Vec::new();
    for (name, text) in files {
        for (number, line) in (1..).zip(text.split('\n')) {
            for _ in tokenizer.tokenize(line).iter().filter(|token| *token == word) {
                occurrences.push(((*name).to_owned(), number, line.to_owned()));
            }
        }
    }
    occurrences
}

fn assert_span_is_word(occurrence: &Occurrence, word: &str, rule: Tokens) {
    let tokens = Tokenizer::new(rule).tokenize(&occurrence.text[occurrence.span.clone()]);
    assert_eq!(tokens, [word], "{occurrence:?}");
}

fn generate_options(rng: &mut Rng) -> CountOptions {
    use Boundary::*;
    let boundaries = [&[Line][..], &[Line, Sentence], &[Sentence], &[Paragraph], &[Document]];
    let rules = CooccurrenceOptions {
        stop_at: rng.choice(boundaries).unwrap().to_vec(),
        tokens: rng.choice([Tokens::Words, Tokens::Whitespace]).unwrap(),
        ..CooccurrenceOptions::default()
    };
    let memory = MemoryBudget::from(rng.choice([100_000, usize::MAX]).unwrap());
    CountOptions { rules, memory, ..CountOptions::default() }
}

#[test]
fn locate_equals_a_naive_search() {
    let mut rng = Rng::with_seed(1);
    for round in 0..30 {
        let options = generate_options(&mut rng);
        let rule = options.rules.tokens;
        // The first corpus takes several read blocks, and every fifth several stored blocks.
        let piece_count = match round {
            0 => 50_000,
            _ if round % 5 == 0 => 9000,
            _ => 60,
        };
        let files = [
            ("a.txt", generate_text(piece_count, &mut rng)),
            ("b/c.txt", generate_text(30, &mut rng)),
        ];
        let model = count_files(&files, &options);
        let word = if rule == Tokens::Words && round > 0 { "vole" } else { "eel" };
        if model.lookup_word(word).is_err() {
            continue;
        }
        let occurrences = locate_word(&model, word);
        let actual = occurrences.iter().map(|occurrence| {
            (occurrence.source.clone(), occurrence.line, occurrence.text.clone())
        });
        assert_eq!(Vec::from_iter(actual), find_naively(&files, word, rule), "{options:?}");
        for occurrence in &occurrences {
            assert_span_is_word(occurrence, word, rule);
        }
    }
}

#[test]
fn locate_returns_source_lines_after_sampling_and_merging() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20 {
        let options = CountOptions { keep_text: rng.u64(3000..9000), ..generate_options(&mut rng) };
        let rule = options.rules.tokens;
        let files = ["a.txt", "b.txt"].map(|name| (name, generate_text(12_000, &mut rng)));
        let shards = files.each_ref().map(|file| count_files(std::slice::from_ref(file), &options));
        let merge_options =
            MergeOptions { keep_text: options.keep_text, ..MergeOptions::default() };
        let named_shards = shards.each_ref().map(|model| ("shard", model));
        let merged = merge_models(&named_shards, &merge_options, &Progress::default()).unwrap();

        for model in [count_files(&files, &options), merged] {
            let occurrences = locate_word(&model, "eel");
            assert!(
                ["a.txt", "b.txt"]
                    .iter()
                    .all(|name| occurrences.iter().any(|occurrence| occurrence.source == *name))
            );
            for occurrence in occurrences.iter().step_by(7) {
                let (_, text) = files.iter().find(|(name, _)| *name == occurrence.source).unwrap();
                let line = text.split('\n').nth(occurrence.line as usize - 1).unwrap();
                let is_whole_line = options.rules.stop_at == [Boundary::Line];
                assert!(
                    line == occurrence.text || !is_whole_line && line.contains(&occurrence.text),
                    "{occurrence:?}"
                );
                assert_span_is_word(occurrence, "eel", rule);
            }
            let index = model.occurrence_index().unwrap().unwrap();
            let mut id_count = 0;
            index
                .tokens()
                .unwrap()
                .try_for_each_chunk(|ids| {
                    id_count += ids.len() as u64;
                    Ok(())
                })
                .unwrap();
            assert_eq!(index.source_text().unwrap().unwrap().id_count(), id_count);
        }
    }
}

#[test]
fn count_indexes_only_the_text_field_of_a_json_record() {
    let records = "{\"id\": \"secret\", \"text\": \"Otters swim.\"}\n\n{\"text\": \"One line.\\nAn Eel, then.\"}";
    let model = count_files(&[("notes.jsonl", records.to_owned())], &CountOptions::default());
    let occurrence = &locate_word(&model, "eel")[0];
    assert_eq!((occurrence.line, &*occurrence.text), (3, "An Eel, then."));
    let text = model.occurrence_index().unwrap().unwrap().source_text().unwrap().unwrap();
    assert_eq!(text.read_block(0).unwrap().text(), "Otters swim.\nOne line.\nAn Eel, then.\n");
}

#[test]
fn locate_finds_a_lemma_in_the_text_of_its_sentence() {
    let trees = "# global.columns = ID FORM LEMMA\n# text = Il mange du pain, et des pains!\n\
                 1\tIl\til\n2\tmange\tmanger\n3-4\tdu\t_\n3\tde\tde\n4\tle\tle\n5\tpain\tpain\n6\t,\t,\n\
                 7\tet\tet\n8\tdes\tun\n9\tpains\tpain\n10\t!\t!\n\n1\tBons\tbon\n2\tpains\tpain\n";
    let options = CountOptions {
        rules: CooccurrenceOptions { lemmas: true, ..CooccurrenceOptions::default() },
        ..CountOptions::default()
    };
    let occurrences =
        locate_word(&count_files(&[("trees.conllu", trees.to_owned())], &options), "pain");
    let actual = Vec::from_iter(
        occurrences
            .iter()
            .map(|occurrence| (occurrence.line, &occurrence.text[..occurrence.span.end])),
    );
    assert_eq!(
        actual,
        [(3, "Il mange du pain"), (3, "Il mange du pain, et des pains"), (15, "Bons pains")]
    );
}

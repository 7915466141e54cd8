//! Senses of a word that was planted in two topics of a random corpus.

use std::sync::Arc;

use ndarray::Array2;
use polysem_corpus::{CountOptions, count};
use polysem_io::{Progress, Source};
use polysem_matrix::{BinaryCsrMatrix, Contexts, CooccurrenceOptions, Model};
use polysem_senses::{
    CompletionMethod, CompletionOptions, CorpusTagger, CountEncoder, Encoding, Error,
    InductionMethod, OccurrenceEncoder, Result, SenseFinder, SenseOptions, SenseReportOptions,
    SenseVectors, Space, TextOccurrence, induce, select_word_indices,
};

/// The values of `keep_text` with an occurrence index and without one.
const KEEP_TEXT: [u64; 2] = [u64::MAX, 0];

/// Returns a model in which "bank" starts 300 lines of topic `a`, 100 of `b`, and none of `c` or `d`.
fn build_model(keep_text: u64) -> Model {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = "hermit alone\n".repeat(2);
    for (topic, bank_count) in [("a", 300), ("b", 100), ("c", 0), ("d", 0)] {
        for line in 0..1000 {
            text += if line < bank_count { "bank " } else { "" };
            for _ in 0..6 {
                text += &format!("{topic}{} ", rng.u8(..40));
            }
            text += "\n";
        }
    }
    let options = CountOptions { keep_text, ..CountOptions::default() };
    count(&[Source::text(text)], &options, &Progress::default()).unwrap()
}

fn find_rows_containing(matrix: &BinaryCsrMatrix, columns: &[u32]) -> Vec<u32> {
    let rows = 0..matrix.shape()[0] as u32;
    rows.filter(|&row| columns.iter().all(|column| matrix.row(row).contains(column))).collect()
}

#[test]
fn inventory_and_tag_recover_planted_senses() {
    for model in KEEP_TEXT.map(build_model) {
        let finder = SenseFinder::new(&model).unwrap();
        let bank = finder.inventory("bank").unwrap();
        assert_eq!((bank.senses.len(), finder.senses("c7").unwrap().len()), (2, 1));
        let distant_context = format!("b1 bank {} a1 a2 a3 bank", "x ".repeat(20));
        let tags = finder.tag(
            &bank,
            &["a1 Bank, a2 a3", "b1 b2 b3 bank", &distant_context, "bank unheard", "a1 a2"],
        );
        let [a, b] = [tags[0].unwrap(), tags[1].unwrap()];
        assert!(a != b && tags[2..] == [Some(b), None, None]);
        for (sense, topic) in
            [(a, 'a'), (b, 'b')].map(|(index, topic)| (&bank.senses[index], topic))
        {
            assert_eq!((sense.contexts.is_empty(), sense.similar.len()), (false, 10));
            assert!(
                sense.contexts.iter().chain(&sense.similar).all(|word| word.starts_with(topic))
            );
            assert_eq!(sense.examples.is_empty(), !bank.is_from_text());
            assert!(sense.examples.iter().all(|example| {
                example.occurrence.to_string().starts_with(&format!("[bank] {topic}"))
            }));
        }
    }
}

#[test]
fn tag_uses_word_vectors_in_a_document_model() {
    let rules =
        CooccurrenceOptions { contexts: Contexts::Documents, ..CooccurrenceOptions::default() };
    let lines =
        ["bank loan money debt\n".repeat(4), "bank river mud reed\n".repeat(3), "x y\n".repeat(9)];
    let options = CountOptions { rules, ..CountOptions::default() };
    let model = count(&[Source::text(lines.concat())], &options, &Progress::default()).unwrap();
    let finder = SenseFinder::new(&model).unwrap();
    let tags =
        finder.tag(&finder.inventory("bank").unwrap(), &["a bank loan", "river bank", "bank x"]);
    assert_eq!(tags, [Some(0), Some(1), None]);
}

#[test]
fn senses_report_proportions_of_occurrences_or_gain() {
    let [in_text, from_counts] = KEEP_TEXT.map(|keep_text| {
        SenseFinder::new(&build_model(keep_text)).unwrap().senses("bank").unwrap()
    });
    assert_eq!(in_text.iter().map(|sense| sense.share).collect::<Vec<_>>(), [0.75, 0.25]);
    let gains: Vec<f64> = from_counts
        .iter()
        .map(|sense| sense.concepts.iter().map(|concept| concept.gain).sum())
        .collect();
    assert!((from_counts[0].share - gains[0] / (gains[0] + gains[1])).abs() < 1e-12);
}

#[test]
fn decompose_sums_to_the_vector_and_concepts_are_closed() {
    for (keep_text, detail) in [(0, 1.0), (u64::MAX, 1.0), (u64::MAX, 5.0)] {
        let model = build_model(keep_text);
        let options = SenseOptions { detail, ..Default::default() };
        let finder = SenseFinder::with_options(&model, options, &Progress::default()).unwrap();
        let top_ppmi = model.top_ppmi().unwrap();
        for inventory in ["bank", "a0", "c7"].map(|word| finder.inventory(word).unwrap()) {
            assert!(inventory.senses.iter().all(|sense| !sense.concepts.is_empty()));
            for concept in inventory.senses.iter().flat_map(|sense| &sense.concepts) {
                assert!(concept.extent.contains(&inventory.word));
                assert_eq!(
                    concept.extent,
                    find_rows_containing(&top_ppmi.by_word, &concept.intent)
                );
                assert_eq!(
                    concept.intent,
                    find_rows_containing(&top_ppmi.by_column, &concept.extent)
                );
            }
            let decomposition = finder.decompose(&inventory);
            let sum = decomposition
                .parts
                .iter()
                .fold(decomposition.remainder.clone(), |sum, part| sum + part);
            assert!((&sum - &decomposition.whole).l2_norm() < 1e-12);
            let unexplained =
                decomposition.remainder.squared_l2_norm() / decomposition.whole.squared_l2_norm();
            assert!(
                (decomposition.compute_explained_proportion() + unexplained - 1.0).abs() < 1e-12
            );
        }
    }
}

#[test]
fn with_options_applies_and_validates_detail() {
    for model in KEEP_TEXT.map(build_model) {
        let build_finder = |detail| {
            let options = SenseOptions { detail, ..Default::default() };
            SenseFinder::with_options(&model, options, &Progress::default())
        };
        for (detail, expected_count) in [(0.0, 1), (1.0, 2)] {
            assert_eq!(build_finder(detail).unwrap().senses("bank").unwrap().len(), expected_count);
        }
        for detail in [f64::NAN, 6.0] {
            let result = build_finder(detail);
            assert!(matches!(result, Err(Error::InvalidParameter { name: "detail", .. })));
        }
    }
}

#[test]
fn inventory_is_independent_of_storage_and_thread_count() {
    let model = build_model(u64::MAX);
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("planted.psm");
    model.save(&file, &Progress::default()).unwrap();
    // The sampled positions are stored, and stay when an opened model is saved again.
    let copy = directory.path().join("copy.psm");
    let weighting = polysem_matrix::Weighting::default();
    Model::open(&file)
        .unwrap()
        .with_weighting(weighting)
        .unwrap()
        .save(&copy, &Progress::default())
        .unwrap();
    let reopened = Model::open(&copy).unwrap();
    assert!(reopened.occurrence_index().unwrap().unwrap().file().unwrap().contains("uses"));
    let format_inventory = |model: &Model, thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| {
            let bank = SenseFinder::new(model).unwrap().inventory("bank").unwrap();
            format!("{:?} {:?}", bank.senses, bank.tagger())
        })
    };
    assert_eq!(
        format_inventory(&Model::open(&file).unwrap(), 1),
        format_inventory(&build_model(u64::MAX), 3)
    );
}

#[test]
fn corpus_tagger_preserves_text_and_is_idempotent() {
    let model = build_model(u64::MAX);
    let finder = SenseFinder::new(&model).unwrap();
    let text = "“Bank”, a1 a2!\n\n  b1 b2 cafe\u{301}—BANK's bank… c1\nbank";
    let tagged = CorpusTagger::new(&finder).tag(text, &Progress::default()).unwrap();
    assert_eq!(tagged, "“Bank#1”, a1 a2!\n\n  b1 b2 cafe\u{301}—BANK's bank#2… c1\nbank");
    let retagged = CorpusTagger::new(&finder).tag(&tagged, &Progress::default()).unwrap();
    assert_eq!(retagged, tagged);
}

#[test]
fn compute_vectors_aligns_each_sense_with_its_topic() {
    for model in KEEP_TEXT.map(build_model) {
        let finder = SenseFinder::new(&model).unwrap();
        let sense_vectors = SenseVectors::new(&finder, &Progress::default()).unwrap();
        let bank = finder.inventory("bank").unwrap();
        for word in ["a1", "b1"] {
            let [(_, topic_vector)] =
                &sense_vectors.compute_vectors(&finder.inventory(word).unwrap())[..]
            else {
                panic!()
            };
            let sense = finder.tag(&bank, &[&format!("bank {word} {word}")])[0].unwrap();
            for (index, (name, vector)) in sense_vectors.compute_vectors(&bank).iter().enumerate() {
                let cosine: f32 = topic_vector.iter().zip(vector).map(|(a, b)| a * b).sum();
                assert_eq!((name, cosine > 0.5), (&format!("bank#{}", index + 1), index == sense));
            }
        }
    }
}

#[test]
fn induce_by_every_method_separates_planted_senses() {
    for model in KEEP_TEXT.map(build_model) {
        let finder = SenseFinder::new(&model).unwrap();
        let bank = model.lookup_word("bank").unwrap();
        let occurrences = [" a1 a2 a3", " a4 a5 a6", " b1 b2 b3"]
            .map(|after| TextOccurrence::new("", "bank", after));
        let batch = finder.prepare_batch(&occurrences);
        for (method, grid) in
            InductionMethod::ALL.iter().zip(finder.induce_by_every_method(bank).unwrap())
        {
            let separates_senses = grid
                .iter()
                .map(|inventory| batch.label(inventory.tagger(), &Progress::default()).unwrap())
                .any(|labels| {
                    labels[0].sense == labels[1].sense && labels[0].sense != labels[2].sense
                });
            assert_eq!(separates_senses, *method != InductionMethod::OneSense, "{method:?}");
        }
    }
}

#[test]
fn find_nearest_words_equals_naive_ranking() {
    let model = build_model(0);
    let space = Space::new(&model).unwrap();
    let queries: Vec<_> = (0..20).map(|word| space.compute_ppmi(word)).collect();
    for (query, actual) in
        queries.iter().zip(space.find_nearest_words(&queries, 5, |_, word| word % 2 == 0))
    {
        let compute_cosine = |word| space.compute_vector(word).dot(query) / query.l2_norm();
        let expected = polysem_matrix::internal::select_top_k(
            (0..model.words().len() as u32).step_by(2).map(|word| (word, compute_cosine(word))),
            5,
        );
        assert!(
            actual.len() == 5
                && actual
                    .iter()
                    .zip(expected)
                    .all(|(&(word, cosine), (expected_word, expected_cosine))| word
                        == expected_word
                        && (cosine - expected_cosine).abs() < 1e-5)
        );
    }
}

#[test]
fn complete_disambiguates_by_the_second_seed() {
    let model = build_model(0);
    let space = Space::new(&model).unwrap();
    for (seed, method) in [
        ("a1", CompletionMethod::Fuzzy),
        ("b1", CompletionMethod::Fuzzy),
        ("b1", CompletionMethod::Intent),
    ] {
        let options = CompletionOptions { method, top: 10 };
        let ranking = space.complete(&["bank", seed], options).unwrap();
        let words: Vec<_> = ranking.iter().map(|scored| scored.word.as_str()).collect();
        assert!(
            words.len() == 10 && words.iter().all(|word| word[..1] == seed[..1] && *word != seed)
        );
    }
}

#[test]
fn senses_with_overrides_finder_options() {
    let finder = SenseFinder::new(&build_model(0)).unwrap();
    let coarse = SenseOptions { detail: 0.0, ..SenseOptions::default() };
    assert_eq!(finder.senses_with("bank", coarse).unwrap().len(), 1);
    assert_eq!(finder.configure(coarse).unwrap().senses("bank").unwrap().len(), 1);
    assert_eq!(finder.senses("bank").unwrap().len(), 2);
    let result = finder.senses_with("bank", SenseOptions { detail: 6.0, ..coarse });
    assert!(matches!(result, Err(Error::InvalidParameter { name: "detail", .. })));
}

#[test]
fn inventory_from_concepts_uses_only_the_given_concepts() {
    let finder = SenseFinder::new(&build_model(0)).unwrap();
    let bank = finder.inventory("bank").unwrap();
    let minor_sense = &bank.senses[1];
    let concepts = minor_sense.concepts.iter().map(Into::into);
    let senses = finder.inventory_from_concepts(bank.word, concepts).unwrap().senses;
    assert_eq!(senses.len(), 1);
    assert_eq!(senses[0].similar[0][..1], minor_sense.similar[0][..1]);
}

#[test]
fn build_report_serializes_the_requested_fields() {
    let finder = SenseFinder::new(&build_model(u64::MAX)).unwrap();
    let bank = finder.inventory("bank").unwrap();
    let full = serde_json::to_value(finder.build_report(&bank, Default::default())).unwrap();
    let sense = &full["senses"][0];
    assert_eq!(sense["share"], 0.75);
    assert!(sense["examples"][0].as_str().unwrap().starts_with("[bank] a"));
    let context = sense["concepts"][0]["intent"][0].as_str().unwrap();
    assert!(sense["part"][context].as_f64().unwrap() > 0.0 && full["remainder"].is_object());

    let options = SenseReportOptions { all_concepts: false, vector_parts: false };
    let brief = finder.build_report(&bank, options);
    assert!(brief.senses.iter().all(|sense| sense.concepts.len() == 1 && sense.part.is_none()));
    let empty = finder.build_report(&finder.inventory("hermit").unwrap(), Default::default());
    assert_eq!(serde_json::to_string(&empty).unwrap(), r#"{"word":"hermit","senses":[]}"#);

    let vector = &serde_json::to_value(&bank).unwrap()["senses"][0]["vector"];
    assert_eq!(vector["values"][0], bank.senses[0].vector.data()[0]);
}

#[test]
fn tag_source_numbers_lines_and_rewrites_text() {
    let progress = Progress::default();
    let finder = SenseFinder::new(&build_model(u64::MAX)).unwrap();
    let source = Source::text("b1 b2 bank\nnothing\nbank a1 a2\n");
    let mut senses = Vec::new();
    let result = finder.tag_source(
        finder.inventory("bank").unwrap().tagger(),
        &source,
        &progress,
        |lines| {
            senses.extend(lines.iter().map(|line| line.sense));
            Ok(())
        },
    );
    assert!(result.is_ok() && senses == [2, 0, 1]);
    let mut tagged = String::new();
    let result = CorpusTagger::new(&finder).tag_source(&source, &progress, |text| {
        tagged += text;
        Ok(())
    });
    assert!(result.is_ok() && tagged == "b1 b2 bank#2\nnothing\nbank#1 a1 a2\n");
}

#[test]
fn select_word_indices_returns_one_partition() {
    let model = build_model(0);
    let words = ["a1", "bank"].map(String::from);
    let indices =
        select_word_indices(&model, Some(&words), "2/2".parse().unwrap(), &Progress::default())
            .unwrap();
    assert_eq!(indices, [model.lookup_word("bank").unwrap()]);
    let all =
        select_word_indices(&model, None, "1/1".parse().unwrap(), &Progress::default()).unwrap();
    assert_eq!(all.len(), model.words().len());
}

/// Describes an occurrence by a vector that marks the first letter after it.
#[derive(Debug)]
struct InitialEncoder {
    scale: f32,
}

impl OccurrenceEncoder for InitialEncoder {
    fn name(&self) -> String {
        "initial".to_owned()
    }

    fn encode(&self, _: &str, occurrences: &[TextOccurrence], _: &Progress) -> Result<Encoding> {
        let vectors = Array2::from_shape_fn((occurrences.len(), 2), |(row, column)| {
            self.scale * f32::from(occurrences[row].after().starts_with([" a", " b"][column]))
        });
        Ok(Encoding::from_vectors(vectors))
    }
}

#[test]
fn with_encoder_induces_defines_and_tags_senses() {
    let encoder = Arc::new(InitialEncoder { scale: 3.0 });
    let finder =
        SenseFinder::new(&build_model(u64::MAX)).unwrap().with_encoder(encoder.clone()).unwrap();
    let bank = finder.inventory("bank").unwrap();
    assert!(bank.senses.len() == 2 && (bank.senses[0].share - 0.75).abs() < 0.01);
    assert!(bank.senses[1].definition.as_ref().unwrap().intent[0].starts_with('b'));
    assert_eq!(finder.tag(&bank, &["a1 a2 bank b", "bank a", "bank c1"]), [Some(1), Some(0), None]);
    let tagged = CorpusTagger::new(&finder).tag("bank bx\n", &Progress::default()).unwrap();
    assert_eq!(tagged, "bank#2 bx\n");

    let result = SenseFinder::new(&build_model(0)).unwrap().with_encoder(encoder);
    assert!(matches!(result, Err(Error::Empty { .. })));
}

#[test]
fn induce_accepts_no_occurrences_and_rejects_values_that_are_not_finite() {
    let progress = Progress::default();
    let occurrences = [TextOccurrence::new("", "bank", " a")];
    let encoder = InitialEncoder { scale: f32::NAN };
    let result = induce("bank", &occurrences, &encoder, Default::default(), &progress);
    assert!(matches!(result, Err(Error::InvalidEntry { .. })));
    let counts = CountEncoder::new(&build_model(u64::MAX), &progress).unwrap();
    assert!(induce("bank", &[], &counts, Default::default(), &progress).unwrap().senses.is_empty());
    let unknown = induce("bank", &occurrences, &counts, Default::default(), &progress).unwrap();
    assert_eq!((unknown.senses.len(), unknown.labels[0].sense), (0, None));
}

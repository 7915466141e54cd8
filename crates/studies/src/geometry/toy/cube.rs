//! The corpus of 24 sentences, with uniform and with random counts: sections 3.2.1 to 3.2.3.

use fastrand::Rng;
use itertools::Itertools;
use ndarray::{Array2, Axis, s};
use polysem_geometry::{CornerOrder, Quadrilateral, Shape, WordSpace};
use polysem_io::Result;
use polysem_tensor::Tensor;
use serde_json::{Value, json};

use super::{ReportBuilder, SUBJECTS, select_submatrix, select_vectors, to_json_rows};
use crate::geometry::ReportSection;
use crate::geometry::tabular::{format_fixed, row};
use crate::statistics::compute_mean;

/// The number of random corpora over which the results are averaged.
const RANDOM_CORPUS_COUNT: usize = 200;
/// The upper bound of the uniformly sampled count of a sentence in a random corpus.
const MAX_SENTENCE_COUNT: u32 = 20;
/// The number of analogy answers in a table. Answers that tie with the last are also listed.
const ANSWER_COUNT: usize = 5;
const TIE_TOLERANCE: f64 = 1e-6;

impl ReportBuilder<'_> {
    pub fn add_uniform_corpus(&mut self, text: &str, sentences: &[[&str; 3]]) -> Result<()> {
        let counts = self.count_cooccurrences(text)?;
        let verbs_and_objects =
            (1..3).flat_map(|role| sentences.iter().map(move |words| words[role]));
        let words = Vec::from_iter(SUBJECTS.into_iter().chain(verbs_and_objects).unique());
        let matrix = select_submatrix(&counts, &words, &words)?;
        let description = format!(
            "Each pair of words within these sentences is counted: {}.",
            text.lines().join("; ")
        );
        let section =
            ReportSection::new("Figures 3.1 and 3.2: the corpus and its counts", description)
                .with_matrix(words.clone(), &words, matrix.view());
        self.report.sections.push(section.html_only());

        let description = "Every sentence occurs once. The query equals the vector of man, and the \
            subjects form a cube.";
        let space = WordSpace::from_matrix(&counts)?;
        let mut summary = self.add_analogy("uniform", &space, ["3.1", "3.3"], description)?;
        let subjects = matrix.slice(s![..SUBJECTS.len(), ..]);
        summary["coordinates_on_first_three"] =
            to_json_rows(subjects.dot(&subjects.slice(s![..3, ..]).t()).view());
        summary["quadruples"] = self.add_quadruples(&subjects.to_owned());
        summary["counts"] = json!({"words": words, "cells": to_json_rows(matrix.view())});
        self.report.values["uniform"] = summary;
        Ok(())
    }

    pub fn add_random_corpora(&mut self, sentences: &[[&str; 3]], seed: u64) -> Result<()> {
        let mut rng = Rng::with_seed(seed);
        let counts = draw_counts(sentences.len(), &mut rng);
        let mut distances = Vec::new();
        let mut scores = Vec::new();
        for _ in 0..RANDOM_CORPUS_COUNT {
            let space = build_space(sentences, &draw_counts(sentences.len(), &mut rng))?;
            let points = select_vectors(&space, &SUBJECTS)?;
            let fit = Shape::Parallelepiped.fit(points.view(), CornerOrder::Given)?;
            distances.push(fit.normalized);
            scores.push(f64::from(matches!(rank_answers(&space)?.first(), Some(("man", _)))));
            self.progress.advance(0)?;
        }
        let mean_distance = compute_mean(distances).unwrap_or_default();
        let accuracy = compute_mean(scores).unwrap_or_default();
        let description = format!(
            "Each sentence occurs from 1 to {MAX_SENTENCE_COUNT} times at random, and the cube is \
             bent. Over {RANDOM_CORPUS_COUNT} more such corpora the mean normalised distance is \
             {mean_distance:.3}, and man comes first in {:.0}% of them.",
            100.0 * accuracy
        );
        let space = build_space(sentences, &counts)?;
        let mut summary = self.add_analogy("random", &space, ["3.2", "3.4"], &description)?;
        summary["times"] = counts.clone().into();
        summary["over_draws"] = json!({
            "draws": RANDOM_CORPUS_COUNT,
            "mean_normalized": mean_distance,
            "man_first": accuracy,
        });
        self.report.values["random"] = summary;

        // Each sentence takes the count of the first sentence that has the same verb phrase.
        let phrase_counts = Vec::from_iter(sentences.iter().filter_map(|words| {
            Some(counts[sentences.iter().position(|other| other[1..] == words[1..])?])
        }));
        let points = select_vectors(&build_space(sentences, &phrase_counts)?, &SUBJECTS)?;
        let fit =
            self.record_fit("random by phrase", &Shape::Parallelepiped, &SUBJECTS, &points)?;
        let section = ReportSection::new(
            "A random corpus that meets the conditions",
            "If the sentences of each verb phrase share one random count, the shape is exact again.",
        );
        let figure = fit.draw_wireframe(&SUBJECTS, 3, "Random by phrase");
        self.report.sections.push(section.with_figure("random-by-phrase", figure));
        Ok(())
    }

    /// Adds a table of the answers to the analogy and a figure of the subjects. Returns the answers.
    fn add_analogy(
        &mut self,
        corpus_name: &str,
        space: &WordSpace,
        [table_number, figure_number]: [&str; 2],
        description: &str,
    ) -> Result<Value> {
        let points = select_vectors(space, &SUBJECTS)?;
        let fit = self.record_fit(corpus_name, &Shape::Parallelepiped, &SUBJECTS, &points)?;
        let figure = fit.draw_wireframe(&SUBJECTS, 3, &format!("Figure {figure_number}"));
        let answers = rank_answers(space)?;
        let min_cosine = answers.get(ANSWER_COUNT - 1).map_or(0.0, |&(_, cosine)| cosine);
        let rows = answers
            .iter()
            .take_while(|&&(_, cosine)| cosine > min_cosine - TIE_TOLERANCE)
            .map(|&(word, cosine)| row![word, format_fixed(cosine)]);
        let heading =
            format!("Table {table_number}: king − queen + woman in the {corpus_name} corpus");
        let section = ReportSection::new(heading, description)
            .with_figure(format!("figure-{figure_number}-{corpus_name}"), figure)
            .with_table(["word", "cosine"], rows);
        self.report.sections.push(section);
        Ok(json!({"analogy": answers.into_iter().collect::<Value>()}))
    }

    /// Adds a table of all sets of four subjects, grouped by their rounded distance from a
    /// parallelogram. Returns its values.
    fn add_quadruples(&mut self, subjects: &Array2<f64>) -> Value {
        let groups = (0..SUBJECTS.len())
            .combinations(4)
            .filter_map(|indices| {
                let shape = Quadrilateral::new(subjects.select(Axis(0), &indices).view())?;
                let key =
                    [format_fixed(shape.normalized_distance()), format_fixed(shape.min_distance())];
                Some((key, (indices, shape)))
            })
            .into_group_map();
        let mut rows = Vec::new();
        let mut summaries = Vec::new();
        for (_, group) in groups.into_iter().sorted_by(|(a, _), (b, _)| a.cmp(b)) {
            let (indices, shape) = &group[0];
            let words = Vec::from_iter(indices.iter().map(|&index| SUBJECTS[index]));
            rows.push(row![
                words.join(" "),
                group.len(),
                shape.distances.map(format_fixed).join(", "),
                format_fixed(shape.normalized_distance()),
                format_fixed(shape.min_corrected_distance())
            ]);
            summaries.push(json!({
                "example": words,
                "count": group.len(),
                "normalized": shape.normalized_distance(),
                "corrected": shape.min_corrected_distance(),
            }));
        }
        let section = ReportSection::new(
            "Every four subjects of the uniform corpus",
            "The six faces and the six diagonal planes of the cube are exact parallelograms.",
        );
        let header = ["such as", "quadruples", "three distances", "normalised", "corrected"];
        self.report.sections.push(section.with_table(header, rows));
        summaries.into()
    }
}

fn draw_counts(sentence_count: usize, rng: &mut Rng) -> Vec<f64> {
    (0..sentence_count).map(|_| f64::from(rng.u32(1..=MAX_SENTENCE_COUNT))).collect()
}

/// Ranks all words by their cosine with king − queen + woman. As in Maeda (2023), the three vectors
/// are not normalized.
fn rank_answers(space: &WordSpace) -> Result<Vec<(&str, f64)>> {
    let [king, queen, woman] =
        ["king", "queen", "woman"].map(|word| space.word(word).map(|word| space.vector(word)));
    let ranking = space.find_nearest((king? - queen? + woman?).view(), usize::MAX, |_| true);
    Ok(ranking.into_iter().map(|(word, cosine)| (&space.words()[word], cosine)).collect())
}

pub fn build_tensor(sentences: &[[&str; 3]], counts: &[f64]) -> Result<Tensor> {
    Tensor::from_triples(sentences.iter().copied().zip(counts.iter().copied()))
}

fn build_space(sentences: &[[&str; 3]], counts: &[f64]) -> Result<WordSpace> {
    WordSpace::from_matrix(&build_tensor(sentences, counts)?.compute_word_matrix()?)
}

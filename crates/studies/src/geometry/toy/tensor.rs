//! The corpus as a tensor: chapter 5.

use itertools::{Itertools, iproduct};
use polysem_geometry::{Constraints, ProbabilityKind, Shape};
use polysem_io::Result;
use polysem_linalg::{compute_singular_values, orthonormal_basis};
use polysem_matrix::Mode;
use serde_json::json;

use super::cube::build_tensor;
use super::kernel::build_corpus;
use super::{ReportBuilder, SUBJECTS, compute_max_difference, select_submatrix};
use crate::geometry::ReportSection;
use crate::geometry::tabular::{format_trimmed, row};

/// The threshold above which a squared singular value counts towards the rank.
const RANK_TOLERANCE: f64 = 1e-9;

impl ReportBuilder<'_> {
    pub fn add_unfoldings(&mut self, sentences: &[[&str; 3]]) -> Result<()> {
        let tensor = build_tensor(sentences, &vec![1.0; sentences.len()])?;
        let text = sentences.iter().map(|words| words.join(" ")).join("\n");
        let counts = self.count_cooccurrences(&text)?;
        let mut rows = Vec::new();
        let mut summaries = Vec::new();
        for mode in Mode::ALL {
            let unfolding = tensor.unfold(mode)?;
            let matrix = unfolding.matrix().to_dense();
            let encoding = unfolding.compute_encoding_matrix()?;
            let words = Vec::from_iter(unfolding.matrix().row_labels().iter());
            let contexts = Vec::from_iter(encoding.column_labels().iter().map(Mode::strip_suffix));
            let max_difference = compute_max_difference(
                &matrix.dot(&encoding.to_dense()),
                &select_submatrix(&counts, &words, &contexts)?,
            );
            let squares: Vec<_> = compute_singular_values(matrix.view())
                .into_iter()
                .map(|value| value * value)
                .filter(|&square| square > RANK_TOLERANCE)
                .collect();
            let row_count = words.len();
            let column_count = unfolding.full_column_count().unwrap_or_default();
            rows.push(row![
                mode,
                format!("{row_count} × {column_count}"),
                squares.len(),
                squares.iter().copied().map(format_trimmed).join(", "),
                format_trimmed(max_difference)
            ]);
            summaries.push(json!({
                "mode": mode,
                "shape": [row_count, column_count],
                "squared_singular_values": squares,
                "gap_to_counts": max_difference,
            }));
        }
        let section = ReportSection::new(
            "Sections 5.3 and 5.4: the tensor of sentences",
            "An unfolding times the encoding of its columns, such as P(1) times V ⊕ O, gives that \
             mode's rows of figure 3.2. The last column is the largest difference from the counts \
             of the text.",
        );
        let header = ["mode", "unfolding", "rank", "squared singular values", "difference"];
        self.report.sections.push(section.with_table(header, rows));
        self.report.values["unfoldings"] = summaries.into();
        Ok(())
    }

    /// Adds a counterexample to the lemma of section 5.4, which states that a parallelepiped
    /// requires every column of the unfolding to be in the kernel.
    pub fn add_lemma(&mut self, sentences: &[[&str; 3]]) -> Result<()> {
        let [verbs, objects] =
            [1, 2].map(|role| Vec::from_iter(sentences.iter().map(|words| words[role]).unique()));
        let possible_sentences: Vec<_> = iproduct!(objects, verbs, SUBJECTS)
            .map(|(object, verb, subject)| [subject, verb, object])
            .collect();
        let constraints = Constraints::parallelepiped();
        let full_corpus = build_corpus(&possible_sentences, |_| 0.0)?;
        let phrase_count = full_corpus.format_phrases().len();
        let freedom = full_corpus
            .solve_conditions(&constraints, ProbabilityKind::Joint, self.progress)?
            .freedom;
        let freedom_by_lemma = phrase_count * (constraints.corner_count() - constraints.rank());
        let encoding_rank = orthonormal_basis(full_corpus.compute_encoding().view()).ncols();

        // Swap the objects of the first subject's first two sentences.
        let mut swapped_sentences = sentences.to_vec();
        if let Some((first, second)) =
            sentences.iter().positions(|&[subject, ..]| subject == SUBJECTS[0]).next_tuple()
        {
            swapped_sentences[first][2] = sentences[second][2];
            swapped_sentences[second][2] = sentences[first][2];
        }
        let corpus = build_corpus(&swapped_sentences, |_| 1.0)?;
        let points = corpus.compute_vectors(ProbabilityKind::Joint);
        self.record_fit("two objects swapped", &Shape::Parallelepiped, &SUBJECTS, &points)?;
        let outside_kernel_count =
            corpus.compute_factors(&constraints)?.phrases_outside_kernel.len();
        let description = format!(
            "The thesis has a parallelepiped exactly when every column of P(1) lies in the kernel \
             of R. That is enough, but not needed, because V ⊕ O has {phrase_count} rows and only \
             rank {encoding_rank}. Of the {} possible sentences' probabilities, {freedom} are free \
             in a parallelepiped, and {freedom_by_lemma} under the lemma. Below, {} has swapped \
             two objects. The counts stay the same, yet {outside_kernel_count} columns leave the \
             kernel.",
            possible_sentences.len(),
            SUBJECTS[0],
        );
        let section = ReportSection::new("The lemma of section 5.4", description).with_matrix(
            SUBJECTS,
            &corpus.format_phrases(),
            corpus.compute_phrase_counts().view(),
        );
        self.report.sections.push(section.html_only());
        self.report.values["lemma"] = json!({
            "encoding_rank": encoding_rank,
            "freedom": freedom,
            "freedom_by_lemma": freedom_by_lemma,
            "columns_outside_kernel": outside_kernel_count,
        });
        Ok(())
    }
}

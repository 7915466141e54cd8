//! The conditions for the parallelepiped: sections 3.2.4 to 3.2.8.

use itertools::Itertools;
use ndarray::Axis;
use polysem_draw::Wireframe;
use polysem_geometry::{Constraints, ProbabilityKind, Sentences, Shape};
use polysem_io::Result;
use polysem_linalg::orthonormal_basis;

use super::{ReportBuilder, SUBJECTS, compute_max_difference, to_json_rows};
use crate::geometry::{ReportSection, describe_conditions};

impl ReportBuilder<'_> {
    pub fn add_conditions(&mut self, sentences: &[[&str; 3]]) -> Result<()> {
        let constraints = Constraints::parallelepiped();
        let corpus = build_corpus(sentences, |_| 1.0)?;
        let binary_kernel = constraints.compute_binary_kernel();
        let rank = constraints.rank();
        let assignment_count = constraints.enumerate_distinct_permutations().len();
        // A basis is a linearly independent set whose size is the dimension of the kernel.
        let basis_count = (0..binary_kernel.nrows())
            .combinations(constraints.corner_count() - rank)
            .filter(|rows| {
                orthonormal_basis(binary_kernel.select(Axis(0), rows).t()).ncols() == rows.len()
            })
            .count();
        let description = format!(
            "The words are a parallelepiped if R C = 0. R has rank {rank}, and there are \
             {assignment_count} different ways to put eight words at the corners. Its kernel has \
             {} vectors of zeros and ones, which make {basis_count} bases. So the basis below is \
             not the only one, though the three pairs of opposite faces are.",
            binary_kernel.nrows()
        );
        let section = ReportSection::new("Equation 3.11: R", description).with_matrix(
            ["1", "2", "3", "4", "5", "6"],
            &SUBJECTS,
            constraints.equations(),
        );
        self.report.sections.push(section.html_only());

        let conditions = corpus.summarize_conditions(&constraints, self.progress)?;
        self.report.sections.extend(describe_conditions(&conditions));
        self.report.sections.push(plot_basis_graphs(sentences));
        let product =
            corpus.compute_factors(&constraints)?.compute_product().dot(&corpus.compute_encoding());
        let mut summary = serde_json::json!(conditions);
        summary["factorization_error"] =
            compute_max_difference(&product, &corpus.compute_vectors(ProbabilityKind::Joint))
                .into();
        summary["binary_kernel"] = to_json_rows(binary_kernel.view());
        summary["rank"] = rank.into();
        summary["binary_bases"] = basis_count.into();
        summary["assignments"] = assignment_count.into();
        self.report.values["conditions"] = summary;
        self.add_perturbed_corpora(sentences)
    }

    /// Fits two corpora. Doubling one sentence violates equation 3.13. Doubling all sentences with
    /// one object satisfies that equation, but violates equation 3.26.
    fn add_perturbed_corpora(&mut self, sentences: &[[&str; 3]]) -> Result<()> {
        let sentence @ [.., object] = sentences.first().copied().unwrap_or_default();
        let sentence_doubled = build_corpus(sentences, |words| 1.0 + f64::from(words == sentence))?;
        let object_doubled =
            build_corpus(sentences, |[.., other]| 1.0 + f64::from(other == object))?;
        for (name, corpus, kind) in [
            (
                format!("one more \"{}\"", sentence.join(" ")),
                &sentence_doubled,
                ProbabilityKind::Joint,
            ),
            (format!("\"{object}\" doubled"), &object_doubled, ProbabilityKind::Joint),
            (
                format!("\"{object}\" doubled, conditional"),
                &object_doubled,
                ProbabilityKind::Conditional,
            ),
        ] {
            self.record_fit(
                &name,
                &Shape::Parallelepiped,
                &SUBJECTS,
                &corpus.compute_vectors(kind),
            )?;
        }
        Ok(())
    }
}

pub fn build_corpus(
    sentences: &[[&str; 3]],
    get_count: impl Fn([&str; 3]) -> f64,
) -> Result<Sentences> {
    let mut corpus = Sentences::new(&SUBJECTS)?;
    for words in sentences {
        corpus.add_sentence(words, get_count(*words))?;
    }
    Ok(corpus)
}

/// Returns figure 3.6: for each verb, the bipartite graph of its subjects and its objects.
fn plot_basis_graphs(sentences: &[[&str; 3]]) -> ReportSection {
    let description = "The two objects of a verb split the subjects into two opposite faces. Each \
        face and its object is a complete bipartite graph, which is to say a formal concept.";
    let mut section = ReportSection::new("Figure 3.6: the patterns of the basis", description);
    for verb in sentences.iter().map(|&[_, verb, _]| verb).unique() {
        let verb_sentences = sentences.iter().filter(|&&[_, other, _]| other == verb);
        let objects = verb_sentences.clone().map(|&[.., object]| object);
        let labels = Vec::from_iter(SUBJECTS.into_iter().chain(objects).unique());
        let edges = Vec::from_iter(verb_sentences.filter_map(|&[subject, _, object]| {
            let subject_index = labels.iter().position(|&label| label == subject)?;
            let object_index = labels.iter().position(|&label| label == object)?;
            Some([subject_index, object_index])
        }));
        // The subjects form the left column, and the objects the right one.
        let points = (0..labels.len()).map(|index| match index.checked_sub(SUBJECTS.len()) {
            None => [0.0, -(index as f64), 0.0],
            Some(object_index) => [4.0, -1.5 - 4.0 * object_index as f64, 0.0],
        });
        let points = Vec::from_iter(points);
        let figure = Wireframe { points: &points, labels: &labels, edges: &edges }.draw_flat(verb);
        section = section.with_figure(format!("figure-3.6-{verb}"), figure);
    }
    section
}

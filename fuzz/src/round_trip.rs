//! Checks that parsed data are unchanged after being written and parsed again.

use std::io;

use polysem::dcs::Tree;
use polysem::io::table::Separator::{Comma, Tab};
use polysem::io::{Output, normalize};
use polysem::{Dataset, Format, Matrix, Progress, Source};

type Writer<'a> = &'a dyn Fn(&mut Output) -> io::Result<()>;
/// The labels and the value of an entry.
type Entry = (Vec<String>, f64);

pub fn check_dataset(dataset: &Dataset) {
    match dataset {
        Dataset::Context(context) => {
            check_format(dataset, Format::Cxt, &|output| context.write_cxt(output));
            check_format(dataset, Format::Cross, &|output| {
                context.write_cross_table(output, Comma)
            });
            check_format(dataset, Format::Cross, &|output| context.write_bit_table(output, Tab));
            check_format(dataset, Format::Edges, &|output| context.write_edge_list(output, Tab));
        }
        Dataset::Matrix(matrix) => {
            check_format(dataset, Format::Cells, &|output| matrix.write_table(output, Tab));
            check_format(dataset, Format::Cells, &|output| matrix.write_table(output, Comma));
        }
        Dataset::Tensor(tensor) if tensor.order() == 3 => {
            check_format(dataset, Format::Triples, &|output| tensor.write_table(output, Comma));
        }
        _ => {}
    }
}

pub fn check_tree(tree: &Tree) {
    let text = tree.to_string();
    let reparsed: Tree = text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(reparsed.to_string(), text);
}

/// `write` may reject data that `format` cannot represent.
fn check_format(dataset: &Dataset, format: Format, write: Writer) {
    let expected = collect_entries(dataset);
    let has_duplicate_labels = expected.windows(2).any(|pair| pair[0].0 == pair[1].0);
    let mut output = Vec::new();
    if expected.is_empty() || has_duplicate_labels || write(&mut output).is_err() {
        return;
    }
    let text = String::from_utf8(output).expect("the output should be UTF-8");
    match Dataset::open(Source::text(text.clone()), Some(format), &Progress::default()) {
        Ok(reparsed) => assert_eq!(collect_entries(&reparsed), expected, "{format} {text:?}"),
        // Sums, and the values of other formats, can be outside the numeric range of a table.
        Err(error) => {
            let message = error.to_string();
            assert!(
                message.contains("1e-100") && message.contains("1e100"),
                "{format} {text:?}: {message}"
            );
        }
    }
}

/// Returns the nonzero entries, sorted by their normalized labels.
fn collect_entries(dataset: &Dataset) -> Vec<Entry> {
    let mut entries = match dataset {
        Dataset::Tensor(tensor) => (0..tensor.nonzero_count())
            .map(|index| normalize_labels(tensor.entry(index)))
            .zip(tensor.weights().iter().copied())
            .collect(),
        Dataset::Matrix(matrix) => collect_matrix_entries(matrix),
        Dataset::Context(context) => {
            context.to_matrix().as_ref().map(collect_matrix_entries).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries
}

fn collect_matrix_entries(matrix: &Matrix) -> Vec<Entry> {
    let entries = matrix.csr().entries().map(|(row, column, value)| {
        (normalize_labels([&matrix.row_labels()[row], &matrix.column_labels()[column]]), value)
    });
    entries.collect()
}

/// Applies the normalization of the table reader.
fn normalize_labels<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    labels.into_iter().map(|label| normalize(label).into_owned()).collect()
}

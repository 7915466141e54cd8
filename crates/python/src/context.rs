//! Building, reshaping and deriving in a context, and its rules.

use std::collections::HashMap;

use polysem::concepts::{ReshapeOptions, RuleOptions, RuleSet, Scale, Scaling};
use polysem::io::table::Table;
use polysem::io::{Labels, normalize};
use polysem::matrix::BinaryCsrMatrix;
use polysem::{Context, Dataset};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyTuple;

use crate::arrays::MAX_INLINE_ENTRIES;
use crate::data::Data;
use crate::error::to_exception;
use crate::inputs::{ReadOptions, TableInput};
use crate::keywords::{Keywords, reject_value};
use crate::results::{LabelStrings, convert_all};
use crate::work;

/// Returns whether `context` is small enough for any call to finish in milliseconds. A shorter side
/// of 14 allows at most 2¹⁴ concepts.
pub fn is_small(context: &Context) -> bool {
    let [object_count, attribute_count] = context.crosses().shape();
    object_count.min(attribute_count) <= 14 && object_count.max(attribute_count) <= 128
}

pub fn get_context(data: &Data) -> PyResult<Context> {
    data.context().cloned().map_err(to_exception)
}

fn wrap_context(context: Context) -> Data {
    Data::new(Dataset::Context(context))
}

/// Returns the context of a matrix's nonzero entries, or a model's default context.
#[pyfunction]
pub fn build_context(py: Python, data: Data) -> PyResult<Data> {
    let is_small = matches!(&*data.dataset, Dataset::Matrix(matrix) if matrix.csr().nonzero_count() < MAX_INLINE_ENTRIES);
    work::run_inline_if(py, is_small, move |_| data.dataset.to_context().map(wrap_context))
}

#[pyfunction]
pub fn build_context_from_pairs(
    py: Python,
    objects: Vec<PyBackedStr>,
    attributes: Vec<PyBackedStr>,
) -> PyResult<Data> {
    work::run_inline_if(py, objects.len() < MAX_INLINE_ENTRIES, move |_| {
        let pairs = objects.iter().zip(&attributes);
        let pairs = Vec::from_iter(
            pairs.map(|(object, attribute)| (normalize(object), normalize(attribute))),
        );
        Ok(wrap_context(Context::from_crosses(pairs.iter().map(|pair| (&*pair.0, &*pair.1)))))
    })
}

/// `items` has the items of all baskets in order, and `sizes` the number in each.
#[pyfunction]
pub fn build_context_from_baskets(
    py: Python,
    objects: Vec<PyBackedStr>,
    sizes: Vec<usize>,
    items: Vec<PyBackedStr>,
) -> PyResult<Data> {
    work::run_inline_if(py, items.len() < MAX_INLINE_ENTRIES, move |progress| {
        let items = Vec::from_iter(items.iter().map(|item| normalize(item)));
        let attributes = Labels::from_distinct(&items);
        let mut indices = items.iter().filter_map(|item| attributes.position(item));
        let mut rows = Vec::with_capacity(sizes.len());
        for size in sizes {
            progress.advance(0)?;
            rows.push(Vec::from_iter(indices.by_ref().take(size)));
        }
        let crosses = BinaryCsrMatrix::from_rows(rows, attributes.len());
        Context::new(Labels::from_iter(&objects), attributes, crosses).map(wrap_context)
    })
}

/// Parses scales of the form `SCALE` or `COLUMN=SCALE`.
pub fn parse_scaling(assignments: &[String]) -> PyResult<Scaling> {
    let mut scaling = Scaling::default();
    for assignment in assignments {
        let (column, scale) = Scale::parse_assignment(assignment).map_err(to_exception)?;
        scaling.assign(column, scale);
    }
    Ok(scaling)
}

/// Scales `table`. `orders` maps columns to their value order, for ordinal scales that list none.
#[pyfunction]
pub fn scale_values(
    py: Python,
    table: TableInput,
    assignments: Vec<String>,
    orders: HashMap<String, Vec<String>>,
) -> PyResult<Data> {
    let mut scaling = parse_scaling(&assignments)?;
    scaling.has_row_names = Some(true);
    for (column, values) in orders {
        let assigned = scaling.columns.iter().rfind(|(name, _)| *name == column);
        let mut scale = assigned.map(|pair| pair.1.clone()).or(scaling.rest.clone());
        if let Some(Scale::Ordinal(order) | Scale::Interordinal(order)) = &mut scale
            && order.is_empty()
        {
            order.extend(values.iter().map(|value| normalize(value.trim()).into_owned()));
            scaling.columns.extend(scale.map(|scale| (column, scale)));
        }
    }
    let source = ReadOptions::default().to_source(table);
    work::run(py, move |progress| {
        scaling.apply(&Table::open(source, progress)?, progress).map(wrap_context)
    })
}

#[pyfunction]
pub fn compute_intent(data: &Data, objects: Vec<String>) -> PyResult<Vec<&str>> {
    let context = data.context().map_err(to_exception)?;
    let intent = context.intent(&context.select_objects(&objects).map_err(to_exception)?);
    Ok(intent.iter_ones().map(|index| &context.attributes()[index as u32]).collect())
}

#[pyfunction]
pub fn compute_extent(data: &Data, attributes: Vec<String>) -> PyResult<Vec<&str>> {
    let context = data.context().map_err(to_exception)?;
    let extent = context.extent(&context.select_attributes(&attributes).map_err(to_exception)?);
    Ok(extent.iter_ones().map(|index| &context.objects()[index as u32]).collect())
}

/// Returns the labels of keyword `name`. Rejects an empty list, which the library reads as "all".
pub fn read_nonempty_labels(keywords: &Keywords, name: &'static str) -> PyResult<Vec<String>> {
    match keywords.get_labels(name)? {
        Some(labels) if labels.is_empty() => {
            let value = PyTuple::empty(keywords.py());
            Err(reject_value(name, &value, "at least one label, or None"))
        }
        labels => Ok(labels.unwrap_or_default()),
    }
}

pub fn read_reshape_options(keywords: &Keywords) -> PyResult<ReshapeOptions> {
    Ok(ReshapeOptions {
        keep_objects: read_nonempty_labels(keywords, "keep_object")?,
        keep_attributes: read_nonempty_labels(keywords, "keep_attribute")?,
        drop_objects: keywords.get_labels("drop_object")?.unwrap_or_default(),
        drop_attributes: keywords.get_labels("drop_attribute")?.unwrap_or_default(),
        clarify: keywords.is_true("clarify")?,
        reduce: keywords.is_true("reduce")?,
        transpose: keywords.is_true("transpose")?,
    })
}

#[pyfunction]
pub fn reshape_context(py: Python, data: &Data, keywords: Keywords) -> PyResult<Data> {
    let context = get_context(data)?;
    let options = read_reshape_options(&keywords)?;
    if options == ReshapeOptions::default() {
        return Ok(data.clone());
    }
    work::run_inline_if(py, is_small(&context), move |_| {
        context.reshape(&options).map(wrap_context)
    })
}

/// A premise, a conclusion, the support and the confidence.
type RuleRow<'py> = (Bound<'py, PyTuple>, Bound<'py, PyTuple>, usize, f64);

#[pyfunction]
pub fn find_rules<'py>(
    py: Python<'py>,
    data: &Data,
    keywords: Keywords,
) -> PyResult<Vec<RuleRow<'py>>> {
    let context = get_context(data)?;
    let attributes = LabelStrings::new(py, context.attributes());
    let options = RuleOptions {
        min_support: keywords.get("min_support")?,
        min_confidence: keywords.get("min_confidence")?,
    };
    let rules = work::run_inline_if(py, is_small(&context), move |progress| {
        RuleSet::new(&context, &options, progress)
    })?;
    convert_all(py, rules.iter(), |rule| {
        let premise = attributes.to_tuple(py, &rule.premise)?;
        Ok((premise, attributes.to_tuple(py, &rule.conclusion)?, rule.support, rule.confidence))
    })
}

//! DCS trees, their denotations and entailment.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use polysem::dcs::{self, LocatedTree, Node, Tree, World, is_tree_file};
use polysem::{Error, Progress, Result, Source};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::inputs::ReadOptions;
use crate::keywords::Keywords;
use crate::results::{Renderer, to_fields};
use crate::work::{self, Task};

/// The number of trees that the calling thread converts at a time, while more are parsed.
const TREES_PER_BATCH: usize = 256;

/// A tree in DCS notation, or a file of trees.
pub enum TreeInput {
    Notation(String),
    File(Source),
}

impl TreeInput {
    pub fn new(argument: &Bound<PyAny>, read_options: &ReadOptions) -> PyResult<Self> {
        match argument.extract::<String>() {
            Ok(text) if !is_tree_file(&text) => Ok(Self::Notation(text)),
            _ => Ok(Self::File(read_options.apply(argument.extract::<std::path::PathBuf>()?))),
        }
    }

    pub fn is_notation(&self) -> bool {
        matches!(self, Self::Notation(_))
    }

    pub fn read_one(&self, progress: &Progress) -> Result<Tree> {
        match self {
            Self::Notation(text) => text.parse(),
            Self::File(source) => Tree::read_one(source, progress),
        }
    }
}

/// The keywords that select the trees of an input.
struct TreeSelection {
    root: Option<String>,
    skip_bad: bool,
}

impl TreeSelection {
    fn new(keywords: &Keywords) -> PyResult<Self> {
        Ok(Self { root: keywords.get("root")?, skip_bad: keywords.is_true("skip_bad")? })
    }

    fn for_each(
        &self,
        input: &TreeInput,
        progress: &Progress,
        mut visit: impl FnMut(LocatedTree) -> Result<()>,
    ) -> Result<()> {
        let mut select = |mut located: LocatedTree| {
            if let Some(root) = &self.root {
                let Some(tree) = located.tree.into_rooted_at_word(root) else { return Ok(()) };
                located.tree = tree;
            }
            visit(located)
        };
        match input {
            TreeInput::Notation(text) => select(LocatedTree::from_notation(text)?),
            TreeInput::File(source) => dcs::read_trees(source, self.skip_bad, progress, select),
        }
    }
}

/// Converts nodes to dicts, which share their strings.
#[derive(Default)]
struct NodeConverter {
    strings: HashMap<String, Py<PyString>>,
}

impl NodeConverter {
    fn intern<'py>(&mut self, py: Python<'py>, text: &str) -> Bound<'py, PyString> {
        if let Some(string) = self.strings.get(text) {
            return string.bind(py).clone();
        }
        let string = PyString::new(py, text);
        self.strings.insert(text.to_owned(), string.clone().unbind());
        string
    }

    fn convert_node<'py>(&mut self, py: Python<'py>, node: &Node) -> PyResult<Bound<'py, PyDict>> {
        let operators = Vec::from_iter(node.operators.iter().map(|operator| operator.as_str()));
        let fields = node.edge.as_ref().map(|edge| {
            [&edge.parent_field, &edge.child_field].map(|field| self.intern(py, field.as_str()))
        });
        let record = PyDict::new(py);
        record.set_item(intern!(py, "word"), self.intern(py, &node.word))?;
        record.set_item(
            intern!(py, "class"),
            node.class.map(|class| self.intern(py, class.into())),
        )?;
        record.set_item(intern!(py, "operators"), operators)?;
        record.set_item(intern!(py, "parent"), node.parent())?;
        record.set_item(intern!(py, "fields"), fields)?;
        Ok(record)
    }

    fn convert_tree<'py>(
        &mut self,
        py: Python<'py>,
        tree: &Tree,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        tree.nodes().iter().map(|node| self.convert_node(py, node)).collect()
    }
}

/// Returns the fields and the renderer of a tree in DCS notation, or of a file's first tree.
#[pyfunction]
pub fn parse_tree<'py>(
    py: Python<'py>,
    argument: Bound<PyAny>,
    keywords: Keywords,
) -> PyResult<(Bound<'py, PyAny>, Renderer)> {
    let input = TreeInput::new(&argument, &ReadOptions::from_keywords(&keywords)?)?;
    let selection = TreeSelection::new(&keywords)?;
    let located = Task::from_keywords(&keywords)?.run_inline_if(
        py,
        input.is_notation(),
        move |progress| {
            let mut first = None;
            let result = selection.for_each(&input, progress, |located| {
                first = Some(located);
                // Stop reading after the first tree.
                Err(Error::Cancelled)
            });
            match (first, &selection.root) {
                (Some(located), _) => Ok(located),
                (None, Some(root)) => {
                    result.and(Err(Error::empty(format!("no tree has the word {root:?}"))))
                }
                (None, None) => result.and(Err(Error::empty("no sentence has a content word"))),
            }
        },
    )?;
    Ok((to_fields(py, &located)?, Renderer::new(move || Ok(located.tree.to_svg()))))
}

/// Returns a row of the text, the notation and the nodes of each tree of `arguments`.
#[pyfunction]
pub fn read_trees<'py>(
    py: Python<'py>,
    arguments: Vec<Bound<PyAny>>,
    keywords: Keywords,
) -> PyResult<Bound<'py, PyList>> {
    let read_options = ReadOptions::from_keywords(&keywords)?;
    let inputs: Vec<_> = arguments
        .iter()
        .map(|argument| TreeInput::new(argument, &read_options))
        .collect::<PyResult<_>>()?;
    let selection = TreeSelection::new(&keywords)?;
    let rows = PyList::empty(py);
    let output = Arc::new((rows.clone().unbind(), Mutex::new(NodeConverter::default())));
    let task = Task::from_keywords(&keywords)?;
    let callback_sender = task.callback_sender();
    let post_batch = move |batch: Vec<(String, LocatedTree)>| {
        let output = output.clone();
        callback_sender.post(move |py| {
            let (rows, converter) = &*output;
            let mut converter = converter.lock().unwrap_or_else(PoisonError::into_inner);
            for (notation, located) in batch {
                rows.bind(py).append((
                    located.text,
                    notation,
                    converter.convert_tree(py, &located.tree)?,
                ))?;
            }
            Ok(())
        })
    };
    task.run(py, move |progress| {
        let mut batch = Vec::new();
        for input in &inputs {
            selection.for_each(input, progress, |located| {
                batch.push((located.tree.to_string(), located));
                if batch.len() < TREES_PER_BATCH {
                    Ok(())
                } else {
                    post_batch(std::mem::take(&mut batch))
                }
            })?;
        }
        post_batch(batch)
    })?;
    Ok(rows)
}

/// Returns whether the tree is a question, and its answers or else the tuples that it denotes.
#[pyfunction]
pub fn denote_tree<'py>(
    py: Python<'py>,
    argument: Bound<PyAny>,
    keywords: Keywords,
) -> PyResult<(bool, Bound<'py, PyAny>)> {
    let input = TreeInput::new(&argument, &ReadOptions::from_keywords(&keywords)?)?;
    let sources = keywords.get_sources("facts")?;
    let skip_bad = keywords.is_true("skip_bad")?;
    let (is_question, rows) = Task::from_keywords(&keywords)?.run(py, move |progress| {
        let tree = input.read_one(progress)?;
        let is_question = tree.find_hole()?.is_some();
        let world = World::read(&sources, skip_bad, progress)?;
        let rows = if is_question {
            serde_json::to_value(world.answers(&tree)?)
        } else {
            let tuples = world.denote(&tree)?.into_iter();
            serde_json::to_value(Vec::from_iter(
                tuples.filter_map(|tuple| world.describe_tuple(tuple)),
            ))
        };
        Ok((is_question, rows.map_err(Error::invalid)?))
    })?;
    Ok((is_question, pythonize::pythonize(py, &rows)?))
}

#[pyfunction]
pub fn infer_entailment<'py>(
    py: Python<'py>,
    premise: Bound<PyAny>,
    hypothesis: Bound<PyAny>,
    keywords: Keywords,
) -> PyResult<Bound<'py, PyAny>> {
    let premise = TreeInput::new(&premise, &ReadOptions::default())?;
    let hypothesis = TreeInput::new(&hypothesis, &ReadOptions::default())?;
    let model = keywords.get_data("model")?;
    let inference = work::run(py, move |progress| {
        let model = model.map(|input| input.open(progress)).transpose()?;
        let model = model.as_ref().map(|data| data.dcs()).transpose()?;
        dcs::entail(&premise.read_one(progress)?, &hypothesis.read_one(progress)?, model)
    })?;
    to_fields(py, &inference)
}

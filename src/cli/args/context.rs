//! Options that the commands on formal contexts share.

use crate::cli::args::dataset::{DatasetOptions, WeightingOptions};
use crate::cli::args::parsers::parse_variant;
use crate::cli::output::session::Session;
use crate::concepts::{MiningOptions, Rank, ReshapeOptions, Scale, Scaling, SimdLevel, XMeaning};
use crate::io::table::Table;
use crate::{Context, Dataset, Error, Format, Result, Weight};

#[derive(clap::Args)]
#[command(next_help_heading = "Context transformations, applied in this order")]
pub struct ContextOptions {
    /// Scale a many-valued table: nominal, ordinal, interordinal, or an explicit order such as
    /// ordinal:low,mid,high. Without COLUMN, applies to every non-binary column; may be repeated
    #[arg(long, value_name = "[COLUMN=]SCALE", value_parser = Scale::parse_assignment, conflicts_with = "WeightingOptions")]
    scale: Vec<(Option<String>, Scale)>,
    /// Read the first column as values instead of object names
    #[arg(long, conflicts_with = "WeightingOptions")]
    no_row_names: bool,
    /// Read the first column as object names, without detection
    #[arg(long, conflicts_with_all = ["no_row_names", "WeightingOptions"])]
    row_names: bool,
    /// Meaning of x in a cross table that also has check marks or circles: cross (true) or gap
    /// (false)
    #[arg(long, value_name = "MEANING", value_parser = parse_variant::<XMeaning>(), conflicts_with = "WeightingOptions")]
    x_means: Option<XMeaning>,
    #[command(flatten)]
    reshaping: ReshapeFlags,
    #[command(flatten)]
    pub weighting: WeightingOptions,
}

#[derive(clap::Args, Default, PartialEq)]
struct ReshapeFlags {
    /// Keep only the given objects; may be repeated
    #[arg(long, value_name = "LABEL")]
    keep_object: Vec<String>,
    /// Keep only the given attributes; may be repeated
    #[arg(long, value_name = "LABEL")]
    keep_attribute: Vec<String>,
    /// Remove this object; may be repeated
    #[arg(long, value_name = "LABEL")]
    drop_object: Vec<String>,
    /// Remove this attribute; may be repeated
    #[arg(long, value_name = "LABEL")]
    drop_attribute: Vec<String>,
    /// Remove duplicate rows and columns, keeping the first of each
    #[arg(long)]
    clarify: bool,
    /// Clarify, and remove rows and columns that are intersections of others
    #[arg(long)]
    reduce: bool,
    /// Swap objects and attributes
    #[arg(long)]
    transpose: bool,
}

impl ContextOptions {
    pub fn open(&self, input: &DatasetOptions, session: &Session) -> Result<Context> {
        input.convert_to_context(&self.open_dataset(input, Weight::Ppmi, session)?)
    }

    /// Opens the input, and converts it to a context if a scaling or reshaping option is given.
    pub fn open_dataset(
        &self,
        input: &DatasetOptions,
        model_weight: Weight,
        session: &Session,
    ) -> Result<Dataset> {
        let scaling = self.to_scaling();
        let dataset = if scaling == Scaling::default() {
            self.weighting.open_weighted(input, model_weight, session)?
        } else {
            if input.from.is_some_and(|format| format != Format::Cross) {
                return Err(Error::invalid(
                    "--from must be cross with --scale, --row-names, --no-row-names or --x-means",
                ));
            }
            let table = Table::open(session.configure_source(&input.file), &session.progress)?;
            Dataset::Context(scaling.apply(&table, &session.progress)?)
        };
        if self.reshaping == ReshapeFlags::default() {
            return Ok(dataset);
        }
        input
            .convert_to_context(&dataset)?
            .reshape(&self.reshaping.to_options())
            .map(Dataset::Context)
    }

    fn to_scaling(&self) -> Scaling {
        let mut scaling = Scaling {
            has_row_names: (self.row_names || self.no_row_names).then_some(self.row_names),
            x_meaning: self.x_means,
            ..Scaling::default()
        };
        for (column, scale) in self.scale.iter().cloned() {
            scaling.assign(column, scale);
        }
        scaling
    }
}

impl ReshapeFlags {
    fn to_options(&self) -> ReshapeOptions {
        ReshapeOptions {
            keep_objects: self.keep_object.clone(),
            keep_attributes: self.keep_attribute.clone(),
            drop_objects: self.drop_object.clone(),
            drop_attributes: self.drop_attribute.clone(),
            clarify: self.clarify,
            reduce: self.reduce,
            transpose: self.transpose,
        }
    }
}

pub fn parse_proportion(text: &str) -> Result<f64, &'static str> {
    let number = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    number
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a proportion from 0 to 1, such as 0.8 or 80%")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Concept selection")]
pub struct ConceptFilterOptions {
    /// Minimum number of objects in a concept
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_extent: usize,
    /// Minimum number of attributes in a concept
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_intent: usize,
    /// Maximum number of objects in a concept
    #[arg(long, value_name = "N")]
    max_extent: Option<usize>,
    /// Maximum number of attributes in a concept
    #[arg(long, value_name = "N")]
    max_intent: Option<usize>,
    /// Minimum area of a concept (objects × attributes)
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_area: u64,
    /// Select concepts whose extent contains this object; may be repeated
    #[arg(long, value_name = "LABEL")]
    pub object: Vec<String>,
    /// Select concepts whose intent contains this attribute; may be repeated
    #[arg(long, value_name = "LABEL")]
    pub attribute: Vec<String>,
    /// Stop after N concepts
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Select the K highest-ranked concepts, in descending order
    #[arg(long, value_name = "K", conflicts_with = "limit")]
    pub top: Option<u64>,
    /// Ranking criterion for --top
    #[arg(long, value_parser = parse_variant::<Rank>(), default_value_t, requires = "top")]
    pub by: Rank,
    /// Maximum SIMD instruction set [default: the highest that the CPU supports]
    #[arg(long, value_name = "LEVEL", value_parser = parse_variant::<SimdLevel>())]
    simd: Option<SimdLevel>,
}

impl ConceptFilterOptions {
    /// `--top` also sets `limit`, which caps `Miner::count` and which `Miner::top` ignores.
    pub fn to_options(&self) -> MiningOptions {
        MiningOptions {
            min_extent: self.min_extent,
            min_intent: self.min_intent,
            max_extent: self.max_extent,
            max_intent: self.max_intent,
            min_area: self.min_area,
            objects: self.object.clone(),
            attributes: self.attribute.clone(),
            limit: self.top.or(self.limit),
            part: None,
            max_simd: self.simd,
        }
    }
}

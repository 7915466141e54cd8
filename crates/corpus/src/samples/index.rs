//! The data for sense induction that is precomputed for all words of a model at once.

use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::{Array, Progress, Result};
use polysem_matrix::{Model, OccurrenceIndex, TokenStream};
use rayon::prelude::*;

use super::quantized::{DIMENSIONS, QuantizedVector, compute_weighted_sum, quantize};
use super::word_vectors::{WordVectors, compute_word_weights};

/// The maximum number of sampled occurrences of a word.
const MAX_OCCURRENCES: u64 = 1500;
/// The maximum number of occurrences over which the frames of a word are averaged.
const MAX_FRAME_OCCURRENCES: usize = 750;
/// The weight of a zero vector in the mean of each frame, which shrinks it towards zero.
const FRAME_PRIOR_WEIGHT: f32 = 5.0;
/// The number of neighbours on each side of an occurrence that predict its substitutes.
pub const FRAME_RADIUS: usize = 2;

const STORED_NAME: &str = OccurrenceIndex::SAMPLES;

/// A uniform sample of each word's occurrences, and dense vectors to encode their contexts.
#[derive(Clone, Debug)]
pub struct OccurrenceSample {
    offsets: Array<u64>,
    positions: Array<u32>,
    /// The vector of each word.
    pub vectors: WordVectors,
    /// For each word, the mean vectors of the tokens at distances 1 and 2 before it, and then after
    /// it.
    pub frames: WordVectors,
}

/// Returns `model`, set up so that [`Model::save`] adds sampled positions and word vectors to an
/// occurrence index that lacks them. Storing them saves one or two seconds in each sense query.
///
/// The results of [`count`](crate::count) and [`merge`](crate::merge) are set up already.
pub fn sample_on_save(model: Model) -> Model {
    model.with_sample_builder(pack_occurrence_sample)
}

fn pack_occurrence_sample(model: &Model, progress: &Progress) -> Result<StoreWriter> {
    let mut file = StoreWriter::default();
    let Some(tokens) = OccurrenceSample::get_token_stream(model)? else { return Ok(file) };
    if model.fits_in_budget(estimate_peak_bytes(model, tokens)?) {
        file.insert(STORED_NAME, &OccurrenceSample::new(model, tokens, progress)?);
    } else {
        progress.warn(
            "the memory budget is too small to index the text, so each sense query will index it; \
             `polysem convert` to another .psm file stores the index",
        );
    }
    Ok(file)
}

impl OccurrenceSample {
    /// Returns the token stream of `model`, if it has one and its contexts are words in a window.
    ///
    /// # Errors
    ///
    /// Fails if the occurrence index is corrupt.
    pub fn get_token_stream(model: &Model) -> Result<Option<&TokenStream>> {
        if model.origin().is_windowed() { model.token_stream() } else { Ok(None) }
    }

    /// Returns the stored sample of `model`, or else computes one from `tokens`.
    ///
    /// # Errors
    ///
    /// Fails if the stored arrays are corrupt, or on cancellation.
    pub fn open(model: &Model, tokens: &TokenStream, progress: &Progress) -> Result<Self> {
        match Self::read_stored(model)? {
            Some(sample) => Ok(sample),
            None => Self::new(model, tokens, progress),
        }
    }

    /// Reads and validates the arrays in the file of the model's occurrence index, if it has them.
    ///
    /// # Errors
    ///
    /// Fails if those arrays are corrupt.
    pub fn read_stored(model: &Model) -> Result<Option<Self>> {
        let Some(file) = model.find_sample_file()? else { return Ok(None) };
        let sample: Self = file.read(STORED_NAME)?;
        let word_count = model.words().len();
        let actual =
            [sample.offsets.len(), sample.vectors.rows().len(), sample.frames.rows().len()];
        let expected = [word_count + 1, word_count, 2 * FRAME_RADIUS * word_count];
        file.ensure_valid(actual == expected, STORED_NAME)?;
        Ok(Some(sample))
    }

    fn new(model: &Model, tokens: &TokenStream, progress: &Progress) -> Result<Self> {
        // The sample is stored with the counts, so it must not depend on a caller's weighting.
        let model = &model.with_default_weighting()?;
        let word_count = model.words().len();
        let (sampled_positions, vectors) = rayon::join(
            || sample_positions(tokens, word_count),
            || WordVectors::new(model, progress),
        );
        let (offsets, positions) = sampled_positions?;
        let vectors = vectors?;
        let mut sample = Self {
            offsets: offsets.into(),
            positions: positions.into(),
            frames: vectors.clone(),
            vectors,
        };

        progress.start_stage("Indexing occurrences", word_count as u64);
        let weights = compute_word_weights(model);
        let mut frames = vec![[0; DIMENSIONS]; 2 * FRAME_RADIUS * word_count];
        frames.par_chunks_mut(2 * FRAME_RADIUS).enumerate().try_for_each(|(word, frames)| {
            sample.fill_frames(word as u32, tokens, &weights, frames);
            progress.advance(1)
        })?;
        sample.frames = WordVectors::from_quantized(frames);
        Ok(sample)
    }

    /// Returns the positions of the sampled occurrences of `word`, in ascending order.
    pub fn positions(&self, word: u32) -> &[u32] {
        let word = word as usize;
        &self.positions[self.offsets[word] as usize..self.offsets[word + 1] as usize]
    }

    /// Writes the weighted mean vector of the tokens at each offset from `word` to `frames`.
    fn fill_frames(
        &self,
        word: u32,
        tokens: &TokenStream,
        weights: &[f32],
        frames: &mut [QuantizedVector],
    ) {
        let positions = self.positions(word);
        let stride = positions.len().div_ceil(MAX_FRAME_OCCURRENCES).max(1);
        let positions = Vec::from_iter(positions.iter().copied().step_by(stride));
        let windows = tokens.gather_windows::<FRAME_RADIUS>(&positions);
        let vectors = self.vectors.rows();
        for (frame_index, frame) in frames.iter_mut().enumerate() {
            let ids = windows.iter().map(|window| window.as_flattened()[frame_index] as usize);
            let terms = Vec::from_iter(ids.filter_map(|id| Some((vectors.get(id)?, weights[id]))));
            let total_weight =
                FRAME_PRIOR_WEIGHT + terms.iter().map(|(_, weight)| weight).sum::<f32>();
            *frame = compute_weighted_sum(&terms).map(|value| quantize(value / total_weight));
        }
    }
}

/// Returns the approximate peak memory of [`OccurrenceSample::new`].
fn estimate_peak_bytes(model: &Model, tokens: &TokenStream) -> Result<usize> {
    const ENTRY_BYTES: usize = 22;
    const WORD_BYTES: usize = 22 * DIMENSIONS;
    let position_count: f64 =
        model.frequencies().iter().map(|frequency| frequency.min(MAX_OCCURRENCES as f64)).sum();
    Ok(ENTRY_BYTES * model.count_max_vector_entries()?
        + WORD_BYTES * model.words().len()
        + size_of::<u32>() * position_count as usize
        + tokens.byte_count())
}

/// The state of the systematic sampling of one word, in fixed point with 32 fractional bits.
#[derive(Clone, Copy)]
struct SamplingCursor {
    output_index: u32,
    /// An occurrence is sampled whenever `phase + rate` overflows 32 bits.
    phase: u32,
    rate: u64,
}

/// Returns the offsets and the positions, in CSR layout, of up to [`MAX_OCCURRENCES`] evenly spaced
/// occurrences of each word. It takes two passes over `tokens`.
fn sample_positions(tokens: &TokenStream, word_count: usize) -> Result<(Vec<u64>, Vec<u32>)> {
    // All ids that are not words map to the index `word_count`, which is never sampled.
    let mut frequencies = vec![0u64; word_count + 1];
    for_each_chunk(tokens, |_, ids| {
        for &id in ids {
            frequencies[word_count.min(id as usize)] += 1;
        }
    })?;

    let mut offsets = vec![0];
    let mut cursors = Vec::with_capacity(word_count + 1);
    for (word, &frequency) in frequencies.iter().enumerate() {
        let sample_size = if word < word_count { frequency.min(MAX_OCCURRENCES) } else { 0 };
        let rate = (sample_size << 32).div_ceil(frequency.max(1));
        cursors.push(SamplingCursor { output_index: offsets[word] as u32, phase: 0, rate });
        offsets.push(offsets[word] + sample_size);
    }
    offsets.pop();

    let mut positions = vec![0; offsets[word_count] as usize];
    let mut selected = Vec::new();
    for_each_chunk(tokens, |start, ids| {
        // Filter without branches: write every position, and advance only past the sampled ones.
        selected.resize(ids.len(), (0, 0));
        let mut selected_count = 0;
        for (position, &id) in (start..).zip(ids) {
            let cursor = &mut cursors[word_count.min(id as usize)];
            let phase = u64::from(cursor.phase) + cursor.rate;
            let carry = phase >> 32;
            selected[selected_count] = (cursor.output_index, position as u32);
            selected_count += carry as usize;
            cursor.output_index += carry as u32;
            cursor.phase = phase as u32;
        }
        for &(output_index, position) in &selected[..selected_count] {
            positions[output_index as usize] = position;
        }
    })?;
    Ok((offsets, positions))
}

/// Calls `visit` with the start position and the ids of each chunk of `tokens`. Ids whose positions
/// do not fit in 32 bits are omitted.
fn for_each_chunk(tokens: &TokenStream, mut visit: impl FnMut(usize, &[u32])) -> Result<()> {
    let mut start = 0;
    tokens.try_for_each_chunk(|ids| {
        visit(start, &ids[..ids.len().min((u32::MAX as usize).saturating_sub(start))]);
        start += ids.len();
        Ok(())
    })
}

impl Stored for OccurrenceSample {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        file.insert(&format!("{name}.offsets"), &self.offsets);
        file.insert(&format!("{name}.positions"), &self.positions);
        file.insert(&format!("{name}.vectors"), &self.vectors);
        file.insert(&format!("{name}.frames"), &self.frames);
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        let offsets: Array<u64> = file.read(&format!("{name}.offsets"))?;
        let positions: Array<u32> = file.read(&format!("{name}.positions"))?;
        let is_valid = offsets.is_sorted() && offsets.last() == Some(&(positions.len() as u64));
        file.ensure_valid(is_valid, name)?;
        let vectors = file.read(&format!("{name}.vectors"))?;
        let frames = file.read(&format!("{name}.frames"))?;
        Ok(Self { offsets, positions, vectors, frames })
    }
}

#[cfg(test)]
mod tests {
    use polysem_io::Source;

    use super::*;

    #[test]
    fn sample_positions_spaces_occurrences_evenly() {
        let text = Source::text("otter eel otter\n".repeat(2251) + "heron");
        let model = crate::count(&[text], &Default::default(), &Progress::default()).unwrap();
        let tokens = model.token_stream().unwrap().unwrap();
        let (offsets, positions) = sample_positions(tokens, 3).unwrap();
        assert_eq!(offsets, [0, 1500, 3000, 3001]);
        assert!(positions[..1500].iter().all(|position| position % 2 == 0));
        assert!(positions[1500..3000].iter().all(|position| position % 4 == 1));
        for word_positions in positions[..3000].chunks(1500) {
            assert!(word_positions.windows(2).all(|pair| (4..=8).contains(&(pair[1] - pair[0]))));
        }
        assert_eq!(positions[3000], 4 * 2251);
    }
}

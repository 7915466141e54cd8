//! The baseline: a character bigram model with interpolated Kneser-Ney smoothing.

use foldhash::HashMap;

use super::elman::BOUNDARY;

/// The discount is tuned over the multiples of 1 / `DISCOUNT_STEPS` strictly between 0 and 1.
const DISCOUNT_STEPS: i32 = 20;
const DEFAULT_DISCOUNT: f64 = 0.75;

pub struct BigramModel {
    bigram_counts: HashMap<[usize; 2], f64>,
    symbol_counts: Vec<SymbolCounts>,
}

#[derive(Clone, Copy)]
struct SymbolCounts {
    /// The number of bigrams that start with the symbol.
    total: f64,
    /// The number of distinct symbols that follow it.
    successors: f64,
    /// The number of distinct symbols that precede it, plus 1 for smoothing.
    predecessors: f64,
}

/// Returns the bigrams of `word`, with a boundary symbol at each end.
fn iter_bigrams(word: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    let previous = [BOUNDARY].into_iter().chain(word.iter().copied());
    previous.zip(word.iter().copied().chain([BOUNDARY])).map(Into::into)
}

impl BigramModel {
    pub fn new(words: &[&[usize]], symbol_count: usize) -> Self {
        let mut bigram_counts = HashMap::<_, f64>::default();
        let initial = SymbolCounts { total: 0.0, successors: 0.0, predecessors: 1.0 };
        let mut symbol_counts = vec![initial; symbol_count];
        for [first, second] in words.iter().flat_map(|word| iter_bigrams(word)) {
            let count = bigram_counts.entry([first, second]).or_default();
            let is_new = f64::from(*count == 0.0);
            *count += 1.0;
            symbol_counts[first].total += 1.0;
            symbol_counts[first].successors += is_new;
            symbol_counts[second].predecessors += is_new;
        }
        Self { bigram_counts, symbol_counts }
    }

    /// Returns the probability of the second symbol of `bigram`, given the first.
    fn compute_probability(&self, bigram: [usize; 2], discount: f64) -> f64 {
        let [first, second] = bigram;
        let SymbolCounts { total, successors, .. } = self.symbol_counts[first];
        let continuation = self.symbol_counts[second].predecessors
            / (self.bigram_counts.len() + self.symbol_counts.len()) as f64;
        let discounted = self.bigram_counts.get(&bigram).map_or(0.0, |count| count - discount);
        if total > 0.0 {
            (discounted + discount * successors * continuation) / total
        } else {
            continuation
        }
    }

    /// Returns the negative log-likelihood of `words`, in nats.
    pub fn compute_loss(&self, words: &[&[usize]], discount: f64) -> f64 {
        words
            .iter()
            .flat_map(|word| iter_bigrams(word))
            .map(|bigram| -self.compute_probability(bigram, discount).ln())
            .sum()
    }

    /// Returns the discount with the lowest loss on `validation`.
    pub fn tune_discount(&self, validation: &[&[usize]]) -> f64 {
        (1..DISCOUNT_STEPS)
            .map(|step| f64::from(step) / f64::from(DISCOUNT_STEPS))
            .map(|discount| (self.compute_loss(validation, discount), discount))
            .min_by(|(loss_a, _), (loss_b, _)| loss_a.total_cmp(loss_b))
            .map_or(DEFAULT_DISCOUNT, |(_, discount)| discount)
    }
}

#[test]
fn compute_probability_sums_to_one() {
    let model = BigramModel::new(&[&[1, 2, 1, 2], &[3, 1], &[1]], 5);
    for first in 0..5 {
        let sum: f64 = (0..5).map(|second| model.compute_probability([first, second], 0.6)).sum();
        assert!((sum - 1.0).abs() < 1e-12);
    }
}

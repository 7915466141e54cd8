//! Builds the input sequence for an occurrence: the target and the tokens around it.

use std::ops::Range;

use polysem_io::Result;

use crate::network::Sequence;
use crate::tokenizer::Tokenizer;

/// The number of context tokens on each side of the target.
const WINDOW_RADIUS: usize = 16;
/// The maximum number of tokens of the target. A longer target is truncated.
const MAX_TARGET_TOKENS: usize = 16;
/// The maximum number of bytes that are tokenized on each side, which bounds the cost of a window.
const MAX_CONTEXT_BYTES: usize = 32 * WINDOW_RADIUS;
/// The largest number of tokens in a window, with its start and end tokens.
pub(crate) const MAX_WINDOW_LENGTH: usize = 2 + 2 * WINDOW_RADIUS + MAX_TARGET_TOKENS;

/// Returns `[CLS] left target right [SEP]` for `span`, which must be a valid range of `text`.
pub(crate) fn build_window(
    tokenizer: &Tokenizer,
    text: &str,
    span: Range<usize>,
) -> Result<Sequence> {
    let left_start = text.ceil_char_boundary(span.start.saturating_sub(MAX_CONTEXT_BYTES));
    let right_end = text.floor_char_boundary(span.end + MAX_CONTEXT_BYTES);

    // The parts are tokenized separately, so the target starts a token even inside a word.
    let left_ids = tokenizer.encode(text[left_start..span.start].trim_end())?;
    let target_ids = tokenizer.encode_word(&text[span.clone()])?;
    // After the target, SentencePiece does not mark attached punctuation as the start of a word.
    let joint_ids = tokenizer.encode_word(&text[span.start..right_end])?;
    let right_ids = match joint_ids.strip_prefix(target_ids.as_slice()) {
        Some(token_ids) => token_ids.to_vec(),
        None => tokenizer.encode(&text[span.end..right_end])?,
    };

    let mut token_ids = vec![tokenizer.start_id];
    token_ids.extend(&left_ids[left_ids.len().saturating_sub(WINDOW_RADIUS)..]);
    let target_start = token_ids.len();
    token_ids.extend(target_ids.iter().take(MAX_TARGET_TOKENS));
    let target = target_start..token_ids.len();
    token_ids.extend(right_ids.iter().take(WINDOW_RADIUS));
    token_ids.push(tokenizer.end_id);
    Ok(Sequence { token_ids, target })
}

//! A list of English function words.

use std::sync::LazyLock;

use foldhash::HashSet;

/// English closed-class words and connectives, except those that are also common content words.
const ENGLISH_FUNCTION_WORDS: &str = "a about above across after against all almost along already \
    also although always am among amongst an and another any anyone anything are around as at be \
    because been before behind being below beneath beside besides between beyond both but by cannot \
    could despite did do does during each either else even ever every everyone everything few for \
    from had has have having he her here hers herself him himself his how however i if in inside \
    furthermore hence indeed instead likewise meanwhile moreover nevertheless otherwise perhaps \
    into is it its itself least less many me more most much must my myself neither never no nobody \
    none nor not nothing now of off often on once only onto or other others our ours ourselves out \
    over own per quite rather several shall she should since so some someone something such than \
    that the their theirs them themselves then there therefore these they this those though through \
    throughout thus to too toward towards under unless unlike until up upon us very via was we were \
    what whatever when whenever where whereas whether which while whilst who whom whose why with \
    within without would yet you your yours yourself";

/// Returns whether the lower-case `word` is an English function word, or a contraction of one.
pub fn is_english_function_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| ENGLISH_FUNCTION_WORDS.split(' ').collect());
    word.ends_with("n't") || WORDS.contains(word.split('\'').next().unwrap_or(word))
}

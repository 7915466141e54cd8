//! Removes the markup within one line.

use std::borrow::Cow;
use std::convert::Infallible;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};

/// Returns `text` with its character references decoded.
#[inline]
pub fn decode_references(text: &str) -> Cow<'_, str> {
    if text.contains('&') && text.contains(';') {
        extract_text(text, State::RcData).into()
    } else {
        text.into()
    }
}

/// Returns `line` without tags and ruby readings, and with its character references decoded. A `<`
/// that is not closed is text.
pub fn strip_tags(line: &str) -> Cow<'_, str> {
    if !line.contains('<') {
        return decode_references(line);
    }
    let (tagged, rest) = line.split_at(line.rfind('>').map_or(0, |offset| offset + 1));
    (extract_text(tagged, State::Data) + &decode_references(rest)).into()
}

fn extract_text(markup: &str, state: State) -> String {
    let mut text = String::new();
    let mut is_in_reading = false;
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        match event {
            CallbackEvent::OpenStartTag { name: b"rt" | b"rp" } => is_in_reading = true,
            CallbackEvent::EndTag { name: b"rt" | b"rp" | b"ruby" } => is_in_reading = false,
            CallbackEvent::OpenStartTag { name: b"br" | b"p" | b"li" | b"td" } => text.push(' '),
            CallbackEvent::String { value } if !is_in_reading => {
                text.push_str(&String::from_utf8_lossy(value));
            }
            _ => {}
        }
        None::<Infallible>
    });
    let mut tokenizer = Tokenizer::new_with_emitter(markup, emitter);
    tokenizer.set_state(state);
    let Ok(()) = tokenizer.finish();
    // A reference may stand for a line break or a tab.
    text.replace(['\n', '\r', '\t'], " ")
}

/// Returns `line` without each span from `open` to the next `close`.
pub fn remove_spans<'a>(line: &'a str, open: &str, close: char) -> Cow<'a, str> {
    let mut text = String::new();
    let mut rest = line;
    while let Some((before, span)) = rest.split_once(open)
        && let Some((_, after)) = span.split_once(close)
    {
        text.push_str(before);
        rest = after;
    }
    if rest.len() == line.len() { line.into() } else { (text + rest).into() }
}

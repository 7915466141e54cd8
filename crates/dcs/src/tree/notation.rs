//! A recursive-descent parser for the tree notation.

use std::str::FromStr;

use polysem_io::{Error, Result};

use super::{Field, ScopeOperator, Tree, WordClass, operators};

const MAX_NESTING_DEPTH: usize = 200;
/// The number of characters of input that a syntax error quotes.
const MAX_EXCERPT_LENGTH: usize = 24;

/// Returns whether `character` ends an unquoted word.
pub fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || "(),:=/\"“”".contains(character)
}

/// Returns whether a lowercase `word` is an operator or an article when another word follows it.
fn is_prefix_keyword(word: &str) -> bool {
    operators::parse_keyword(word).is_some() || matches!(word, "a" | "an" | "the")
}

/// Returns whether a lowercase `word` must be quoted to be parsed literally.
pub fn is_keyword(word: &str) -> bool {
    is_prefix_keyword(word) || word == "of" || operators::expand_pronoun(word).is_some()
}

/// Returns whether lowercasing changes `character`. Unlike `char::is_uppercase`, it is false for ℜ.
fn has_lowercase_form(character: char) -> bool {
    character.to_lowercase().ne([character])
}

impl FromStr for Tree {
    type Err = Error;

    /// Parses a word, followed by its children in parentheses.
    ///
    /// | Child | Meaning | Fields of the parent and the child |
    /// | --- | --- | --- |
    /// | `SUBJ: man` | the parent's `SUBJ` is a man | `SUBJ`, `ARG` |
    /// | `COMP of ban` | the parent is the `COMP` of a banning | `ARG`, `COMP` |
    /// | `pet` | the parent is also a pet | `ARG`, `ARG` |
    /// | `SUBJ=COMP: ban` | any other edge | `SUBJ`, `COMP` |
    ///
    /// Three consecutive trees are a subject, a verb and an object, and `Rex is dog` is `dog(Rex)`.
    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser { text, rest: text.trim_start(), word_count: 0 };
        let tree = parser.parse_phrase(0)?;
        if !parser.rest.is_empty() {
            return Err(parser.syntax_error("expected the end of the tree"));
        }
        Ok(tree)
    }
}

/// Joins three consecutive trees. If `verb` is a copula without children, `object` becomes the
/// root, as in a parsed sentence.
fn build_clause(subject: Tree, verb: Tree, mut object: Tree) -> Tree {
    match &verb.nodes[..] {
        [copula] if operators::is_copula(&copula.word) => {
            let predicate = &mut object.nodes[0];
            predicate.operators.splice(..0, copula.operators.iter().copied());
            let is_adjective = predicate.class == Some(WordClass::Modifier);
            let parent_field = if is_adjective { Field::Subj } else { Field::Arg };
            object.with_child(parent_field, Field::Arg, subject)
        }
        _ => Tree::from_clause(subject, verb, object),
    }
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    text: &'a str,
    /// The unparsed suffix of `text`. It never starts with whitespace.
    rest: &'a str,
    /// The number of parsed words, including operators and articles.
    word_count: usize,
}

impl Parser<'_> {
    /// Parses one term, or three that form a clause.
    fn parse_phrase(&mut self, depth: usize) -> Result<Tree> {
        let start = *self;
        let mut terms = vec![self.parse_term(depth)?];
        while self.peek_word().is_some() {
            terms.push(self.parse_term(depth)?);
        }
        match <[Tree; 3]>::try_from(terms) {
            Ok([subject, verb, object]) => Ok(build_clause(subject, verb, object)),
            Err(mut terms) if terms.len() == 1 => Ok(terms.remove(0)),
            Err(terms) => Err(start.syntax_error(&format!(
                "consecutive words must be a subject, a verb and an object, got {} words; write \
                 other phrases as in eat(COMP: fish) or car(SUBJ of red)",
                terms.len()
            ))),
        }
    }

    /// Parses a head and its optional list of children.
    fn parse_term(&mut self, depth: usize) -> Result<Tree> {
        if depth > MAX_NESTING_DEPTH {
            let message = format!("the nesting depth exceeds the limit of {MAX_NESTING_DEPTH}");
            return Err(self.syntax_error(&message));
        }
        let mut tree = self.parse_head()?;
        if !self.consume('(') {
            return Ok(tree);
        }
        loop {
            let [mut parent_field, child_field] = self.parse_fields();
            let mut child = self.parse_phrase(depth + 1)?;
            child.nodes[0].operators.extend(operators::extract_field_negation(&mut parent_field));
            tree = tree.with_child(parent_field, child_field, child);
            if !self.consume(',') {
                break;
            }
        }
        if !self.consume(')') {
            return Err(self.syntax_error("expected a comma or a closing parenthesis"));
        }
        Ok(tree)
    }

    /// Parses a word, with the operators before it and the class after it. Articles are ignored.
    fn parse_head(&mut self) -> Result<Tree> {
        let mut operators = Vec::new();
        let word = loop {
            self.word_count += 1;
            if self.word_count > Tree::MAX_NODES {
                let message = format!("a tree must have at most {} words", Tree::MAX_NODES);
                return Err(self.syntax_error(&message));
            }
            let is_quoted = self.rest.starts_with(['"', '“']);
            let word = self.parse_word().ok_or_else(|| self.syntax_error("expected a word"))?;
            let lowercase = word.to_lowercase();
            let operator = operators::parse_keyword(&lowercase);
            match self.peek_word().as_deref() {
                _ if is_quoted => break word,
                Some("not") if matches!(&*lowercase, "do" | "does" | "did") => {}
                Some(_) if is_prefix_keyword(&lowercase) => operators.extend(operator),
                None if operator.is_some_and(ScopeOperator::is_negation) => {
                    let message = format!("{word:?} must precede the word that it negates");
                    return Err(self.syntax_error(&message));
                }
                _ => {
                    let Some((noun, operator)) = operators::expand_pronoun(&lowercase) else {
                        break word;
                    };
                    operators.extend(operator);
                    break noun.to_owned();
                }
            }
        };
        let mut class = word.starts_with(has_lowercase_form).then_some(WordClass::Name);
        if self.consume('/') {
            let start = *self;
            class = self.parse_word().and_then(|name| name.parse().ok());
            if class.is_none() {
                return Err(start.syntax_error("expected a word class: n, v, a, name, pron or num"));
            }
        }
        let mut tree = Tree::from_word(&word, class);
        tree.nodes[0].operators = operators;
        Ok(tree)
    }

    /// Parses the parent field and the child field before a child. Both are `ARG` by default.
    fn parse_fields(&mut self) -> [Field; 2] {
        let start = *self;
        self.try_parse_fields().unwrap_or_else(|| {
            *self = start;
            [Field::Arg, Field::Arg]
        })
    }

    /// Parses `FIELD:`, `FIELD=FIELD:` or `FIELD of`. It may consume input even if it fails.
    fn try_parse_fields(&mut self) -> Option<[Field; 2]> {
        let first = Field::from_name(&self.parse_word()?);
        if self.consume(':') {
            Some([first, Field::Arg])
        } else if self.consume('=') {
            let second = Field::from_name(&self.parse_word()?);
            self.consume(':').then_some([first, second])
        } else {
            // A quoted "of" is a word, not the keyword.
            let starts_with_o = self.rest.starts_with(['o', 'O']);
            let is_of = starts_with_o && self.parse_word()?.eq_ignore_ascii_case("of");
            is_of.then_some([Field::Arg, first])
        }
    }

    /// Parses a word, which may be quoted. Inside straight quotes, `""` is a literal quote.
    fn parse_word(&mut self) -> Option<String> {
        let (word, rest) = if let Some(quoted) = self.rest.strip_prefix('“') {
            quoted.split_once('”').map(|(word, rest)| (word.to_owned(), rest))?
        } else if self.rest.starts_with('"') {
            let mut parts = Vec::new();
            let mut rest = self.rest;
            while let Some(quoted) = rest.strip_prefix('"') {
                let (part, suffix) = quoted.split_once('"')?;
                parts.push(part);
                rest = suffix;
            }
            (parts.join("\""), rest)
        } else {
            let (word, rest) =
                self.rest.split_at(self.rest.find(is_delimiter).unwrap_or(self.rest.len()));
            (word.to_owned(), rest)
        };
        if word.is_empty() {
            return None;
        }
        self.rest = rest.trim_start();
        Some(word)
    }

    fn peek_word(&self) -> Option<String> {
        let mut lookahead = *self;
        lookahead.parse_word()
    }

    /// Skips `delimiter` if it is the next character, and returns whether it was.
    fn consume(&mut self, delimiter: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(delimiter) else { return false };
        self.rest = rest.trim_start();
        true
    }

    fn syntax_error(&self, message: &str) -> Error {
        let index = self.text[..self.text.len() - self.rest.len()].chars().count();
        let excerpt: String = self.rest.chars().take(MAX_EXCERPT_LENGTH).collect();
        let location =
            if excerpt.is_empty() { "the end".to_owned() } else { format!("{excerpt:?}") };
        let column = index + 1;
        Error::invalid_entry(
            [index],
            format!("at {location} (column {column} of the tree): {message}"),
        )
    }
}

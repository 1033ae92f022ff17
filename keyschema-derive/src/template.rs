//! The text of a template, as tokens.

use std::fmt::{self, Write as _};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Token {
    /// Never empty, and never beside another.
    Literal(String),
    Placeholder(String),
    Open,
    Close,
}

/// Splits a template. After a mistake it guesses what was meant, and reports only the first.
pub(crate) fn tokenize(template: &str) -> (Vec<Token>, Option<String>) {
    let (mut tokens, mut mistake) = (Vec::new(), None);
    let mut rest = template;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '{' => tokens.push(Token::Open),
            '}' => tokens.push(Token::Close),
            '<' | '>' if rest.starts_with(first) => {
                rest = &rest[1..];
                push_literal(&mut tokens, first);
            }
            '<' => {
                rest = rest.strip_prefix("r#").unwrap_or(rest);
                let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
                let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
                if name.is_empty() || !after.starts_with('>') {
                    mistake.get_or_insert(
                        "a placeholder is a name in angle brackets, such as `<page>`; for a \
                         literal `<`, write `<<`",
                    );
                }
                tokens.extend((!name.is_empty()).then(|| Token::Placeholder(name.to_owned())));
                rest = after.strip_prefix('>').unwrap_or(after);
            }
            '>' => {
                mistake
                    .get_or_insert("this `>` closes no placeholder; for a literal `>`, write `>>`");
            }
            _ => push_literal(&mut tokens, first),
        }
    }
    (tokens, mistake.map(str::to_owned))
}

/// The same text with its braces as literals.
pub(crate) fn flatten(tokens: &[Token]) -> Vec<Token> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            Token::Open => push_literal(&mut flat, '{'),
            Token::Close => push_literal(&mut flat, '}'),
            Token::Literal(text) => text
                .chars()
                .for_each(|character| push_literal(&mut flat, character)),
            Token::Placeholder(_) => flat.push(token.clone()),
        }
    }
    flat
}

fn push_literal(tokens: &mut Vec<Token>, character: char) {
    match tokens.last_mut() {
        Some(Token::Literal(text)) => text.push(character),
        _ => tokens.push(Token::Literal(character.into())),
    }
}

/// The first pair of placeholders with nothing between them, or placeholder that comes twice.
pub(crate) fn placeholder_mistake(tokens: &[Token], may_repeat: Option<&str>) -> Option<String> {
    for pair in tokens.windows(2) {
        if let [Token::Placeholder(a), Token::Placeholder(b)] = pair {
            return Some(format!(
                "`<{a}>` and `<{b}>` touch, so different values could give one key, as 1 and 23 \
                 do with 12 and 3; put a separator between them: `<{a}>:<{b}>`"
            ));
        }
    }
    let mut seen = std::collections::HashSet::new();
    let name = placeholders(tokens).find(|&name| Some(name) != may_repeat && !seen.insert(name))?;
    Some(format!(
        "`<{name}>` appears twice; only the hash tag's field may repeat, so remove one"
    ))
}

pub(crate) fn placeholders(tokens: &[Token]) -> impl Iterator<Item = &str> {
    tokens.iter().filter_map(|token| match token {
        Token::Placeholder(name) => Some(name.as_str()),
        _ => None,
    })
}

/// Shows tokens as a user would write them.
pub(crate) struct Written<'a>(pub(crate) &'a [Token]);

impl fmt::Display for Written<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        while let [first, others @ ..] = rest {
            rest = others;
            match (first, others) {
                (Token::Open, [Token::Placeholder(name), Token::Close, after @ ..]) => {
                    rest = after;
                    write!(f, "{{{name}}}")?;
                }
                (Token::Literal(text), _) => {
                    f.write_str(&text.replace('<', "<<").replace('>', ">>"))?
                }
                (Token::Placeholder(name), _) => write!(f, "<{name}>")?,
                (Token::Open, _) => f.write_char('{')?,
                (Token::Close, _) => f.write_char('}')?,
            }
        }
        Ok(())
    }
}

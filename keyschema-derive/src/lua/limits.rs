//! Refuses a script that nests so deeply that parsing it would crash the compiler.
//!
//! The depth of the syntax tree is estimated from the tokens alone, since the parser is what
//! would overflow. The tree grows deeper in two ways: `((a))` nests two brackets, and `a.b + c`
//! chains two operations.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

use super::report::Mistake;

/// Redis's own Lua stops at about the same depth.
const MAX_DEPTH: usize = 200;
/// Each operator, call or index in a chain deepens the tree as a bracket does.
const MAX_CHAIN: usize = 1_000;

pub(super) fn check(source: &str) -> Result<(), Mistake> {
    let mut lexer = Lexer::new_lazy(source, LuaVersion::lua51());
    let mut nesting = Nesting::default();

    while let Some(result) = lexer.process_next() {
        // The parser reports what cannot be read as a token.
        let (LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = result else {
            continue;
        };
        if token.token_type().is_trivia() {
            continue;
        }

        nesting.read(token.token_type());
        if let Some(excess) = nesting.excess() {
            let message = format!(
                "{excess}, which is the limit; move inner parts into local variables or functions"
            );
            return Err(Mistake::new(token.start_position().line(), message));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Nesting {
    /// The operations so far in this expression, and in those that enclose it.
    chain: usize,
    /// For each open bracket or block, what `chain` was at its start.
    open: Vec<usize>,
    /// The last token could be the end of an expression.
    follows_operand: bool,
}

impl Nesting {
    fn read(&mut self, token: &TokenType) {
        match token {
            // In `a = b c = d`, nothing else shows that `c` starts a statement.
            TokenType::Identifier { .. } if self.follows_operand => self.restart_chain(),
            // `f 'text'` is a call.
            TokenType::StringLiteral { .. } if self.follows_operand => self.chain += 1,
            TokenType::Symbol { symbol } => self.read_symbol(*symbol),
            _ => {}
        }
        self.follows_operand = ends_operand(token);
    }

    fn read_symbol(&mut self, symbol: Symbol) {
        use Symbol::*;

        match symbol {
            LeftParen | LeftBracket | LeftBrace | Function => {
                self.chain += 1;
                self.open.push(self.chain);
            }
            Do | If | Repeat => {
                self.restart_chain();
                self.open.push(self.chain);
            }
            RightParen | RightBracket | RightBrace | End | Until => {
                if let Some(outer) = self.open.pop() {
                    self.chain = outer;
                }
            }
            Comma | Semicolon | Equal | Local | Then | Else | ElseIf | Return | While | For => {
                self.restart_chain();
            }
            _ => self.chain += 1,
        }
    }

    /// A new expression is as deep as the bracket or block that it is in.
    fn restart_chain(&mut self) {
        self.chain = self.open.last().copied().unwrap_or(0);
    }

    /// Says which limit has been passed, if any.
    fn excess(&self) -> Option<String> {
        if self.open.len() > MAX_DEPTH {
            return Some(format!(
                "blocks and brackets nest more than {MAX_DEPTH} deep"
            ));
        }
        if self.chain > MAX_CHAIN {
            return Some(format!(
                "one expression chains more than {MAX_CHAIN} operations"
            ));
        }
        None
    }
}

fn ends_operand(token: &TokenType) -> bool {
    use Symbol::*;

    match token {
        TokenType::Symbol { symbol } => matches!(
            symbol,
            RightParen | RightBracket | RightBrace | End | Nil | True | False | Ellipsis
        ),
        _ => true,
    }
}

//! Refuses a script that nests so deeply that parsing it would crash the compiler.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

use super::report::Mistake;

/// Redis's own Lua stops at about the same depth.
const MAX_DEPTH: usize = 200;
/// Each operator, call or index in a chain deepens the tree as a bracket does.
const MAX_CHAIN: usize = 1_000;

pub(super) fn check(source: &str) -> Result<(), Mistake> {
    let mut lexer = Lexer::new_lazy(source, LuaVersion::lua51());
    // The length of the chain so far, and what it was at each open bracket or block.
    let (mut chain, mut open, mut follows_operand) = (0, Vec::new(), false);
    while let Some(token) = lexer.process_next() {
        let (LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = token else {
            continue;
        };
        if token.token_type().is_trivia() {
            continue;
        }
        let restart = open.last().copied().unwrap_or(0);
        let was_operand = std::mem::replace(&mut follows_operand, true);
        match token.token_type() {
            TokenType::Identifier { .. } if was_operand => chain = restart,
            TokenType::StringLiteral { .. } if was_operand => chain += 1,
            TokenType::Symbol { symbol } => {
                use Symbol::*;
                follows_operand = matches!(
                    symbol,
                    RightParen | RightBracket | RightBrace | End | Nil | True | False | Ellipsis
                );
                match symbol {
                    LeftParen | LeftBracket | LeftBrace | Function => {
                        chain += 1;
                        open.push(chain);
                    }
                    Do | If | Repeat => {
                        chain = restart;
                        open.push(chain);
                    }
                    RightParen | RightBracket | RightBrace | End | Until => {
                        chain = open.pop().unwrap_or(chain)
                    }
                    Comma | Semicolon | Equal | Local | Then | Else | ElseIf | Return | While
                    | For => chain = restart,
                    _ => chain += 1,
                }
            }
            _ => {}
        }
        let excess = match () {
            () if open.len() > MAX_DEPTH => {
                format!("blocks and brackets nest more than {MAX_DEPTH} deep")
            }
            () if chain > MAX_CHAIN => {
                format!("one expression chains more than {MAX_CHAIN} operations")
            }
            () => continue,
        };
        let message = format!(
            "{excess}, which is the limit; move inner parts into local variables or functions"
        );
        return Err(Mistake {
            line: token.start_position().line(),
            message,
        });
    }
    Ok(())
}

//! From full_moon's syntax tree to a `Program`.

use std::cmp::Ordering;
use std::collections::HashMap;

use full_moon::ast::{
    self, BinOp, Call, Expression, Field, FunctionArgs, Index, LastStmt, Parameter, Prefix, Stmt,
    Suffix, UnOp, Var,
};
use full_moon::tokenizer::{Symbol, TokenReference, TokenType};

use super::program::{
    Expr, Function, Kind, Loop, Operator, Program, Statement, Variable, VariableInfo,
};
use super::report::Mistake;

pub(super) fn program(block: &ast::Block) -> Result<Program, Mistake> {
    let mut lowering = Lowering {
        line: 1,
        has_varargs: true,
        ..Lowering::default()
    };
    let main = lowering.block(block);
    let Lowering {
        functions,
        variables,
        size,
        mistake,
        ..
    } = lowering;
    mistake.map_or(
        Ok(Program {
            main,
            functions,
            variables,
            size,
        }),
        Err,
    )
}

#[derive(Default)]
struct Lowering {
    functions: Vec<Function>,
    variables: Vec<VariableInfo>,
    size: usize,
    /// What Lua rejects and the parser lets through.
    mistake: Option<Mistake>,
    /// What each name means, innermost last, and the names in scope in the order of declaration.
    meanings: HashMap<String, Vec<Variable>>,
    in_scope: Vec<String>,
    /// Every variable assigned to so far, in order.
    assignments: Vec<Variable>,
    depth: usize,
    is_in_loop: bool,
    has_varargs: bool,
    /// Of the last token seen. Asking the tree for a node's position takes time in its size.
    line: usize,
}

impl Lowering {
    fn block(&mut self, block: &ast::Block) -> Vec<Statement> {
        self.scoped(|this| this.statements(block))
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.in_scope.len();
        let result = inside(self);
        for name in self.in_scope.drain(outer..) {
            self.meanings.get_mut(&name).and_then(Vec::pop);
        }
        result
    }

    /// Also gives the variables from outside that are assigned to inside.
    fn noting_assignments<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (T, Vec<Variable>) {
        let (first_assignment, first_inner) = (self.assignments.len(), self.variables.len());
        let result = inside(self);
        let mut assigned = self.assignments.split_off(first_assignment);
        assigned.retain(|&variable| variable < first_inner);
        assigned.sort_unstable();
        assigned.dedup();
        self.assignments.extend(&assigned);
        (result, assigned)
    }

    fn statements(&mut self, block: &ast::Block) -> Vec<Statement> {
        let mut out = Vec::new();
        block
            .stmts()
            .for_each(|statement| self.statement(statement, &mut out));
        match block.last_stmt() {
            Some(LastStmt::Return(values)) => {
                out.push(Statement::Return(self.list(values.returns())))
            }
            Some(LastStmt::Break(token)) if !self.is_in_loop => {
                self.reject(token, "`break` outside a loop")
            }
            Some(_) => out.push(Statement::Break),
            None => {}
        }
        out
    }

    fn statement(&mut self, statement: &Stmt, out: &mut Vec<Statement>) {
        let lowered = match statement {
            Stmt::Do(inner) => return out.extend(self.block(inner.block())),
            Stmt::LocalAssignment(local) => {
                let values = self.list(local.expressions());
                Statement::Assign(
                    local
                        .names()
                        .iter()
                        .map(|name| self.declared(name))
                        .collect(),
                    values,
                )
            }
            Stmt::LocalFunction(local) => Statement::Assign(
                vec![self.declared(local.name())],
                vec![self.function(local.body())],
            ),
            Stmt::Assignment(assignment) => {
                let targets = assignment
                    .variables()
                    .iter()
                    .map(|var| self.var(var))
                    .collect();
                let values = self.list(assignment.expressions());
                self.assign(targets, values)
            }
            Stmt::FunctionDeclaration(declaration) => {
                let mut names = declaration
                    .name()
                    .names()
                    .iter()
                    .chain(declaration.name().method_name());
                let Some(first) = names.next().map(|name| self.name(name)) else {
                    return;
                };
                let target = names.fold(first, |table, field| self.field(table, field));
                let function = self.function(declaration.body());
                self.assign(vec![target], vec![function])
            }
            Stmt::FunctionCall(call) => {
                Statement::Evaluate(self.chain(call.prefix(), call.suffixes()))
            }
            Stmt::If(branch) => {
                let others = branch
                    .else_if()
                    .into_iter()
                    .flatten()
                    .map(|arm| (Some(arm.condition()), arm.block()));
                let arms = [(Some(branch.condition()), branch.block())]
                    .into_iter()
                    .chain(others);
                let arms = arms.chain(branch.else_block().map(|block| (None, block)));
                let (arms, assigned) = self.noting_assignments(|this| {
                    arms.map(|(condition, block)| {
                        (
                            condition.map(|condition| this.expr(condition)),
                            this.block(block),
                        )
                    })
                    .collect()
                });
                Statement::If(arms, assigned)
            }
            Stmt::NumericFor(range) => {
                let bounds =
                    self.list([range.start(), range.end()].into_iter().chain(range.step()));
                let head = vec![self.node(Kind::Other(bounds))];
                self.repeated(head, [range.index_variable()], range.block(), None)
            }
            Stmt::GenericFor(each) => {
                let head = self.list(each.expressions());
                self.repeated(head, each.names(), each.block(), None)
            }
            Stmt::While(repeat) => {
                // Outside the body's scope, but run with the body's assignments forgotten.
                let condition = Statement::Evaluate(self.expr(repeat.condition()));
                let mut lowered = self.repeated(Vec::new(), [], repeat.block(), None);
                if let Statement::Loop(Loop { body, .. }) = &mut lowered {
                    body.insert(0, condition);
                }
                lowered
            }
            Stmt::Repeat(repeat) => {
                self.repeated(Vec::new(), [], repeat.block(), Some(repeat.until()))
            }
            // Other crates may have turned on the parser's other dialects, but it was asked for 5.1.
            _ => return,
        };
        out.push(lowered);
    }

    fn repeated<'t>(
        &mut self,
        head: Vec<Expr>,
        names: impl IntoIterator<Item = &'t TokenReference>,
        block: &ast::Block,
        until: Option<&Expression>,
    ) -> Statement {
        let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
        let ((variables, body), assigned) = self.noting_assignments(|this| {
            this.scoped(|this| {
                let variables = names.into_iter().map(|name| this.declare(name)).collect();
                let mut body = this.statements(block);
                body.extend(until.map(|until| Statement::Evaluate(this.expr(until))));
                (variables, body)
            })
        });
        self.is_in_loop = was_in_loop;
        Statement::Loop(Loop {
            head,
            variables,
            body,
            assigned,
        })
    }

    fn assign(&mut self, targets: Vec<Expr>, values: Vec<Expr>) -> Statement {
        for target in &targets {
            if let Kind::Local(variable) = target.kind {
                let info = &mut self.variables[variable];
                info.is_reassigned = true;
                info.is_volatile |= info.depth < self.depth;
                self.assignments.push(variable);
            }
        }
        Statement::Assign(targets, values)
    }

    fn function(&mut self, body: &ast::FunctionBody) -> Expr {
        let outer = (self.depth, self.is_in_loop, self.has_varargs);
        (self.depth, self.is_in_loop, self.has_varargs) = (self.depth + 1, false, false);
        let function = self.scoped(|this| {
            let mut params = Vec::new();
            for parameter in body.parameters() {
                match parameter {
                    Parameter::Name(name) => params.push(this.declare(name)),
                    _ => this.has_varargs = true,
                }
            }
            Function {
                params,
                body: this.statements(body.block()),
            }
        });
        (self.depth, self.is_in_loop, self.has_varargs) = outer;
        self.functions.push(function);
        self.node(Kind::Function(self.functions.len() - 1))
    }

    fn list<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<Expr> {
        expressions
            .into_iter()
            .map(|expression| self.expr(expression))
            .collect()
    }

    fn expr(&mut self, expression: &Expression) -> Expr {
        let kind = match expression {
            Expression::Var(var) => return self.var(var),
            Expression::FunctionCall(call) => return self.chain(call.prefix(), call.suffixes()),
            Expression::Function(function) => return self.function(function.body()),
            Expression::TableConstructor(table) => return self.table(table),
            Expression::String(token) => return self.string(token),
            Expression::Number(token) => self
                .text(token)
                .parse()
                .map_or(Kind::Other(Vec::new()), Kind::Number),
            Expression::Symbol(token) => match token.token_type() {
                TokenType::Symbol {
                    symbol: Symbol::True,
                } => Kind::Bool(true),
                TokenType::Symbol {
                    symbol: Symbol::False,
                } => Kind::Bool(false),
                TokenType::Symbol {
                    symbol: Symbol::Nil,
                } => Kind::Nil,
                _ => {
                    if !self.has_varargs {
                        self.reject(token, "`...` in a function that does not take it");
                    }
                    Kind::Varargs
                }
            },
            Expression::Parentheses { expression, .. } => {
                Kind::Parentheses(Box::new(self.expr(expression)))
            }
            Expression::UnaryOperator {
                unop: UnOp::Not(_),
                expression,
            } => Kind::Not(Box::new(self.expr(expression))),
            Expression::UnaryOperator {
                unop: UnOp::Hash(_),
                expression,
            } => Kind::Length(Box::new(self.expr(expression))),
            Expression::UnaryOperator { unop, expression } => match (unop, self.expr(expression)) {
                (
                    UnOp::Minus(_),
                    Expr {
                        kind: Kind::Number(number),
                        ..
                    },
                ) => Kind::Number(-number),
                (_, operand) => Kind::Other(vec![operand]),
            },
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let operands = [self.expr(lhs), self.expr(rhs)];
                let operator = match binop {
                    BinOp::And(_) => Operator::And,
                    BinOp::Or(_) => Operator::Or,
                    BinOp::TwoEqual(_) => Operator::Equal,
                    BinOp::TildeEqual(_) => Operator::NotEqual,
                    BinOp::LessThan(_) => Operator::Compare(Ordering::is_lt),
                    BinOp::LessThanEqual(_) => Operator::Compare(Ordering::is_le),
                    BinOp::GreaterThan(_) => Operator::Compare(Ordering::is_gt),
                    BinOp::GreaterThanEqual(_) => Operator::Compare(Ordering::is_ge),
                    BinOp::Plus(_) => Operator::Add,
                    BinOp::TwoDots(_) => Operator::Concatenate,
                    _ => return self.node(Kind::Other(operands.into())),
                };
                Kind::Binary(operator, Box::new(operands))
            }
            _ => Kind::Other(Vec::new()),
        };
        self.node(kind)
    }

    fn table(&mut self, table: &ast::TableConstructor) -> Expr {
        let parts = table.fields().iter().flat_map(|field| match field {
            Field::ExpressionKey { key, value, .. } => vec![&**key, &**value],
            Field::NameKey { value, .. } => vec![&**value],
            Field::NoKey(value) => vec![value],
            _ => Vec::new(),
        });
        let parts = self.list(parts);
        self.node(Kind::Other(parts))
    }

    fn var(&mut self, var: &Var) -> Expr {
        match var {
            Var::Name(name) => self.name(name),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => self.node(Kind::Other(Vec::new())),
        }
    }

    /// `a.b[c](d):e()`. Every link has the line where the chain starts.
    fn chain<'s>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'s Suffix>) -> Expr {
        let start = match prefix {
            Prefix::Name(name) => self.name(name),
            Prefix::Expression(expression) => self.expr(expression),
            _ => self.node(Kind::Other(Vec::new())),
        };
        suffixes.fold(start, |left, suffix| {
            let line = left.line;
            let kind = match suffix {
                Suffix::Index(Index::Dot { name, .. }) => return self.field(left, name),
                Suffix::Index(Index::Brackets { expression, .. }) => {
                    Kind::Index(Box::new([left, self.expr(expression)]))
                }
                Suffix::Call(Call::AnonymousCall(args)) => Kind::Call(self.arguments(left, args)),
                Suffix::Call(Call::MethodCall(call)) => {
                    Kind::Method(self.text(call.name()), self.arguments(left, call.args()))
                }
                _ => Kind::Other(vec![left]),
            };
            Expr {
                line,
                ..self.node(kind)
            }
        })
    }

    fn arguments(&mut self, first: Expr, args: &FunctionArgs) -> Vec<Expr> {
        let mut all = vec![first];
        match args {
            FunctionArgs::Parentheses { arguments, .. } => all.extend(self.list(arguments)),
            FunctionArgs::String(token) => all.push(self.string(token)),
            FunctionArgs::TableConstructor(table) => all.push(self.table(table)),
            _ => {}
        }
        all
    }

    fn field(&mut self, table: Expr, name: &TokenReference) -> Expr {
        let name = Kind::Text(Some(self.text(name)));
        Expr {
            line: table.line,
            kind: Kind::Index(Box::new([table, self.node(name)])),
        }
    }

    fn string(&mut self, token: &TokenReference) -> Expr {
        self.line = token.start_position().line();
        let text = match token.token_type() {
            TokenType::StringLiteral { literal, .. } if !literal.contains(['\\', '\n']) => {
                Some(literal.to_string())
            }
            _ => None,
        };
        self.node(Kind::Text(text))
    }

    fn name(&mut self, token: &TokenReference) -> Expr {
        let name = self.text(token);
        let local = self
            .meanings
            .get(&name)
            .and_then(|meanings| meanings.last());
        self.node(local.map_or(Kind::Global(name), |&variable| Kind::Local(variable)))
    }

    fn declare(&mut self, token: &TokenReference) -> Variable {
        let (name, variable) = (self.text(token), self.variables.len());
        self.variables.push(VariableInfo {
            depth: self.depth,
            is_reassigned: false,
            is_volatile: false,
        });
        self.meanings
            .entry(name.clone())
            .or_default()
            .push(variable);
        self.in_scope.push(name);
        variable
    }

    fn declared(&mut self, token: &TokenReference) -> Expr {
        let variable = self.declare(token);
        self.node(Kind::Local(variable))
    }

    fn text(&mut self, token: &TokenReference) -> String {
        self.line = token.start_position().line();
        token.token().to_string()
    }

    fn node(&mut self, kind: Kind) -> Expr {
        self.size += 1;
        Expr {
            kind,
            line: self.line,
        }
    }

    fn reject(&mut self, token: &TokenReference, cause: &str) {
        self.mistake
            .get_or_insert_with(|| Mistake::syntax(token.start_position().line(), cause));
    }
}

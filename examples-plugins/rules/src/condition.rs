//! One CEL expression, with errors that point into it.

use crate::check::{Checker, Fault, Needs};
use cel::common::ast::SourceInfo;
use cel::{Context, Env, ExecutionError, IdedExpr, ResolveResult, Value};

/// Deep enough for any rule that a person can read, and shallow enough for a guest's stack.
const MAX_NESTING: u16 = 32;

pub struct Expression {
    /// Where the expression is in the config.
    place: String,
    expression: IdedExpr,
    source: SourceInfo,
}

impl Expression {
    pub fn compile(
        place: String,
        text: &str,
        env: &Env,
        outline: &serde_json::Value,
        needs: &mut Needs,
    ) -> Result<Self, String> {
        let parser = env.parser().max_recursion_depth(MAX_NESTING);
        let (expression, source) = parser.parse_with_source_info(text).map_err(|errors| {
            let Some(error) = errors.errors.first() else {
                return errors.to_string();
            };
            let [line, column] = [error.pos.0, error.pos.1].map(|n| n.max(1).unsigned_abs() - 1);
            if error.msg.contains("Recursion limit") {
                return format!("{place}: nested or chained more than {MAX_NESTING} deep");
            }
            point_at(&place, text, line, column, &error.msg)
        })?;
        let condition = Self { place, expression, source };
        let mut checker = Checker { env, outline, needs, locals: Vec::new() };
        match checker.check(&condition.expression) {
            Ok(_) => Ok(condition),
            Err(fault) => Err(condition.explain(&fault)),
        }
    }

    /// Tries the condition on made-up variables, and reports what no other values would mend.
    pub fn check_types(&self, context: &Context) -> Result<(), String> {
        match self.resolve(context) {
            result @ (Ok(_)
            | Err(ExecutionError::NoSuchOverload(_) | ExecutionError::UnsupportedBinaryOperator(..))) => {
                self.holds(result).map(drop)
            }
            Err(_) => Ok(()),
        }
    }

    pub fn resolve(&self, context: &Context) -> ResolveResult {
        context.resolve(&self.expression)
    }

    /// Reads its result as a condition, which does not hold if it needs a key that the event's JSON lacks.
    pub fn holds(&self, result: ResolveResult) -> Result<bool, String> {
        let problem = match result {
            Ok(Value::Bool(holds)) => return Ok(holds),
            Err(ExecutionError::NoSuchKey(_) | ExecutionError::IndexOutOfBounds(_)) => return Ok(false),
            Ok(other) => format!("expected true or false, found a {}", other.type_of()),
            Err(error) => error.to_string(),
        };
        Err(self.explain(&Fault(self.expression.id, problem)))
    }

    /// Reads its result as a part of some text. What the event lacks is empty.
    pub fn text(&self, result: ResolveResult) -> Result<String, String> {
        let problem = match result {
            Ok(Value::String(text)) => return Ok(text.to_string()),
            Ok(Value::Bool(value)) => return Ok(value.to_string()),
            Ok(Value::Int(number)) => return Ok(number.to_string()),
            Ok(Value::Float(number)) => return Ok(number.to_string()),
            Ok(Value::Null) | Err(ExecutionError::NoSuchKey(_) | ExecutionError::IndexOutOfBounds(_)) => {
                return Ok(String::new());
            }
            Ok(other) => format!("expected text or a number, found a {}; `join` makes text of a list", other.type_of()),
            Err(error) => error.to_string(),
        };
        Err(self.explain(&Fault(self.expression.id, problem)))
    }

    fn explain(&self, Fault(id, message): &Fault) -> String {
        let text = &self.source.source;
        let offset = self.source.offset_for(*id).map_or(0, |(start, _)| start);
        let before = &text[..text.floor_char_boundary(offset as usize)];
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        point_at(&self.place, text, before.matches('\n').count(), column, message)
    }
}

/// `line` and `column` count from zero.
fn point_at(place: &str, text: &str, line: usize, column: usize, message: &str) -> String {
    let shown = text.lines().nth(line).unwrap_or_default();
    let indent = " ".repeat(column);
    format!("{place}:{}:{}: {message}\n  {shown}\n  {indent}^", line + 1, column + 1)
}

//! What a thread's variables hold at a breakpoint.

use std::fmt;

use dxil::ir::SourceLocation;

use crate::Thread;

/// A thread's arrival at a [breakpoint](crate::Program::with_breakpoints), before the line has run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stop {
    /// Which thread it is.
    pub thread: Thread,
    /// Where it is.
    pub location: SourceLocation,
    /// The names and values of the globals, and then of the function's variables that are in scope, outermost first.
    pub variables: Vec<(String, VariableValue)>,
}

impl Stop {
    /// The innermost variable with this name.
    pub fn variable(&self, name: &str) -> Option<&VariableValue> {
        self.variables.iter().rfind(|it| it.0 == name).map(|it| &it.1)
    }
}

/// It prints as a line for the place, and one for each variable.
impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.thread)?;
        for (name, value) in &self.variables {
            write!(f, "\n  {name} = {value}")?;
        }
        Ok(())
    }
}

/// The value of a variable, or of a member of one. It prints like `[{x: 1.0, y: ?}]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum VariableValue {
    /// It was never written, has been optimised away, or is of a type that has no value to show.
    Unknown,
    /// A truth value.
    Bool(bool),
    /// A signed integer.
    Int(i64),
    /// An unsigned integer.
    Uint(u64),
    /// A float of 16 or 32 bits.
    Float(f32),
    /// A float of 64 bits.
    Double(f64),
    /// The elements of an array.
    Array(Vec<Self>),
    /// The named members of a struct, a vector or a matrix.
    Struct(Vec<(String, Self)>),
}

impl fmt::Display for VariableValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |position| if position == 0 { "" } else { ", " };
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Uint(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
            Self::Array(elements) => {
                f.write_str("[")?;
                for (position, element) in elements.iter().enumerate() {
                    write!(f, "{}{element}", separator(position))?;
                }
                f.write_str("]")
            }
            Self::Struct(members) => {
                f.write_str("{")?;
                for (position, (name, member)) in members.iter().enumerate() {
                    write!(f, "{}{name}: {member}", separator(position))?;
                }
                f.write_str("}")
            }
        }
    }
}

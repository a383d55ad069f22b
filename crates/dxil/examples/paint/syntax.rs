//! The front end: prefix expressions, such as `(* tint (image uv))`, as a tree.

use std::iter::Peekable;

/// An expression. Every value is four floats.
#[derive(Debug)]
pub(crate) enum Expr {
    Number(f32),
    /// A bare name is a call with no arguments.
    Call(String, Vec<Expr>),
}

pub(crate) fn parse(source: &str) -> Result<Expr, String> {
    let spaced = source.replace('(', " ( ").replace(')', " ) ");
    let mut words = spaced.split_whitespace().peekable();
    let program = expr(&mut words)?;
    words.next().map_or(Ok(program), |word| Err(format!("`{word}` follows the end of the program")))
}

fn expr<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Expr, String> {
    match words.next().ok_or("the program ends too soon")? {
        "(" => {
            let function = words.next().ok_or("the program ends too soon")?;
            let mut arguments = Vec::new();
            while words.next_if_eq(&")").is_none() {
                arguments.push(expr(words)?);
            }
            Ok(Expr::Call(function.into(), arguments))
        }
        word => Ok(word.parse().map_or_else(|_| Expr::Call(word.into(), Vec::new()), Expr::Number)),
    }
}

//! `docs/limits.md`, which is made from `src/limits.rs`.

use std::fmt::Write;
use std::{env, fs};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/limits.md");

const INTRODUCTION: &str = "\
# Limits

Input past a limit is refused with an error that names it, unless its row says that a search ends or that text is
truncated. Each is a constant of `dxil::limits`, and a later release may raise it. `cargo xtask bless` makes this
page from `crates/dxil-core/src/limits.rs`.

| Limit | Value | Meaning |
| --- | --- | --- |
";

/// The number that `A` or `A << B` stands for.
fn evaluate(expression: &str) -> u64 {
    let number = |digits: &str| digits.replace('_', "").parse::<u64>().unwrap();
    let (base, shift) = expression.split_once(" << ").unwrap_or((expression, "0"));
    number(base) << number(shift)
}

fn page() -> String {
    let (mut page, mut meaning) = (INTRODUCTION.to_owned(), Vec::new());
    for line in include_str!("../src/limits.rs").lines() {
        if let Some(text) = line.strip_prefix("/// ") {
            meaning.push(text.replace("[`", "`").replace("`]", "`"));
        } else if let Some(constant) = line.strip_prefix("pub const ") {
            let name = constant.split_once(':').unwrap().0;
            let value = match evaluate(constant.split_once("= ").unwrap().1.trim_end_matches(';')) {
                value if value % (1 << 20) == 0 => format!("{} Mi", value >> 20),
                value if value % (1 << 10) == 0 => format!("{} Ki", value >> 10),
                value => value.to_string(),
            };
            writeln!(page, "| `{name}` | {value} | {} |", meaning.join(" ")).unwrap();
            meaning.clear();
        }
    }
    page
}

#[test]
fn the_page_of_limits_is_current() {
    if env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        fs::write(PAGE, page()).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == page(), "run `cargo xtask bless`");
}

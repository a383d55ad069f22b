//! `docs/validation-rules.md`, which is made from the table of rules.

use std::fmt::Write;
use std::{env, fs};

use dxil_validate::Rule;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/validation-rules.md");

const INTRODUCTION: &str = "\
# Validation rules

The errors are those that DXC 1.9 enforces, under DXC's names, misspellings included. See
[Validation](validation.md) for how to run them. `cargo xtask bless` makes this page from
`crates/dxil-validate/src/rule/table.rs`.
";

fn family(rule: Rule) -> &'static str {
    rule.name().split_once('.').unwrap().0
}

fn heading(family: &str) -> &'static str {
    match family {
        "Bitcode" => "Bitcode",
        "Container" => "The container",
        "Decl" => "Declarations",
        "Flow" => "Control flow",
        "Instr" => "Instructions",
        "Meta" => "Metadata",
        "Sm" => "Shader models and stages",
        "Types" => "Types",
        "Runtime" => "Warnings",
        _ => panic!("`{family}` has no heading"),
    }
}

#[test]
fn the_page_of_rules_is_up_to_date() {
    let mut page = INTRODUCTION.to_owned();
    for rules in Rule::ALL.chunk_by(|&a, &b| family(a) == family(b)) {
        let heading = heading(family(rules[0]));
        write!(page, "\n## {heading}\n\n| Rule | Requirement |\n| --- | --- |\n").unwrap();
        for rule in rules {
            writeln!(page, "| `{rule}` | {} |", rule.explanation()).unwrap();
        }
    }
    if env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        fs::write(PAGE, &page).unwrap();
    }
    let stored = fs::read_to_string(PAGE).unwrap();
    assert!(stored.lines().eq(page.lines()), "the page is stale: run `cargo xtask bless`");
}

#[test]
fn a_rule_is_found_by_its_name() {
    for &rule in Rule::ALL {
        assert_eq!(Rule::from_name(&rule.name().to_uppercase()), Some(rule));
        assert_eq!(format!("{rule:?}"), rule.name().replace('.', ""));
    }
}

//! Keeps the op table in step with DXC, and dxil-ops in step with the table.

mod generate;
mod table;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::workspace_root;

const TABLE: &str = "crates/dxil-ops/ops.tsv";
const GENERATED: &str = "crates/dxil-ops/src/generated";

/// Writes the Rust that the table describes, or with `--check` fails if that would change it.
pub(crate) fn gen_ops(args: &[String]) -> Result<()> {
    let check = match args {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("usage: cargo xtask gen-ops [--check]"),
    };
    let text = read(TABLE)?;
    let rows = table::parse(&text).context(TABLE)?;
    for (name, code) in generate::files(&rows)? {
        let path = format!("{GENERATED}/{name}");
        if !read(&path).is_ok_and(|old| old.lines().eq(code.lines())) {
            ensure!(!check, "{path} differs from {TABLE}: run `cargo xtask gen-ops`");
            write(&path, &code)?;
        }
    }
    Ok(())
}

/// Replaces the table's facts with those of a DXC checkout, and keeps its doc lines.
pub(crate) fn import_ops(args: &[String]) -> Result<()> {
    let [checkout] = args else { bail!("usage: cargo xtask import-ops PATH") };
    let scripts = Path::new(checkout).join("utils/hct");
    ensure!(
        scripts.join("hctdb.py").is_file(),
        "{checkout} is not a DXC checkout: it has no utils/hct/hctdb.py"
    );
    let python = if cfg!(windows) { "python" } else { "python3" };
    let output = Command::new(python)
        .arg("-B")
        .arg(workspace_root().join("xtask/src/ops/facts.py"))
        .arg(&scripts)
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {python}"))?;
    ensure!(output.status.success(), "cannot read the op database of {checkout}");

    let old = read(TABLE)?;
    let new = with_docs(&String::from_utf8(output.stdout)?, &old)?;
    if old.lines().eq(new.lines()) {
        println!("{TABLE} is up to date");
        return Ok(());
    }
    let rows = table::parse(&new).context("the imported table")?;
    write(TABLE, &new)?;
    for row in rows.iter().filter(|row| row.doc.is_empty()) {
        println!("{} needs a doc line", row.name);
    }
    println!("then run `cargo xtask gen-ops`");
    Ok(())
}

/// A table of the rows in `facts`, each with the doc line that the table `old` has for its name.
fn with_docs(facts: &str, old: &str) -> Result<String> {
    let rows = table::parse(old).context(TABLE)?;
    let docs: HashMap<_, _> = rows.iter().map(|row| (row.name, row.doc)).collect();
    let mut new = table::COLUMNS.join("\t") + "\n";
    for line in facts.lines() {
        let doc = line.split('\t').nth(1).and_then(|name| docs.get(name));
        new += &format!("{line}\t{}\n", doc.unwrap_or(&""));
    }
    Ok(new)
}

fn read(path: &str) -> Result<String> {
    fs::read_to_string(workspace_root().join(path)).with_context(|| format!("cannot read {path}"))
}

fn write(path: &str, text: &str) -> Result<()> {
    fs::write(workspace_root().join(path), text).with_context(|| format!("cannot write {path}"))?;
    println!("wrote {path}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_keeps_docs_and_a_new_op_must_get_one() {
        let facts = |name: &str, model: &str| {
            format!("\t{name}\tunary\tf32\tvalue: T0\tT0\treadnone\t{model}\t-\tall\t-")
        };
        let header = table::COLUMNS.join("\t");
        let old = format!("{header}\r\n6{}\tOurs.\r\n", facts("FAbs", "6.0"));
        let imported = format!("6{}\n7{}\n", facts("FAbs", "6.1"), facts("Fresh", "6.9"));
        let new = with_docs(&imported, &old).unwrap();
        let rows = table::parse(&new).unwrap();
        assert_eq!((rows[0].model, rows[0].doc), ("6.1", "Ours."));
        assert_eq!(generate::files(&rows).unwrap_err().to_string(), "Fresh has no doc line");
    }

    #[test]
    fn a_short_row_is_located() {
        let text = table::COLUMNS.join("\t") + "\n6\tFAbs\n";
        let error = format!("{:#}", table::parse(&text).unwrap_err());
        assert_eq!(error, "line 2: expected 12 columns with tabs between them, found 2");
    }
}

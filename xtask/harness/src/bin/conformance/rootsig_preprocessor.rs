//! Random conditions, macros and includes come out of our preprocessor as they do out of DXC's.

use std::{fs, io};

use anyhow::{Result, bail};
use dxil::container::Container;
use dxil::rootsig::{Hlsl, RootSignature, Version};

use harness::child::Failure;
use harness::suite::{Rng, Suite, expect, pick};

const TARGET: [&str; 4] = ["-T", "rootsig_1_1", "-E", "RS"];

pub(super) fn run(suite: &Suite) -> Result<()> {
    suite.random_cases("condition", 300, 5_000, |rng| {
        let source = format!(
            "#define TWO 2\n#define SUM 1 + 2\n#define NEG(x) -x\n#if {}\n#define RS \"CBV(b1)\"\n#else\n#define RS \"\"\n#endif",
            condition(rng, 4)
        );
        compare(suite, Hlsl::new("", &source), &source, &[])
    });
    suite.random_cases("macros", 1_000, 20_000, |rng| check_expansion(suite, rng));
    suite.random_cases("includes", 50, 1_000, |rng| check_includes(suite, rng));
    Ok(())
}

fn compare(suite: &Suite, mut hlsl: Hlsl, source: &str, args: &[String]) -> Result<()> {
    let ours = hlsl.parse("RS", Version::V1_1, |path| fs::read_to_string(path));
    match (ours, suite.dxc.compile(source, &[&TARGET.map(String::from), args].concat())) {
        (Ok(ours), Ok(theirs)) => {
            let theirs = RootSignature::from_container(&Container::parse(&theirs)?)?;
            expect(Some(ours.into_signature()), theirs)
                .map_err(|error| error.context(source.to_owned()))
        }
        (Err(_), Err(Failure::Refused(_))) => Ok(()),
        (ours, theirs) => bail!("{source}\nours: {:?}\nDXC: {:?}", ours.err(), theirs.err()),
    }
}

fn condition(rng: &mut Rng, depth: u32) -> String {
    const VALUES: &str = "0,1,2,3u,010,0x10,63,64,0xffffffffffffffff,9223372036854775807,'a',true,\
        TWO,SUM,UNKNOWN,defined TWO,defined(UNKNOWN),__HLSL_VERSION,__SHADER_STAGE_MESH";
    const OPERATORS: &str = "|| && | ^ & == != < > <= >= << >> + - * / %";
    let one_of = |rng: &mut Rng, list: &'static str, by| pick(rng, &Vec::from_iter(list.split(by)));
    let next = |rng: &mut Rng| condition(rng, depth - 1);
    match if depth == 0 { 0 } else { rng.u32(..10) } {
        0 => one_of(rng, VALUES, ',').into(),
        1 => format!("{} {}", one_of(rng, "! - + ~", ' '), next(rng)),
        2 => format!("({} ? {} : {})", next(rng), next(rng), next(rng)),
        3 => format!("NEG({})", rng.u32(..4)),
        4..7 => format!("({} {} {})", next(rng), one_of(rng, OPERATORS, ' '), next(rng)),
        _ => format!("{} {} {}", next(rng), one_of(rng, OPERATORS, ' '), next(rng)),
    }
}

/// An include of a missing file shows the expansion, with its blanks: DXC quotes it, and our reader is asked for it.
fn check_expansion(suite: &Suite, rng: &mut Rng) -> Result<()> {
    let mut source = String::from(
        "#define TEXT(...) #__VA_ARGS__\n#define SHOW(...) TEXT(at __VA_ARGS__ end)\n",
    );
    for (head, parameters) in [
        ("A ", &[][..]),
        ("B ", &[]),
        ("F(x) ", &["x"]),
        ("G(x, y) ", &["x", "y"]),
        ("AF(x, ...) ", &["x", "__VA_ARGS__"]),
    ] {
        source += &format!("#define {head}{}\n", tokens(rng, parameters, true, 2));
    }
    source += &format!("#include SHOW({})\n", tokens(rng, &[], false, 3));

    let mut asked = None;
    let error = Hlsl::new("", &source).parse("RS", Version::V1_1, |path| {
        asked = Some(path.display().to_string());
        Err(io::ErrorKind::NotFound.into())
    });
    let Err(Failure::Refused(message)) = suite.dxc.compile(&source, &TARGET) else {
        bail!("DXC finds the file of\n{source}");
    };
    let first_error = message.lines().find(|line| line.contains("error: ")).unwrap_or_default();
    let theirs = first_error
        .split_once("error: '")
        .and_then(|(_, rest)| rest.strip_suffix("' file not found"));
    // A file's name ends at a quote, and its backslashes become slashes.
    let start = |text: &str| text.split(['\\', '/']).next().map(str::to_owned);
    expect(asked.as_deref().and_then(start), theirs.and_then(start)).map_err(|mismatch| {
        mismatch.context(format!("{source}ours: {:?}\nDXC: {first_error}", error.err()))
    })
}

fn tokens(rng: &mut Rng, parameters: &[&str], is_body: bool, depth: u32) -> String {
    let word = |rng: &mut Rng| match parameters {
        [_, ..] if rng.bool() => pick(rng, parameters),
        _ => pick(rng, &["A", "B", "F", "G", "z", "2", "A", "F"]),
    };
    let mut text = String::new();
    for _ in 0..rng.u32(..4) {
        let inner = |rng: &mut Rng| tokens(rng, parameters, is_body, depth - 1);
        let piece = match rng.u32(..12) {
            0 if depth > 0 => format!("F({})", inner(rng)),
            1 if depth > 0 => format!("G ({},{})", inner(rng), inner(rng)),
            2 if depth > 0 => format!("AF({}, {},{})", inner(rng), inner(rng), inner(rng)),
            3 if depth > 0 => format!("({})", inner(rng)),
            4 if is_body => format!("{}{}{}", word(rng), pick(rng, &["##", " ## "]), word(rng)),
            5 if !parameters.is_empty() && rng.u32(..4) == 0 => {
                format!("#{}", pick(rng, parameters))
            }
            6 => "+".into(),
            _ => word(rng).into(),
        };
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        if rng.bool() || (text.ends_with(is_word) && piece.starts_with(is_word)) {
            text.push(' ');
        }
        text += &piece;
    }
    // For the sake of `1.#INF`, DXC takes a `#` to be part of the number before it.
    text.replace("2#", "2 #")
}

/// Headers of the same names lie in several folders, and each says which it is.
fn check_includes(suite: &Suite, rng: &mut Rng) -> Result<()> {
    const FOLDERS: [&str; 4] = ["main", "main/sub", "first", "second"];
    let root = tempfile::tempdir()?;
    let include = |rng: &mut Rng, level: usize| {
        let (open, close) = pick(rng, &[("\"", "\""), ("\"", "\""), ("\"sub\\", "\""), ("<", ">")]);
        format!("#include {open}{level}.h{close}\n")
    };
    for (number, folder) in FOLDERS.iter().enumerate() {
        fs::create_dir_all(root.path().join(folder))?;
        for level in 0..3 {
            let next = if level < 2 { include(rng, level + 1) } else { String::new() };
            if rng.u32(..3) != 0 {
                let text = format!("#pragma once\n#define L{level} \"{number}\"\n{next}");
                fs::write(root.path().join(format!("{folder}/{level}.h")), text)?;
            }
        }
    }
    let source = include(rng, 0) + "#define RS \"CBV(b\" L0 L1 L2 BASE\")\"";
    let path = |name: &str| root.path().join(name).display().to_string();
    let mut hlsl = Hlsl::new(path("main/m.hlsl"), &source);
    hlsl.define("BASE").add_include_folder(path("first")).add_include_folder(path("second"));
    let args = [
        path("main/m.hlsl"),
        "-DBASE".into(),
        "-I".into(),
        path("first"),
        "-I".into(),
        path("second"),
    ];
    compare(suite, hlsl, &source, &args)
}

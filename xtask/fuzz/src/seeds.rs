//! The seed corpus of each target, taken from folders of shaders.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{env, fs, io};

use dxil::container::{Container, PartKind};
use dxil::pdb::{side_file_container, split};
use dxil::rootsig::RootSignature;

/// Larger files slow every run that picks them, and add little coverage.
const MAX_BYTES: usize = 12 << 10;

pub(crate) fn write(seeds_of: fn(&str, &[u8]) -> Vec<Vec<u8>>) -> io::Result<()> {
    let Some(folders) = env::var_os("DXIL_FUZZ_SEEDS") else { return Ok(()) };
    let mut paths: Vec<_> = env::split_paths(&folders).collect();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                paths.push(entry?.path());
            }
            continue;
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        for seed in seeds_of(&extension, &fs::read(&path)?) {
            if seed.len() <= MAX_BYTES {
                let mut hasher = DefaultHasher::new();
                seed.hash(&mut hasher);
                fs::write(format!("seeds/{:016x}", hasher.finish()), seed)?;
            }
        }
    }
    Ok(())
}

pub(crate) fn container(_: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    Container::has_magic(bytes).then(|| bytes.to_vec()).into_iter().collect()
}

pub(crate) fn bitcode(_: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    let Ok(container) = Container::parse(bytes) else { return Vec::new() };
    let programs = [container.program().ok(), container.debug_program().ok().flatten()];
    programs.iter().flatten().map(|program| program.bitcode().to_vec()).collect()
}

/// PDBs and reflection files, and the PDBs that can be split off containers.
pub(crate) fn pdb(_: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    if let Ok(Some(_)) = side_file_container(bytes) {
        return vec![bytes.to_vec()];
    }
    let files = Container::parse(bytes).ok().and_then(|it| split(&it, None).ok());
    files.map(|files| files.pdb).into_iter().collect()
}

/// Text without its comments, on which mutations would be wasted.
pub(crate) fn text(extension: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    if extension != "ll" {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(bytes);
    let code = text.lines().map(|line| line.split("  ; ").next().unwrap_or_default().trim());
    let lines: Vec<_> = code.filter(|line| !line.is_empty() && !line.starts_with(';')).collect();
    vec![lines.join("\n").into_bytes()]
}

/// Parts, and the text of each case of `cases.jsonl`: bare, as a macro and as a part.
pub(crate) fn root_signature(extension: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    let text = String::from_utf8_lossy(bytes);
    match extension {
        "jsonl" => {
            let cases = text.lines().filter_map(|line| line.split_once(r#""text": ""#));
            let texts = cases.filter_map(|(_, rest)| Some(rest.split_once('"')?.0));
            let forms = texts.flat_map(|text| {
                let part = text.parse::<RootSignature>().and_then(|it| it.to_rts0()).ok();
                let hlsl = format!(
                    "#include \"a\"\n#if defined(A) || (1 + 2 < 4)\n#define B \"{text}\"\n#endif\n\
                     #define F(x, y, ...) #x y ## __VA_ARGS__\n#define RS F(, B)"
                );
                [Some(text.into()), Some(hlsl.into_bytes()), part]
            });
            forms.flatten().collect()
        }
        "hlsl" if text.contains("#define") && text.contains("CBV(") => vec![bytes.to_vec()],
        _ => {
            let part = Container::parse(bytes).ok().and_then(|it| it.part(PartKind::RTS0));
            part.map(|part| part.data().to_vec()).into_iter().collect()
        }
    }
}

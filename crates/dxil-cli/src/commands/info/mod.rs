//! `dxil info`.

mod facts;
mod layout;
mod page;
mod properties;
mod tables;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use dxil::container::{Container, PartKind};
use dxil::ir::{Context, Module};
use dxil::shader::Shader;
use dxil::shader::programs::{main_part, read_main_part};
use serde::Serialize;
use serde_json::Value;

use self::facts::Facts;
use crate::batch::{self, CONTAINERS, Found, Wanted};
use crate::diagnostic::{Rendered, describe, usage_error};
use crate::io::{Input, is_standard_stream, write};
use crate::{json, parallel};

/// PDBs that lie beside their containers would only repeat them.
const CONTAINERS_OR_PDBS: Wanted = Wanted {
    otherwise: Some(&Wanted {
        noun: "containers or PDBs",
        extensions: &["pdb"],
        has_magic: None,
        otherwise: None,
    }),
    ..CONTAINERS
};

/// Show a shader's profile, entry points, signatures, resources, buffer layouts and parts
///
/// The repository's docs/json.md documents the JSON. Later releases only add to it.
/// For several files or a folder, it is one object with a list of `files`.
/// A folder gives its containers, or its PDBs if it has none.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil info shader.dxil
  dxil info shader.dxil --json | jq '.resources[] | {name, register}'
  dxil info build/shaders --json --out-dir build/reflection")]
pub(crate) struct Args {
    /// Containers, PDBs, reflection files, bitcode, text or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// Where to write it, or `-` for standard output
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
    /// Write a file for each input into this folder, with `.txt` or `.json` added to its name
    #[arg(long, value_name = "FOLDER", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
}

/// One of several files, in JSON.
#[derive(Serialize)]
struct FileJson {
    path: String,
    error: Option<Rendered>,
    #[serde(flatten)]
    facts: Facts,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let files = batch::search(&self.paths, &CONTAINERS_OR_PDBS, self.out_dir.as_deref());
        if let Some(folder) = &self.out_dir {
            self.write_each(&files, folder)
        } else if batch::is_one_file(&self.paths) {
            write(&self.output, self.render(&files[0])?)
        } else if self.json {
            self.write_json(&files)
        } else {
            self.write_tables(&files)
        }
    }

    fn render(&self, file: &Found) -> Result<String> {
        let facts = facts(&file.read()?)?;
        Ok(if self.json { json::document(facts) } else { tables::render(&facts) })
    }

    fn write_each(&self, files: &[Found], folder: &Path) -> Result<()> {
        if self.paths.iter().any(|path| is_standard_stream(path)) {
            usage_error("standard input has no file name: give `-o FILE`");
        }
        let extension = if self.json { "json" } else { "txt" };
        let output = |file: &Found| folder.join(&file.relative).with_added_extension(extension);
        let jobs = Vec::from_iter(files.iter().map(|file| (file, output(file))));
        let written = jobs.iter().filter(|(file, _)| !file.is_failure());
        batch::check_outputs(written.map(|(file, output)| (&**output, file.name())))?;
        let errors = parallel::map(&jobs, "read", |(file, output)| {
            let outcome =
                self.render(file).and_then(|text| batch::write_in_folder(output, text.as_bytes()));
            outcome.err().map(|error| describe(&error))
        });
        batch::report(errors.iter().flatten(), files.len())
    }

    fn write_json(&self, files: &[Found]) -> Result<()> {
        let described = parallel::map(files, "read", |file| {
            let (facts, error) = match file.read().and_then(|input| facts(&input)) {
                Ok(facts) => (facts, None),
                Err(error) => (Facts::default(), Some(describe(&error))),
            };
            let described = FileJson { path: json::path(&file.path), error, facts };
            (json::list_item(&described), described.error)
        });
        write(&self.output, json::list_document("files", described.iter().map(|it| &*it.0)))?;
        batch::report(described.iter().filter_map(|it| it.1.as_ref()), files.len())
    }

    fn write_tables(&self, files: &[Found]) -> Result<()> {
        let pages = parallel::map(files, "read", |file| match self.render(file) {
            Ok(page) => Ok(format!("==> {} <==\n{page}", file.name())),
            Err(error) => Err(describe(&error)),
        });
        let good = Vec::from_iter(pages.iter().filter_map(|page| page.as_deref().ok()));
        write(&self.output, good.join("\n"))?;
        batch::report(pages.iter().filter_map(|page| page.as_ref().err()), files.len())
    }
}

fn facts(input: &Input) -> Result<Facts> {
    let (cx, side_file) = (Context::new(), input.side_file()?);
    let input = side_file.as_ref().unwrap_or(input);
    let facts = if input.is_container() {
        container_facts(&cx, &input.container()?)
    } else {
        module_facts(&cx, input.module(&cx)?)
    };
    facts.with_context(|| input.name.clone())
}

/// A container may have no DXIL, if it holds only a root signature or is of Shader Model 5.
fn container_facts(cx: &Context, container: &Container<'_>) -> Result<Facts> {
    if main_part(container) != PartKind::DXIL {
        return side_file_facts(cx, container);
    }
    let shader = container.part(PartKind::DXIL).map(|_| Shader::from_container(cx, container));
    Facts::new(cx, container, shader.transpose()?.as_ref())
}

/// A PDB or a reflection file has a module, but none of the parts that are derived from it.
fn side_file_facts(cx: &Context, container: &Container<'_>) -> Result<Facts> {
    let shader = Shader::from_module(cx, read_main_part(cx, container)?)?;
    let facts = Facts::new(cx, container, Some(&shader))?;
    Ok(Facts { features: json::names!(shader.flags.features()), ..facts })
}

/// Some facts come from container parts, so the module is put in a container, which is not shown.
fn module_facts(cx: &Context, module: Module) -> Result<Facts> {
    let shader = Shader::from_module(cx, module)?;
    let bytes = shader.clone().into_container(cx)?.finish()?;
    let facts = Facts::new(cx, &Container::parse(&bytes)?, Some(&shader))?;
    Ok(Facts { container: Value::Null, ..facts })
}

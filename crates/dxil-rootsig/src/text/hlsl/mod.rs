//! Reads a root signature out of a macro of an HLSL file, with a C preprocessor that follows DXC's.
//!
//! Only directives are run. The code between them cannot change a macro, so it is not expanded.

mod condition;
mod directives;
mod expand;
mod file;
mod includes;
mod lines;
mod macros;
mod mapped;
mod output;

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use typed_arena::Arena;

use self::directives::Preprocessor;
use self::includes::{Files, Loader};
use super::{Parsed, parse};
use crate::{Error, Result, Rule, Version};

/// An HLSL file, with the options that DXC would preprocess it with.
///
/// A [span](crate::Finding::span) may lie in any file that was read. [`locate`](Self::locate) finds it.
///
/// ```
/// use std::io::ErrorKind;
///
/// use dxil_rootsig::{Hlsl, Version};
///
/// let mut hlsl = Hlsl::new("shaders/blur.hlsl", "#include <slots.h>\n#define RS UAV_AT(SLOT)");
/// hlsl.add_include_folder("common").define("SLOT=3");
/// // To read files from the disk, pass `|path| std::fs::read_to_string(path)`.
/// let parsed = hlsl.parse("RS", Version::V1_1, |path| match path.ends_with("common/slots.h") {
///     true => Ok("#define TEXT(x) #x\n#define UAV_AT(n) \"UAV(u\" TEXT(n) \")\"".into()),
///     false => Err(ErrorKind::NotFound.into()),
/// })?;
/// assert_eq!(parsed.signature().to_string(), "UAV(u3)");
/// # Ok::<(), dxil_rootsig::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hlsl {
    /// The main file, and after a parse the others, in the order of their spans.
    sources: Vec<Source>,
    /// A `#define` or an `#undef` for each option.
    prelude: Vec<String>,
    include_folders: Vec<PathBuf>,
}

/// A text that spans may point into. The texts lie end to end, with a gap of one byte.
#[derive(Clone, Debug)]
struct Source {
    path: PathBuf,
    text: String,
    start: usize,
}

/// A span within one file, from [`Hlsl::locate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileSpan<'a> {
    /// The file, as it was found. That of a [`define`](Hlsl::define) is `<command line>`.
    pub path: &'a Path,
    /// The file's whole text.
    pub text: &'a str,
    /// The bytes of that text.
    pub span: Range<usize>,
}

impl Hlsl {
    /// A file with this text. Its includes are looked for beside `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let main = Source { path: path.into(), text: text.into(), start: 0 };
        Self { sources: vec![main], prelude: Vec::new(), include_folders: Vec::new() }
    }

    /// Defines a macro, as `-D` does: `NAME`, which is 1, `NAME=VALUE` or `NAME(x)=VALUE`.
    pub fn define(&mut self, definition: &str) -> &mut Self {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        self.prelude.push(format!("#define {name} {}", value.replace(['\n', '\r'], " ")));
        self
    }

    /// Removes a macro that is predefined or was [defined](Self::define) before, as a C compiler's `-U` does.
    pub fn undefine(&mut self, name: &str) -> &mut Self {
        self.prelude.push(format!("#undef {name}"));
        self
    }

    /// Adds a folder to those that `#include` searches, as `-I` does.
    pub fn add_include_folder(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Preprocesses the file and parses the macro `name`, as `dxc -T rootsig_1_1 -E name` does.
    ///
    /// `read` gives the text of each path at which an included file may be, and is asked once for each. An error of
    /// the kind [`NotFound`](io::ErrorKind::NotFound) moves the search on. The shader chooses the paths, so they
    /// may be absolute or hold `..`.
    ///
    /// # Errors
    ///
    /// As [`Parsed::from_text`]; if there is no such macro; if a directive is malformed or is `#error`; if an
    /// included file cannot be found or read; or if includes or macros go past a limit, as they do in a cycle.
    pub fn parse(
        &mut self,
        name: &str,
        version: Version,
        mut read: impl FnMut(&Path) -> io::Result<String>,
    ) -> Result<Parsed> {
        self.parse_with(name, version, Some(&mut read))
    }

    /// With no `loader`, includes are skipped, and so is all that may depend on them.
    pub(super) fn parse_with(
        &mut self,
        name: &str,
        version: Version,
        loader: Option<&mut Loader<'_>>,
    ) -> Result<Parsed> {
        self.sources.truncate(1);
        let arena = Arena::new();
        let loader = loader.map(|loader| loader as &mut Loader<'_>);
        let files = Files::new(&arena, &mut self.sources, &self.include_folders, loader);
        let mut preprocessor = Preprocessor::new(files);
        let text = preprocessor.run(&self.prelude).and_then(|()| preprocessor.signature_text(name));
        let files = &preprocessor.files;
        let in_source = |error: Error| error.map_spans(|span| files.source_span(span));
        let text = text.map_err(in_source)?;
        let mut parsed = parse::parse(text.as_str(), version)
            .map_err(|error| in_source(text.explain(&error, files)))?;
        for (_, span) in &mut parsed.spans {
            *span = files.source_span(text.origin(span.clone(), files));
        }
        Ok(parsed)
    }

    /// Where a span of the last [`parse`](Self::parse) is. A span in the main file is its own place there.
    pub fn locate(&self, span: Range<usize>) -> Option<FileSpan<'_>> {
        let source =
            self.sources[..self.sources.partition_point(|it| it.start <= span.start)].last()?;
        let span = span.start - source.start..span.end.checked_sub(source.start)?;
        source.text.get(span.clone())?;
        Some(FileSpan { path: &source.path, text: &source.text, span })
    }
}

fn fault(span: Range<usize>, message: impl Into<String>) -> Error {
    Error::spanning(Rule::Preprocessor, span, message)
}

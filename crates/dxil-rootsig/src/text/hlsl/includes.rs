//! The files that have been read, and the search for an included one.

use std::io;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use dxil_core::{Budget, Escaped};
use hashbrown::HashMap;
use typed_arena::Arena;

use super::expand::spend;
use super::lines::{Token, spell, splice_lines};
use super::mapped::MappedText;
use super::{Source, fault};
use crate::{Error, Result, Rule};

pub(super) type Loader<'l> = dyn FnMut(&Path) -> io::Result<String> + 'l;

/// The operand of an `#include`.
pub(super) struct HeaderName {
    pub(super) name: String,
    pub(super) is_angled: bool,
    pub(super) span: Range<usize>,
}

impl HeaderName {
    /// Reads `"name"` or `<name>` at the start of `tokens`.
    pub(super) fn parse(tokens: &[Token<'_>], span: Range<usize>) -> Option<Self> {
        let text = spell(tokens);
        let is_angled = text.starts_with('<');
        let (open, close) = if is_angled { ('<', '>') } else { ('"', '"') };
        let (name, _) = text.strip_prefix(open)?.split_once(close)?;
        // As in DXC, a backslash separates folders on any host.
        Some(Self { name: name.replace('\\', "/"), is_angled, span }).filter(|_| !name.is_empty())
    }
}

/// A file is known by its position in `sources`. Its spliced text starts at the same place as its source.
pub(super) struct Files<'a> {
    /// Holds the spliced files, and the tokens that macros make.
    pub(super) arena: &'a Arena<MappedText>,
    sources: &'a mut Vec<Source>,
    spliced: Vec<&'a MappedText>,
    folders: &'a [PathBuf],
    loader: Option<&'a mut Loader<'a>>,
    /// The file at each path that has been tried, if there is one.
    tried: HashMap<PathBuf, Option<usize>>,
    /// Each file by its path without `.` and `..`, so that two spellings are one file.
    found: HashMap<PathBuf, usize>,
    /// The files that are being run, outermost first.
    pub(super) open: Vec<usize>,
    pub(super) budget: Budget,
    /// Whether any file names `__COUNTER__`.
    pub(super) has_counter: bool,
}

impl<'a> Files<'a> {
    /// `sources` holds the main file.
    pub(super) fn new(
        arena: &'a Arena<MappedText>,
        sources: &'a mut Vec<Source>,
        folders: &'a [PathBuf],
        loader: Option<&'a mut Loader<'a>>,
    ) -> Self {
        let found = HashMap::from_iter([(simplified(&sources[0].path), 0)]);
        let (spliced, tried, open) = Default::default();
        let budget = Budget::for_macros();
        let mut files = Self {
            arena,
            sources,
            spliced,
            folders,
            loader,
            tried,
            found,
            open,
            budget,
            has_counter: false,
        };
        files.splice_last();
        files
    }

    pub(super) fn add(&mut self, path: PathBuf, text: String) -> usize {
        let start = self.sources.last().map_or(0, |last| last.start + last.text.len() + 1);
        self.sources.push(Source { path, text, start });
        self.splice_last();
        self.sources.len() - 1
    }

    fn splice_last(&mut self) {
        let text = &self.sources[self.spliced.len()].text;
        let spliced = &*self.arena.alloc(splice_lines(text));
        self.budget.earn(text.len());
        self.has_counter |= spliced.text.contains("__COUNTER__");
        self.spliced.push(spliced);
    }

    pub(super) fn get(&self, file: usize) -> (&Source, &'a MappedText) {
        (&self.sources[file], self.spliced[file])
    }

    pub(super) fn can_read(&self) -> bool {
        self.loader.is_some()
    }

    /// Searches as DXC does: for a name in quotes, beside each open file from the innermost out, and then for any
    /// name in the include folders.
    pub(super) fn find(&mut self, header: &HeaderName) -> Result<Option<usize>> {
        let includers = if header.is_angled { &[] } else { &self.open[..] };
        let beside = includers
            .iter()
            .rev()
            .map(|&file| self.sources[file].path.parent().unwrap_or(Path::new("")));
        let mut paths = Vec::new();
        for folder in beside.chain(self.folders.iter().map(PathBuf::as_path)) {
            spend(&mut self.budget, folder.as_os_str().len() + header.name.len(), &header.span)?;
            paths.push(folder.join(&header.name));
        }
        if Path::new(&header.name).is_absolute() {
            paths = vec![header.name.clone().into()];
        }
        for path in paths {
            let file = match self.tried.get(&path) {
                Some(&file) => file,
                None => self.read(&path, header)?,
            };
            self.tried.insert(path, file);
            if file.is_some() {
                return Ok(file);
            }
        }
        Ok(None)
    }

    fn read(&mut self, path: &Path, header: &HeaderName) -> Result<Option<usize>> {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};

        let Some(loader) = &mut self.loader else { return Ok(None) };
        let text = match loader(path) {
            Ok(text) => text,
            Err(error) if matches!(error.kind(), NotFound | IsADirectory | NotADirectory) => {
                return Ok(None);
            }
            Err(error) => {
                let context =
                    format!("cannot include {}: ", Escaped(path.as_os_str().as_encoded_bytes()));
                return Err(
                    Error::wrap(Rule::Preprocessor, &context, error).at(header.span.clone())
                );
            }
        };
        // Behind a symbolic link, `..` may lead to another file than it seems to.
        let key = simplified(path);
        if let Some(&file) = self.found.get(&key).filter(|&&file| self.sources[file].text == text) {
            spend(&mut self.budget, text.len() / REREAD_BYTES_PER_STEP, &header.span)?;
            return Ok(Some(file));
        }
        let file = self.add(path.to_owned(), text);
        self.found.insert(key, file);
        Ok(Some(file))
    }

    pub(super) fn not_found(&self, header: &HeaderName) -> Error {
        let place = match (header.is_angled, self.folders.is_empty()) {
            (true, true) => "a name in `<>` needs an include folder (`-I`)",
            (true, false) => "it is in no include folder",
            (false, true) => "it is not beside this file, and no include folder (`-I`) is given",
            (false, false) => "it is neither beside this file nor in an include folder",
        };
        fault(
            header.span.clone(),
            format!("cannot find {}: {place}", crate::text::quoted(&header.name)),
        )
    }

    /// The file that holds a place.
    pub(super) fn at(&self, place: usize) -> usize {
        self.sources.partition_point(|it| it.start <= place) - 1
    }

    /// Turns a span within one spliced file into one of its source.
    pub(super) fn source_span(&self, span: Range<usize>) -> Range<usize> {
        let (source, spliced) = self.get(self.at(span.start));
        let [first, last] = spliced.ends(span.start - source.start..span.end - source.start);
        source.start + first.start..source.start + last.end
    }
}

/// Reading a file again and comparing it costs far less for each byte than running it.
const REREAD_BYTES_PER_STEP: usize = 64;

fn simplified(path: &Path) -> PathBuf {
    let mut simple = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if simple.file_name().is_some() => _ = simple.pop(),
            other => simple.push(other),
        }
    }
    simple
}

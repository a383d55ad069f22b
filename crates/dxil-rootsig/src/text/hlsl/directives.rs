//! Runs the directives of a file and of those that it includes, which leaves the macros as they are at its end.

use std::rc::Rc;

use dxil_core::Escaped;
use dxil_core::limits::MAX_NESTING;
use hashbrown::{HashMap, HashSet};

use super::condition::Condition;
use super::expand::{Expander, spend};
use super::fault;
use super::file::{Code, Directive, File};
use super::includes::{Files, HeaderName};
use super::lines::{Lines, Token, spell};
use super::macros::{Definition, Macro, Macros, macro_name};
use crate::text::quoted;
use crate::{Error, Result, Rule};

const MAIN_FILE: usize = 0;

pub(super) struct Preprocessor<'a> {
    pub(super) files: Files<'a>,
    pub(super) macros: Macros<'a>,
    scanned: HashMap<usize, Rc<File<'a>>>,
    /// The files that have said `#pragma once`.
    once: HashSet<usize>,
    /// Whether an include has been skipped, for want of a way to read it.
    pub(super) has_skipped: bool,
    /// The values of `__COUNTER__` and `__LINE__`.
    pub(super) counter: usize,
    line: usize,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(files: Files<'a>) -> Self {
        let (macros, scanned, once) = Default::default();
        Self { files, macros, scanned, once, has_skipped: false, counter: 0, line: 0 }
    }

    /// Runs each directive of `prelude`, and then the main file.
    pub(super) fn run(&mut self, prelude: &[String]) -> Result<()> {
        for directive in prelude {
            let file = self.files.add("<command line>".into(), directive.clone());
            self.run_file(file)?;
        }
        self.run_file(MAIN_FILE)
    }

    fn expander(&mut self, input: Vec<Token<'a>>) -> Expander<'_, 'a> {
        Expander::new(&self.macros, &mut self.files, &mut self.counter, self.line, input)
    }

    fn scan(&mut self, id: usize) -> Result<Rc<File<'a>>> {
        if let Some(file) = self.scanned.get(&id) {
            return Ok(file.clone());
        }
        let (source, spliced) = self.files.get(id);
        let file = Rc::new(File::scan(&source.text, spliced, source.start)?);
        self.scanned.insert(id, file.clone());
        Ok(file)
    }

    fn run_file(&mut self, id: usize) -> Result<()> {
        let file = self.scan(id)?;
        self.files.open.push(id);
        // What `#line` adds to the number of each line.
        let mut line_shift = 0usize;
        let mut position = 0;
        while let Some(directive) = file.directives.get(position) {
            self.count_code(directive.code_before)?;
            self.start(directive, line_shift)?;
            match directive.name.text {
                "if" | "ifdef" | "ifndef" => {
                    position = self.choose_branch(&file, position, line_shift)?
                }
                // The branch that was taken ends here.
                "elif" | "else" => position = self.skip_to_end(&file, position)?,
                "endif" | "warning" => {}
                "define" => {
                    let definition = Definition::parse(directive, self.line)?;
                    self.macros.0.insert(definition.name.text, Macro::Defined(definition));
                }
                "undef" => {
                    let name = macro_name(directive)?.text;
                    self.macros.0.insert(name, Macro::Removed(directive.span.clone()));
                }
                "include" => self.include(directive)?,
                // DXC acts on no other pragma here, not even `push_macro`.
                "pragma" => {
                    if directive.operands.first().is_some_and(|it| it.text == "once") {
                        self.once.insert(id);
                    }
                }
                "error" => {
                    let text = quoted(format!("#error {}", spell(&directive.operands)).trim_end());
                    let message = format!("the file stops at {text}");
                    return Err(Error::spanning(Rule::Syntax, directive.span.clone(), message));
                }
                _ => line_shift = self.next_line(directive)?.wrapping_sub(directive.line + 1),
            }
            position += 1;
        }
        self.count_code(file.last_code)?;
        self.files.open.pop();
        Ok(())
    }

    fn start(&mut self, directive: &Directive<'a>, line_shift: usize) -> Result<()> {
        self.line = directive.line.wrapping_add(line_shift);
        spend(&mut self.files.budget, directive.span.len(), &directive.span)
    }

    /// Expands code for its one effect on the directives, which is to step `__COUNTER__`.
    fn count_code(&mut self, (text, start): Code<'a>) -> Result<()> {
        if !self.files.has_counter {
            return Ok(());
        }
        spend(&mut self.files.budget, text.len(), &(start..start))?;
        let (mut lines, mut tokens) = (Lines::new(text, start), Vec::new());
        while lines.next_into(&mut tokens)? {}
        // A call that is malformed, or has a directive among its arguments, is no fault of the signature.
        match self.expander(tokens).rest() {
            Err(error) if error.kind() == Rule::Limit => Err(error),
            _ => Ok(()),
        }
    }

    /// The position of the branch whose condition is the first to hold, or else of the `#endif`.
    fn choose_branch(
        &mut self,
        file: &File<'a>,
        mut position: usize,
        line_shift: usize,
    ) -> Result<usize> {
        loop {
            let branch = &file.directives[position];
            match self.holds(branch)? {
                Some(true) => return Ok(position),
                Some(false) => position = branch.next_branch,
                None => return self.mark_unknown(file, position),
            }
            self.start(&file.directives[position], line_shift)?;
        }
    }

    fn skip_to_end(&mut self, file: &File<'a>, mut position: usize) -> Result<usize> {
        while let branch = &file.directives[position]
            && branch.name.text != "endif"
        {
            spend(&mut self.files.budget, 1, &branch.span)?;
            position = branch.next_branch;
        }
        Ok(position)
    }

    /// Gives `None` for a condition that an include which was skipped might decide.
    fn holds(&mut self, branch: &Directive<'a>) -> Result<Option<bool>> {
        let (holds, has_unknown_name) = match branch.name.text {
            "else" | "endif" => return Ok(Some(true)),
            "ifdef" | "ifndef" => {
                let is_defined = self.macros.is_defined(macro_name(branch)?.text);
                (
                    Ok((is_defined == Some(true)) == (branch.name.text == "ifdef")),
                    is_defined.is_none(),
                )
            }
            _ => {
                let mut condition =
                    Condition::new(self.expander(branch.operands.clone()), branch.span.clone());
                (condition.holds(), condition.has_unknown_name)
            }
        };
        if has_unknown_name && self.has_skipped { Ok(None) } else { holds.map(Some) }
    }

    /// Skips the rest of a conditional that cannot be decided, and forgets each macro that it might change.
    fn mark_unknown(&mut self, file: &File<'a>, position: usize) -> Result<usize> {
        let (span, end) = (&file.directives[position].span, self.skip_to_end(file, position)?);
        for directive in &file.directives[position..end] {
            if let ("define" | "undef", Some(name)) =
                (directive.name.text, directive.operands.first())
            {
                self.macros.0.insert(name.text, Macro::Unknown(span.clone()));
            }
        }
        Ok(end)
    }

    fn include(&mut self, directive: &Directive<'a>) -> Result<()> {
        if !self.files.can_read() {
            self.has_skipped = true;
            return Ok(());
        }
        let span = directive.span.clone();
        let mut header = HeaderName::parse(&directive.operands, span.clone());
        if header.is_none() {
            header =
                HeaderName::parse(&self.expander(directive.operands.clone()).rest()?, span.clone());
        }
        let header = header.ok_or_else(|| {
            fault(span.clone(), "`#include` needs a file's name in quotes or `<>`")
        })?;
        let Some(id) = self.files.find(&header)? else { return Err(self.files.not_found(&header)) };
        if self.once.contains(&id) {
            return Ok(());
        }
        if self.files.open.len() >= MAX_NESTING as usize {
            let mut message = format!("includes nest more than {MAX_NESTING} deep");
            if self.files.open.contains(&id) {
                let path = Escaped(self.files.get(id).0.path.as_os_str().as_encoded_bytes());
                message +=
                    &format!(": {path} includes itself, and needs a guard or `#pragma once`");
            }
            return Err(Error::spanning(Rule::Limit, span, message));
        }
        self.run_file(id)
    }

    /// The number that `#line 12` or `# 12` gives the next line. No other directive is left.
    fn next_line(&mut self, directive: &Directive<'a>) -> Result<usize> {
        let span = directive.span.clone();
        if directive.name.text != "line" {
            let unknown =
                |_| fault(span, format!("there is no directive {}", quoted(directive.name.text)));
            return directive.name.text.parse().map_err(unknown);
        }
        let number = self.expander(directive.operands.clone()).next()?;
        number
            .and_then(|it| it.text.parse().ok())
            .ok_or_else(|| fault(span, "`#line` needs a number"))
    }
}

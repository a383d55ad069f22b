//! Loads a module from a container, one of its parts, bitcode or text.

use anyhow::{Context as _, Result, ensure};
use dxil::container::Program;
use dxil::ir::{Context, Module, bitcode, text};
use dxil::shader::Shader;

use crate::diagnostic::Diagnostic;
use crate::io::Input;

impl Input {
    /// The input's module: for a container, its DXIL part. A syntax error in text is shown with its line.
    pub(crate) fn module(&self, cx: &Context) -> Result<Module> {
        let bytes = if self.is_container() {
            self.container()?.program().with_context(|| self.name.clone())?.bitcode()
        } else if self.is_bitcode() {
            &self.bytes
        } else if let Ok(part) = Program::parse(&self.bytes) {
            part.bitcode()
        } else {
            return self.parse_text(cx, text::parse);
        };
        bitcode::read(cx, bytes).with_context(|| self.name.clone())
    }

    /// The shader that the input holds, including a container's other parts.
    pub(crate) fn shader(&self, cx: &Context) -> Result<Shader> {
        let shader = match self.is_container() {
            true => Shader::from_container(cx, &self.container()?),
            false => Shader::from_module(cx, self.module(cx)?),
        };
        shader.with_context(|| self.name.clone())
    }

    /// Runs the IR verifier if the input is text, and shows its error with the line.
    pub(crate) fn verify_text(&self) -> Result<()> {
        let is_binary =
            self.is_container() || self.is_bitcode() || Program::parse(&self.bytes).is_ok();
        if !is_binary {
            self.parse_text(&Context::new(), text::parse_and_verify)?;
        }
        Ok(())
    }

    fn parse_text(
        &self,
        cx: &Context,
        parse: fn(&Context, &str) -> Result<Module, dxil::ir::Error>,
    ) -> Result<Module> {
        let source = self.text().context("expected a container, bitcode or text")?;
        ensure!(!source.trim().is_empty(), "{} is empty", self.name);
        parse(cx, &source).map_err(|error| {
            Diagnostic::error(error.message()).at(error.span()).fail(&self.name, &source).into()
        })
    }
}

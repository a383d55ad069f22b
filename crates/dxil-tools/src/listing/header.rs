//! Reading back what the comments above a listing's module say about its container.

use dxil_container::Container;
use dxil_core::Escaped;
use dxil_interface::{Result, invalid};
use dxil_shader::Shader;

pub(super) const HASH_LABEL: &str = "shader hash:";
pub(super) const SUBOBJECTS_TITLE: &str = "Subobjects:";

/// The comments above the module of a listing. They show parts that the module does not hold, so that a tool can
/// tell what assembling it would lose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    /// Without the `;`.
    lines: Vec<&'a str>,
}

impl<'a> Header<'a> {
    /// The header of a listing. Text that is not a listing has an empty one.
    pub fn of(listing: &'a str) -> Self {
        let is_above =
            |line: &&str| !["target ", "define ", "!"].iter().any(|it| line.starts_with(it));
        let above = listing.lines().map(str::trim).take_while(is_above);
        Self { lines: above.filter_map(|line| line.strip_prefix(';')).collect() }
    }

    /// Checks that the shader which was made of the listing has subobjects, if the listing shows any.
    ///
    /// # Errors
    ///
    /// If it has none. [`Shader::read_parts`] takes them from the container.
    pub fn check_subobjects(&self, shader: &Shader) -> Result<()> {
        if self.shows_subobjects() && shader.subobjects.is_empty() {
            return Err(invalid!(
                "the listing has its subobjects only as comments, so they would be lost"
            ));
        }
        Ok(())
    }

    /// Whether the listing is of this container. The hashes are compared, or all the tables before validator 1.5,
    /// where there is no hash.
    pub fn is_from(&self, container: &Container<'_>) -> bool {
        match (self.hash(), container.shader_hash().ok().flatten()) {
            (Some(own), Some(hash)) => own.split(' ').next() == Some(&hash.digest().to_string()),
            (None, None) => super::of_container(container)
                .is_ok_and(|listing| self.lines.ends_with(&Header::of(&listing).lines)),
            _ => false,
        }
    }

    /// The comments about the container that this header has and `relisted`, of the same module, lacks.
    pub fn missing_from(&self, relisted: &Header<'_>) -> String {
        let mut text = String::new();
        if let Some(hash) = self.hash().filter(|_| relisted.hash().is_none()) {
            text += &format!("; {HASH_LABEL} {}\n", Escaped(hash));
        }
        if self.shows_subobjects() && !relisted.shows_subobjects() {
            text += &format!(";\n; {SUBOBJECTS_TITLE}\n;\n");
            text.extend(self.subobjects().map(|line| format!(";{}\n", Escaped(line))));
        }
        text
    }

    fn hash(&self) -> Option<&'a str> {
        self.lines.iter().find_map(|line| Some(line.trim_start().strip_prefix(HASH_LABEL)?.trim()))
    }

    fn shows_subobjects(&self) -> bool {
        self.subobjects().next().is_some()
    }

    fn subobjects(&self) -> impl Iterator<Item = &'a str> {
        let table = self.lines.iter().skip_while(|line| line.trim() != SUBOBJECTS_TITLE).skip(1);
        table.copied().skip_while(|line| line.is_empty()).take_while(|line| line.contains(" = {"))
    }
}

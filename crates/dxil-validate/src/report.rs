//! The result of validation: findings, and the report that holds them.

use std::fmt;

use dxil_core::{Severity, limits};
use dxil_ir::SourceLocation;

use crate::Rule;

/// All that validation found, in a stable order. It prints as its findings, one after another.
#[derive(Clone, PartialEq, Eq)]
#[must_use = "a report says whether the shader is valid"]
pub struct Report {
    findings: Vec<Finding>,
    text_bytes: usize,
    has_error: bool,
}

impl Report {
    pub(crate) fn of(findings: impl IntoIterator<Item = Finding>) -> Self {
        let mut report = Self { findings: Vec::new(), text_bytes: 0, has_error: false };
        report.extend(findings);
        report
    }

    /// Whether Microsoft's validator would accept the shader: there is no error, whatever the warnings.
    pub fn is_valid(&self) -> bool {
        !self.has_error
    }

    /// The errors and the warnings.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings that make the shader invalid.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| finding.severity() == Severity::Error)
    }

    /// The findings that do not.
    pub fn warnings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| finding.severity() == Severity::Warning)
    }

    /// Whether any finding is of this rule.
    pub fn breaks(&self, rule: Rule) -> bool {
        self.findings.iter().any(|finding| finding.rule() == rule)
    }

    /// Whether the findings reached [`limits::MAX_REPORT_BYTES`], after which only a first error was kept.
    pub fn is_truncated(&self) -> bool {
        self.text_bytes >= limits::MAX_REPORT_BYTES
    }

    pub(crate) fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.push(finding);
        }
    }

    pub(crate) fn push(&mut self, finding: Finding) {
        let texts = [&finding.0.subject, &finding.0.function, &finding.0.instruction];
        let texts = texts.into_iter().flatten().chain([&finding.0.message]);
        let texts = texts.chain(finding.source().map(|source| &source.file));
        self.text_bytes += size_of::<Details>() + texts.map(String::len).sum::<usize>();
        let excerpt = finding.source().and_then(|source| source.excerpt.as_ref());
        self.text_bytes += excerpt.map_or(0, |excerpt| excerpt.text().len());
        self.has_error |= finding.severity() == Severity::Error;
        self.findings.push(finding);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, finding) in self.findings.iter().enumerate() {
            write!(f, "{}{finding}", if index == 0 { "" } else { "\n" })?;
        }
        if self.is_truncated() {
            f.write_str("\nthere are more findings than can be shown")?;
        }
        Ok(())
    }
}

/// The same as `Display`, because `unwrap` and a failing `main` show this form.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.findings.is_empty() { f.write_str("no findings") } else { write!(f, "{self}") }
    }
}

impl std::error::Error for Report {}

/// One place where a rule is broken. Its text holds no control characters from the shader.
///
/// It prints as a line with the rule and the message, and an indented line for each thing known of the place:
///
/// ```text
/// error[Instr.NoUDivByZero]: the divisor is 0
///   at blur.hlsl:12:20
///     12 |     total = weight / 0;
///        |                    ^
///   in @main: %5 = udiv i32 %4, 0
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding(pub(crate) Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Details {
    pub(crate) rule: Rule,
    pub(crate) message: String,
    pub(crate) subject: Option<String>,
    pub(crate) function: Option<String>,
    pub(crate) instruction: Option<String>,
    pub(crate) source: Option<SourceLocation>,
}

impl Finding {
    #[cold]
    pub(crate) fn new(rule: Rule, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details {
            rule,
            message,
            subject: None,
            function: None,
            instruction: None,
            source: None,
        }))
    }

    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.subject = Some(subject.to_string());
        self
    }

    /// The rule that is broken.
    pub fn rule(&self) -> Rule {
        self.0.rule
    }

    /// The rule's severity.
    pub fn severity(&self) -> Severity {
        self.0.rule.severity()
    }

    /// What is wrong here, and what would be right.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The resource, signature element, entry point, variable or part at fault: ``SRV `albedo` ``.
    pub fn subject(&self) -> Option<&str> {
        self.0.subject.as_deref()
    }

    /// The name of the function at fault, or of the one that holds the instruction.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The instruction at fault, as the module's listing has it.
    pub fn instruction(&self) -> Option<&str> {
        self.0.instruction.as_deref()
    }

    /// Where the instruction comes from, if there is debug info.
    pub fn source(&self) -> Option<&SourceLocation> {
        self.0.source.as_ref()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.severity(), self.0.rule, self.0.message)?;
        if let Some(source) = &self.0.source {
            write!(f, "\n  at {source:#}")?;
        }
        if let Some(subject) = &self.0.subject {
            write!(f, "\n  in {subject}")?;
        }
        if let Some(function) = &self.0.function {
            write!(f, "\n  in @{function}")?;
        }
        if let Some(instruction) = &self.0.instruction {
            write!(f, ": {instruction}")?;
        }
        Ok(())
    }
}

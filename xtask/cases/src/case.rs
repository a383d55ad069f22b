//! A WGSL file with its settings, inputs and expected results in comments, as `testdata/wgsl/README.md`
//! describes them.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use dxil::ShaderModel;
use dxil_naga::v31::naga::{
    BinaryOperator, Expression, Handle, ImageClass, Module, RelationalFunction, Scalar, Type,
    TypeInner,
};

use crate::Entry;
use crate::values::{self, Number};

/// The words of one kind of comment, by name. Comments with the same name are concatenated.
type Words<'a> = BTreeMap<&'a str, Vec<&'a str>>;

/// The bytes that a run left in each buffer, texture and render target, by name.
pub type Results = BTreeMap<String, Vec<u8>>;

pub struct Case<'a> {
    /// A compute shader; a vertex and a fragment shader; or a mesh and a fragment shader, maybe after a task shader.
    pub entries: Vec<Entry>,
    settings: Words<'a>,
    inputs: Words<'a>,
    outputs: Words<'a>,
}

impl<'a> Case<'a> {
    /// The comments alone, of a shader in another language. It has no entries, and so no [`module`](Self::module).
    pub fn without_wgsl(text: &'a str) -> Self {
        let comments = |marker| {
            let mut found = Words::new();
            let split = |line: &'a str| line.split_once(marker)?.1.split_once(':');
            for (name, words) in text.lines().filter_map(split) {
                found.entry(name).or_default().extend(words.split_whitespace());
            }
            found
        };
        let [settings, inputs, outputs] = ["// set ", "// in ", "// out "].map(comments);
        Self { entries: Vec::new(), settings, inputs, outputs }
    }

    pub fn parse(text: &'a str) -> Result<Self> {
        let Self { settings, inputs, outputs, .. } = Self::without_wgsl(text);
        let mut entries = Entry::all("case", text)?;
        if settings.contains_key("classify") {
            let [entry] = &mut entries[..] else { bail!("`classify` is for a compute shader") };
            classify(&mut Rc::get_mut(&mut entry.source).context("the source is shared")?.module);
        }
        if let [.., vertex, fragment] = &mut entries[..] {
            vertex.fragment = Some(fragment.stage_and_name().1.to_owned());
        }
        for pair in settings.get("overrides").into_iter().flatten() {
            let (key, value) = pair.split_once('=').context("an override is KEY=VALUE")?;
            for entry in &mut entries {
                entry.overrides.insert(key.to_owned(), value.parse()?);
            }
        }
        ensure!(!entries.is_empty() && !outputs.is_empty(), "the case runs or expects nothing");
        Ok(Self { entries, settings, inputs, outputs })
    }

    pub fn module(&self) -> &Module {
        &self.entries[0].source.module
    }

    pub fn lowest_model(&self) -> Result<ShaderModel> {
        let highest = |model: ShaderModel, entry: &Entry| Ok(model.max(entry.lowest_model()?));
        self.entries.iter().try_fold(ShaderModel::V6_0, highest)
    }

    pub fn has(&self, setting: &str) -> bool {
        self.settings.contains_key(setting)
    }

    pub fn words(&self, setting: &str) -> &[&'a str] {
        self.settings.get(setting).map_or(&[], Vec::as_slice)
    }

    /// The numbers among a setting's words, and `defaults` for those that it leaves out.
    pub fn numbers<T: FromStr, const N: usize>(
        &self,
        setting: &str,
        mut defaults: [T; N],
    ) -> [T; N] {
        let given = self.words(setting).iter().filter_map(|word| word.parse().ok());
        for (number, given) in defaults.iter_mut().zip(given) {
            *number = given;
        }
        defaults
    }

    /// What `name` holds at the start. If only its result is stated, filler of that size.
    pub fn input(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let bytes =
            |words: &Vec<_>| values::bytes(words, self.number(name)).context(name.to_owned());
        match (self.inputs.get(name), self.outputs.get(name)) {
            (Some(words), _) => bytes(words).map(Some),
            (None, Some(words)) => Ok(Some(vec![values::FILLER; bytes(words)?.len()])),
            (None, None) => Ok(None),
        }
    }

    pub fn check(&self, results: &Results) -> Result<()> {
        let [tolerance] = self.numbers("tolerance", [0.0]);
        for (&name, words) in &self.outputs {
            let actual = results.get(name).with_context(|| format!("nothing writes `{name}`"))?;
            values::check(actual, words, self.number(name), tolerance)
                .with_context(|| format!("`{name}`"))?;
        }
        Ok(())
    }

    /// The initial value type of `name`. A type name in the list changes it.
    fn number(&self, name: &str) -> Number {
        if self.entries.is_empty() {
            return Number(Scalar::F32);
        }
        let variable = name.split('[').next();
        let mut globals = self.module().global_variables.iter().map(|(_, global)| global);
        let global = globals.find(|global| global.name.as_deref() == variable);
        let scalar = global.and_then(|global| first_scalar(self.module(), global.ty));
        Number(scalar.unwrap_or(Scalar::F32))
    }
}

/// Turns each `x != y` into naga's `IsNan` of `x`, and each `x == y` into its `IsInf`. WGSL has neither.
fn classify(module: &mut Module) {
    for (_, expression) in module.entry_points[0].function.expressions.iter_mut() {
        let Expression::Binary { op, left: argument, .. } = *expression else { continue };
        let fun = match op {
            BinaryOperator::NotEqual => RelationalFunction::IsNan,
            BinaryOperator::Equal => RelationalFunction::IsInf,
            _ => continue,
        };
        *expression = Expression::Relational { fun, argument };
    }
}

fn first_scalar(module: &Module, ty: Handle<Type>) -> Option<Scalar> {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
            first_scalar(module, base)
        }
        TypeInner::Struct { ref members, .. } => first_scalar(module, members.first()?.ty),
        TypeInner::Atomic(scalar) => Some(scalar),
        TypeInner::Image { class: ImageClass::Storage { format, .. }, .. } => Some(format.into()),
        TypeInner::Image { class: ImageClass::Sampled { kind, .. }, .. } => {
            Some(Scalar { kind, width: 4 })
        }
        ref inner => inner.scalar(),
    }
}

//! Type annotations as metadata, read and written.

use dxil_core::{ComponentType, Escaped, InterpolationMode};
use dxil_ir::{Context, Metadata, Module, TypeKind};

use super::{
    FieldAnnotation, FunctionAnnotation, Matrix, Orientation, ParameterAnnotation, Qualifier,
    StructAnnotation, TemplateArgument, TypeAnnotations,
};
use crate::budget::Budget;
use crate::error::{Error, Result, malformed};
use crate::metadata::name::TYPE_ANNOTATIONS as NAME;
use crate::metadata::record::{Field, numbers};

/// The first operand of a list, which says what the list annotates.
mod list {
    pub(super) const STRUCTS: u32 = 0;
    pub(super) const FUNCTIONS: u32 = 1;
}

/// The tags of a field.
mod tag {
    pub(super) const MATRIX: u32 = 2;
    pub(super) const OFFSET: u32 = 3;
    pub(super) const SEMANTIC: u32 = 4;
    pub(super) const INTERPOLATION: u32 = 5;
    pub(super) const NAME: u32 = 6;
    pub(super) const COMPONENT: u32 = 7;
    pub(super) const PRECISE: u32 = 8;
    pub(super) const USED: u32 = 9;
    pub(super) const RESOURCE_PROPERTIES: u32 = 10;
    pub(super) const BIT_FIELDS: u32 = 11;
    pub(super) const BIT_WIDTH: u32 = 12;
    pub(super) const VECTOR_LEN: u32 = 13;
}

/// The one known tag of a struct, and the kinds of argument under it.
mod template {
    pub(super) const ARGUMENTS: u32 = 0;
    pub(super) const TYPE: u32 = 0;
    pub(super) const INTEGER: u32 = 1;
}

type Operand = Option<Metadata>;

impl TypeAnnotations {
    /// Reads a module's `!dx.typeAnnotations`. A module without it has no annotations.
    ///
    /// # Errors
    ///
    /// If a node has the wrong form, or does not have an entry for each field or parameter of its type.
    pub fn read(cx: &Context, module: &Module) -> Result<Self> {
        let mut reader = Reader { cx, module, budget: Budget::new() };
        let mut annotations = Self::new();
        for &list in module.named_metadata(NAME).unwrap_or_default() {
            reader
                .list(list, &mut annotations)
                .map_err(|error| error.within(format_args!("`!{NAME}`")))?;
        }
        Ok(annotations)
    }

    /// Sets the module's `!dx.typeAnnotations`, or removes it if there is nothing to say. Functions that
    /// the module does not have are left out.
    ///
    /// All else is written, so for a module that is to be validated, [`restrict_to`](Self::restrict_to) first.
    pub fn write(&self, cx: &Context, module: &mut Module) {
        match self.to_metadata(cx, module) {
            lists if lists.is_empty() => drop(module.remove_named_metadata(NAME)),
            lists => module.set_named_metadata(NAME, lists),
        }
    }

    pub(crate) fn to_metadata(&self, cx: &Context, module: &Module) -> Vec<Metadata> {
        let structs =
            self.structs().map(|(ty, it)| [cx.md_constant(cx.undef(ty)), it.to_metadata(cx)]);
        let functions =
            self.functions().filter(|&(function, _)| module.function(function).is_some());
        let functions =
            functions.map(|(function, it)| [cx.md_constant(function), it.to_metadata(cx)]);
        let lists =
            [(list::STRUCTS, Vec::from_iter(structs)), (list::FUNCTIONS, functions.collect())];
        let lists =
            lists.into_iter().filter(|(_, pairs)| !pairs.is_empty()).map(|(kind, pairs)| {
                cx.md_tuple([cx.md_constant(kind)].into_iter().chain(pairs.into_flattened()))
            });
        lists.collect()
    }
}

fn tagged(cx: &Context, known: &[(u32, Operand)], unknown: &[(u32, Operand)]) -> Metadata {
    let pairs = known.iter().filter(|(_, value)| value.is_some()).chain(unknown);
    cx.md_tuple(pairs.flat_map(|&(tag, value)| [Some(cx.md_constant(tag)), value]))
}

impl StructAnnotation {
    fn to_metadata(&self, cx: &Context) -> Metadata {
        let argument = |argument: &TemplateArgument| match *argument {
            TemplateArgument::Type(ty) => {
                cx.md_tuple([cx.md_constant(template::TYPE), cx.md_constant(cx.undef(ty))])
            }
            TemplateArgument::Integer(value) => {
                cx.md_tuple([cx.md_constant(template::INTEGER), cx.md_constant(value)])
            }
            TemplateArgument::Unknown(node) => node,
        };
        let arguments = &self.template_arguments;
        let arguments =
            (!arguments.is_empty()).then(|| cx.md_tuple(arguments.iter().map(argument)));
        let tags = (arguments.is_some() || !self.unknown_tags.is_empty())
            .then(|| tagged(cx, &[(template::ARGUMENTS, arguments)], &self.unknown_tags));
        let fields = self.fields.iter().map(|field| field.to_metadata(cx));
        cx.md_tuple([cx.md_constant(self.size)].into_iter().chain(fields).chain(tags))
    }
}

impl FieldAnnotation {
    fn to_metadata(&self, cx: &Context) -> Metadata {
        let text = |text: &[u8]| (!text.is_empty()).then(|| cx.md_string(text));
        let flag = |set: bool| set.then(|| cx.md_constant(true));
        let number = |number: Option<u32>| number.map(|number| cx.md_constant(number));
        let matrix = |it: Matrix| numbers(cx, [it.rows, it.columns, it.orientation.raw()]);
        let bit_fields = || cx.md_tuple(self.bit_fields.iter().map(|field| field.to_metadata(cx)));
        // In DXC's order.
        let known = [
            (tag::NAME, text(&self.name)),
            (tag::PRECISE, flag(self.precise)),
            (tag::MATRIX, self.matrix.map(matrix)),
            (tag::OFFSET, number(self.offset)),
            (tag::SEMANTIC, text(&self.semantic)),
            (tag::INTERPOLATION, number(self.interpolation.map(InterpolationMode::raw))),
            (tag::COMPONENT, number(self.component.map(ComponentType::raw))),
            (tag::USED, flag(self.used)),
            (tag::RESOURCE_PROPERTIES, self.resource_properties.map(|words| cx.md_constant(words))),
            (tag::BIT_FIELDS, (!self.bit_fields.is_empty()).then(bit_fields)),
            (tag::BIT_WIDTH, number(self.bit_width)),
            (tag::VECTOR_LEN, number(self.vector_len)),
        ];
        tagged(cx, &known, &self.unknown_tags)
    }
}

impl FunctionAnnotation {
    fn to_metadata(&self, cx: &Context) -> Metadata {
        cx.md_tuple([&self.result].into_iter().chain(&self.parameters).map(|it| {
            cx.md_tuple([
                cx.md_constant(it.qualifier.raw()),
                it.field.to_metadata(cx),
                numbers(cx, it.semantic_indices.iter().copied()),
            ])
        }))
    }
}

struct Reader<'a> {
    cx: &'a Context,
    module: &'a Module,
    budget: Budget,
}

impl<'a> Reader<'a> {
    fn list(&mut self, node: Metadata, annotations: &mut TypeAnnotations) -> Result<()> {
        let cx = self.cx;
        let Some((&kind, (pairs, []))) = self
            .tuple(Some(node), "list")?
            .split_first()
            .map(|(kind, rest)| (kind, rest.as_chunks()))
        else {
            return Err(malformed!("a list is not a tag followed by pairs"));
        };
        let kind = self.number(kind, "tag of a list")?;
        if kind == list::STRUCTS {
            annotations.structs.reserve(pairs.len());
        }
        for &[subject, annotation] in pairs {
            let subject = cx.as_md_constant(subject);
            if kind == list::STRUCTS {
                let ty = subject.map(|subject| cx.constant_type(subject));
                let Some((ty, TypeKind::Struct { fields, .. })) =
                    ty.map(|ty| (ty, cx.type_kind(ty)))
                else {
                    return Err(malformed!("the list of structs names something else"));
                };
                let within = |error: Error| error.within(format_args!("`{}`", ty.display(cx)));
                annotations
                    .set_struct(ty, self.structure(annotation, fields.len()).map_err(within)?);
            } else if let Some(subject) = subject {
                // `null` is what is left of a function that has been removed.
                let function =
                    cx.as_function(subject).and_then(|it| Some((it, self.module.function(it)?)));
                let Some((function, def)) = function else {
                    return Err(malformed!("the list of functions names something else"));
                };
                let count = cx.type_kind(def.ty()).parts().count();
                let within =
                    |error: Error| error.within(format_args!("`@{}`", Escaped(def.name())));
                annotations
                    .set_function(function, self.function(annotation, count).map_err(within)?);
            }
        }
        Ok(())
    }

    fn structure(&mut self, node: Operand, count: usize) -> Result<StructAnnotation> {
        let operands = self.tuple(node, "annotation")?;
        let Some((&[size, ref fields @ ..], tags @ ([] | [_]))) =
            operands.split_at_checked(count + 1)
        else {
            return Err(malformed!(
                "the annotation has {} operands for {count} fields",
                operands.len()
            ));
        };
        let mut annotation = StructAnnotation::new(self.number(size, "size")?, Vec::new());
        for (index, &field) in fields.iter().enumerate() {
            let field = self
                .field(field, true)
                .map_err(|error| error.within(format_args!("field {index}")))?;
            annotation.fields.push(field);
        }
        let Some(&tags @ Some(_)) = tags.first() else { return Ok(annotation) };
        for &[tag, value] in self.pairs(tags)? {
            match self.number(tag, "tag")? {
                template::ARGUMENTS => {
                    let arguments = self.tuple(value, "list of template arguments")?;
                    annotation.template_arguments =
                        arguments.iter().map(|&it| self.argument(it)).collect::<Result<_>>()?;
                }
                tag => annotation.unknown_tags.push((tag, value)),
            }
        }
        Ok(annotation)
    }

    fn argument(&self, node: Operand) -> Result<TemplateArgument> {
        let cx = self.cx;
        let read = || {
            let operands = cx.as_md_tuple(node)?;
            let kind = operands.first().and_then(|&kind| self.number(kind, "tag").ok());
            let value = || cx.as_md_constant(*operands.get(1).filter(|_| operands.len() == 2)?);
            Some(match kind {
                Some(template::TYPE) => TemplateArgument::Type(cx.constant_type(value()?)),
                Some(template::INTEGER) => TemplateArgument::Integer(cx.as_int(value()?)?),
                _ => TemplateArgument::Unknown(node?),
            })
        };
        read().ok_or_else(|| malformed!("a template argument is not a tag and a type or a number"))
    }

    /// Bit fields hold none of their own, which keeps a cycle from being followed.
    fn field(&mut self, node: Operand, may_hold_bit_fields: bool) -> Result<FieldAnnotation> {
        self.budget.spend(size_of::<FieldAnnotation>())?;
        let mut field = FieldAnnotation::default();
        for &[tag, value] in self.pairs(node)? {
            match self.number(tag, "tag")? {
                tag::NAME => field.name = self.text(value, "name")?,
                tag::PRECISE => field.precise = self.number(value, "`precise` mark")? != 0,
                tag::MATRIX => {
                    let [rows, columns, orientation] =
                        self.numbers(value, "shape of a matrix")?[..]
                    else {
                        return Err(malformed!("the shape of a matrix is not three numbers"));
                    };
                    field.matrix =
                        Some(Matrix::new(rows, columns, Orientation::from_raw(orientation)));
                }
                tag::OFFSET => field.offset = Some(self.number(value, "offset")?),
                tag::SEMANTIC => field.semantic = self.text(value, "semantic")?,
                tag::INTERPOLATION => {
                    field.interpolation = Some(InterpolationMode::from_raw(
                        self.number(value, "interpolation mode")?,
                    ));
                }
                tag::COMPONENT => {
                    field.component =
                        Some(ComponentType::from_raw(self.number(value, "component type")?))
                }
                tag::USED => field.used = self.number(value, "mark of use")? != 0,
                tag::RESOURCE_PROPERTIES if let Some(words) = self.cx.as_md_constant(value) => {
                    field.resource_properties = Some(words);
                }
                tag::BIT_FIELDS if may_hold_bit_fields => {
                    let nodes = self.tuple(value, "list of bit fields")?;
                    field.bit_fields =
                        nodes.iter().map(|&node| self.field(node, false)).collect::<Result<_>>()?;
                }
                tag::BIT_WIDTH => {
                    field.bit_width = Some(self.number(value, "width of a bit field")?)
                }
                tag::VECTOR_LEN => {
                    field.vector_len = Some(self.number(value, "length of a vector")?)
                }
                tag => field.unknown_tags.push((tag, value)),
            }
        }
        Ok(field)
    }

    /// `count` is that of the parameters and the result.
    fn function(&mut self, node: Operand, count: usize) -> Result<FunctionAnnotation> {
        match self.tuple(node, "annotation")? {
            all @ &[result, ref parameters @ ..] if all.len() == count => Ok(FunctionAnnotation {
                result: self.parameter(result)?,
                parameters: parameters
                    .iter()
                    .map(|&node| self.parameter(node))
                    .collect::<Result<_>>()?,
            }),
            all => Err(malformed!("the annotation has {} operands, not {count}", all.len())),
        }
    }

    fn parameter(&mut self, node: Operand) -> Result<ParameterAnnotation> {
        let &[qualifier, field, indices] = self.tuple(node, "annotation of a parameter")? else {
            return Err(malformed!("the annotation of a parameter does not have 3 operands"));
        };
        Ok(ParameterAnnotation {
            qualifier: Qualifier::from_raw(self.number(qualifier, "qualifier of a parameter")?),
            field: self.field(field, true)?,
            semantic_indices: self.numbers(indices, "list of semantic indices")?,
        })
    }

    fn tuple(&mut self, node: Operand, what: &'static str) -> Result<&'a [Operand]> {
        let operands = Field::new(self.cx, node, what).operands()?;
        self.budget.spend(size_of_val(operands))?;
        Ok(operands)
    }

    fn pairs(&mut self, node: Operand) -> Result<&'a [[Operand; 2]]> {
        match self.tuple(node, "list of tags and values")?.as_chunks() {
            (pairs, []) => Ok(pairs),
            _ => Err(malformed!("a tag has no value")),
        }
    }

    fn number(&self, node: Operand, what: &'static str) -> Result<u32> {
        Field::new(self.cx, node, what).u32()
    }

    fn numbers(&mut self, node: Operand, what: &'static str) -> Result<Vec<u32>> {
        self.tuple(node, what)?.iter().map(|&item| self.number(item, "operand")).collect()
    }

    fn text(&mut self, node: Operand, what: &'static str) -> Result<Vec<u8>> {
        let text =
            self.cx.as_md_string(node).ok_or_else(|| malformed!("the {what} is not a string"))?;
        self.budget.spend(text.len())?;
        Ok(text.into())
    }
}

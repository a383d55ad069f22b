//! LLVM's metadata form of a root signature: a tuple of elements, each a name followed by its fields.

use dxil_core::limits::MAX_ROOT_SIGNATURE_NODES;
use dxil_core::names::ROOT_SIGNATURE_LIST;
use dxil_ir::record::{self, RecordError};
use dxil_ir::{ConstantKind, Context, Function, Metadata, Module};
use hashbrown::HashSet;

use crate::field::{Field, Record, SAMPLER_LAYOUT, Type, class_keyword, find_class};
use crate::text::quoted;
use crate::validate::unknown_version;
use crate::{
    DescriptorRange, Error, Finding, Place, Result, RootElement, RootSignature, Rule, Version,
};

/// What a root descriptor's name has before its keyword in text.
const DESCRIPTOR_PREFIX: &str = "Root";

const RANGE_LAYOUT: &[Field] =
    &[Field::DescriptorCount, Field::Register, Field::Space, Field::Offset, Field::RangeFlags];

/// The releases of LLVM that metadata is written for. Each reads only its own static sampler node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MetadataLayout {
    /// LLVM 21: a static sampler has 14 operands and no flags, and there is no version 1.2.
    Llvm21,
    /// LLVM 22: a static sampler has 15 operands.
    #[default]
    Llvm22,
}

/// The fields after an element's name, the same in every version. A table's ranges follow them.
fn fields(element: &RootElement, layout: MetadataLayout) -> &'static [Field] {
    use Field::{ConstantCount, DescriptorFlags, Register, RootFlags, Space, Visibility};
    match element {
        RootElement::Flags(_) => &[RootFlags],
        RootElement::Constants(_) => &[Visibility, Register, Space, ConstantCount],
        RootElement::Descriptor(_) => &[Visibility, Register, Space, DescriptorFlags],
        RootElement::Table(_) => &[Visibility],
        RootElement::StaticSampler(_) => match layout {
            MetadataLayout::Llvm21 => &SAMPLER_LAYOUT[..SAMPLER_LAYOUT.len() - 1],
            MetadataLayout::Llvm22 => SAMPLER_LAYOUT,
        },
    }
}

fn name(element: &RootElement) -> String {
    let prefix = if matches!(element, RootElement::Descriptor(_)) { DESCRIPTOR_PREFIX } else { "" };
    [prefix, element.keyword()].concat()
}

/// With the `ir` feature.
impl RootSignature {
    /// The tuple of elements, as Clang writes it: omitted flags are filled in.
    ///
    /// # Errors
    ///
    /// With every rule that the signature breaks, warnings aside. [`Rule::ReservedRegister`] is an error here.
    pub fn to_metadata(&self, cx: &Context) -> Result<Metadata> {
        self.to_metadata_for(cx, MetadataLayout::default())
    }

    /// Like [`to_metadata`](Self::to_metadata), for a release of LLVM.
    ///
    /// # Errors
    ///
    /// As for that, or if a static sampler has flags and `layout` has no room for them.
    pub fn to_metadata_for(&self, cx: &Context, layout: MetadataLayout) -> Result<Metadata> {
        let mut found = Vec::from_iter(self.validate().into_iter().map(Finding::in_metadata));
        for (index, element) in self.elements.iter().enumerate() {
            if layout == MetadataLayout::Llvm21
                && matches!(element, RootElement::StaticSampler(it) if !it.flags.is_empty())
            {
                let message = "LLVM 21 has no flags on a static sampler";
                found.push(Finding::new(Rule::Inexpressible, message).at(Place::of(index)));
            }
        }
        Error::unless_clean(found)?;
        let mut filled = self.clone();
        filled.fill_in_flags();
        Ok(cx.md_tuple(filled.elements.iter().map(|element| {
            let ranges = element.ranges().iter().map(|range| {
                cx.md_tuple(operands(cx, class_keyword(range.class), range, RANGE_LAYOUT))
            });
            cx.md_tuple(
                operands(cx, &name(element), element.record(), fields(element, layout))
                    .chain(ranges),
            )
        })))
    }

    /// Reads a tuple of elements. A static sampler may lack its flags, as before LLVM 22. In version 1.0 a root
    /// descriptor's flags are ignored, as in LLVM.
    ///
    /// # Errors
    ///
    /// With the first fault of each element that cannot be read, and every rule that the others break,
    /// warnings aside. Also past [`MAX_ROOT_SIGNATURE_NODES`].
    pub fn from_metadata(cx: &Context, elements: Metadata, version: Version) -> Result<Self> {
        Reader::new(cx).signature(Some(elements), version)
    }

    /// Appends the signature to `!dx.rootsignatures`, for an entry point or, with `None`, on its own.
    ///
    /// DXC's validator refuses such a module: see [`take_from_module`](Self::take_from_module).
    ///
    /// # Errors
    ///
    /// As [`to_metadata`](Self::to_metadata).
    pub fn add_to_module(
        &self,
        cx: &Context,
        module: &mut Module,
        function: Option<Function>,
    ) -> Result<()> {
        self.add_to_module_for(cx, module, function, MetadataLayout::default())
    }

    /// Like [`add_to_module`](Self::add_to_module), for a release of LLVM.
    ///
    /// # Errors
    ///
    /// As [`to_metadata_for`](Self::to_metadata_for), or if that release lacks the signature's version.
    pub fn add_to_module_for(
        &self,
        cx: &Context,
        module: &mut Module,
        function: Option<Function>,
        layout: MetadataLayout,
    ) -> Result<()> {
        if layout == MetadataLayout::Llvm21 && self.version == Version::V1_2 {
            let message = "LLVM 21 has no version 1.2; convert the signature to 1.1";
            return Err(Error::new(Rule::Inexpressible, message));
        }
        let function = function.map(|function| cx.md_constant(function));
        let version = cx.md_constant(self.version.raw());
        let entry = cx.md_tuple([function, Some(self.to_metadata_for(cx, layout)?), Some(version)]);
        module.extend_named_metadata(ROOT_SIGNATURE_LIST, [entry]);
        Ok(())
    }

    /// The signatures in `!dx.rootsignatures`, each with its entry point if it has one.
    ///
    /// # Errors
    ///
    /// With what [`from_metadata`](Self::from_metadata) finds in all of them, and with each entry that
    /// is malformed or names a function for the second time.
    pub fn from_module(cx: &Context, module: &Module) -> Result<Vec<(Option<Function>, Self)>> {
        let mut reader = Reader::new(cx);
        let (mut signatures, mut found, mut functions) = (Vec::new(), Vec::new(), HashSet::new());
        for (index, &entry) in
            module.named_metadata(ROOT_SIGNATURE_LIST).unwrap_or_default().iter().enumerate()
        {
            match reader.entry(entry, &mut functions) {
                Ok(signature) => signatures.push(signature),
                Err(error) if error.kind() == Rule::Limit => return Err(error),
                Err(error) => {
                    let context = format!("entry {index} of !{ROOT_SIGNATURE_LIST}");
                    found.extend(error.findings().iter().map(|it| it.clone().within(&context)));
                }
            }
        }
        Error::unless_clean(found)?;
        Ok(signatures)
    }

    /// Reads `!dx.rootsignatures` and removes it, so that a signature can move to `RTS0`.
    ///
    /// # Errors
    ///
    /// As [`from_module`](Self::from_module); the module is then unchanged.
    pub fn take_from_module(
        cx: &Context,
        module: &mut Module,
    ) -> Result<Vec<(Option<Function>, Self)>> {
        let signatures = Self::from_module(cx, module)?;
        module.remove_named_metadata(ROOT_SIGNATURE_LIST);
        Ok(signatures)
    }
}

fn operands(
    cx: &Context,
    name: &str,
    record: &dyn Record,
    layout: &[Field],
) -> impl Iterator<Item = Metadata> {
    let fields = layout.iter().map(|&field| match (field.ty(), record.get(field).unwrap_or(0)) {
        (Type::Float, bits) => cx.md_constant(f32::from_bits(bits)),
        (_, word) => cx.md_constant(word),
    });
    [cx.md_string(name)].into_iter().chain(fields)
}

/// The name and the other operands of an element or a range.
type Node<'a> = (&'a [u8], &'a [Option<Metadata>]);

struct Reader<'a> {
    cx: &'a Context,
    /// Nodes are shared, so a small graph can stand for a huge signature.
    nodes_left: usize,
    /// The element or range that is being read.
    place: Place,
}

impl<'a> Reader<'a> {
    fn new(cx: &'a Context) -> Self {
        Self { cx, nodes_left: MAX_ROOT_SIGNATURE_NODES, place: Place::of(0) }
    }

    fn entry(
        &mut self,
        entry: Metadata,
        functions: &mut HashSet<Function>,
    ) -> Result<(Option<Function>, RootSignature)> {
        let entry = record::Field::new(self.cx, entry, "entry");
        let [function, elements, version] =
            entry.fields(["first operand", "elements", "version"]).map_err(malformed)?;
        let function = function.optional(record::Field::function).map_err(malformed)?;
        if function.is_some_and(|function| !functions.insert(function)) {
            return Err(Error::new(Rule::Repeated, "the function has a root signature already"));
        }
        let version = self
            .word(version.value, self.cx.i32())
            .ok_or_else(|| malformed(version.is_not("an `i32`")))?;
        Ok((function, self.signature(elements.value, Version::from_raw(version))?))
    }

    fn signature(&mut self, list: Option<Metadata>, version: Version) -> Result<RootSignature> {
        Error::unless_clean(Vec::from_iter(unknown_version(version)))?;
        let nodes =
            record::Field::new(self.cx, list, "list of elements").operands().map_err(malformed)?;
        let mut signature = RootSignature::new(version);
        let (mut found, mut positions) = (Vec::new(), Vec::new());
        for (position, &node) in nodes.iter().enumerate() {
            self.place = Place::of(position);
            match self.element(node, version) {
                Ok(element) => {
                    signature.push(element);
                    positions.push(position);
                }
                Err(fault) if fault.kind() == Rule::Limit => return Err(fault),
                Err(fault) => found.extend_from_slice(fault.findings()),
            }
        }
        found.extend(
            signature.validate().into_iter().map(|it| it.in_metadata().renumbered(&positions)),
        );
        Error::unless_clean(found)?;
        signature.omit_implied_flags();
        Ok(signature)
    }

    fn element(&mut self, node: Option<Metadata>, version: Version) -> Result<RootElement> {
        let (found, operands) = self.named(node)?;
        let Some(mut element) =
            RootElement::blanks().into_iter().find(|it| name(it).as_bytes() == found)
        else {
            return Err(
                self.fault(Rule::UnknownValue, format!("{} is not an element", quoted(found)))
            );
        };
        let mut layout = fields(&element, MetadataLayout::default());
        let (mut operands, mut ranges) = (operands, &[][..]);
        match element {
            RootElement::Table(_) => {
                (operands, ranges) = operands.split_at(layout.len().min(operands.len()))
            }
            RootElement::StaticSampler(_) if operands.len() == layout.len() - 1 => {
                layout = fields(&element, MetadataLayout::Llvm21)
            }
            // The flags come last, and a root descriptor of version 1.0 has none to store them in.
            RootElement::Descriptor(_)
                if version == Version::V1_0 && operands.len() == layout.len() =>
            {
                layout = &layout[..layout.len() - 1];
                operands = &operands[..layout.len()];
            }
            _ => {}
        }
        self.fill(element.record_mut(), layout, (found, operands))?;
        if let RootElement::Table(table) = &mut element {
            for (index, &node) in ranges.iter().enumerate() {
                self.place.range = Some(index);
                table.ranges.push(self.range(node)?);
            }
        }
        Ok(element)
    }

    fn fault(&self, rule: Rule, message: String) -> Error {
        Error::one(Finding::new(rule, message).at(self.place))
    }

    fn range(&mut self, node: Option<Metadata>) -> Result<DescriptorRange> {
        let (found, operands) = self.named(node)?;
        let Some(class) = find_class(|keyword| keyword.as_bytes() == found) else {
            return Err(self.fault(Rule::UnknownValue, format!("{} is not a range", quoted(found))));
        };
        let mut range = DescriptorRange::new(class, 0);
        self.fill(&mut range, RANGE_LAYOUT, (found, operands))?;
        Ok(range)
    }

    /// A node's name and its other operands.
    fn named(&mut self, node: Option<Metadata>) -> Result<Node<'a>> {
        self.nodes_left = self.nodes_left.checked_sub(1).ok_or_else(|| {
            let message = format!(
                "the root signatures have over {MAX_ROOT_SIGNATURE_NODES} elements and ranges"
            );
            Error::new(Rule::Limit, message)
        })?;
        let split = self.cx.as_md_tuple(node).and_then(<[_]>::split_first);
        split.and_then(|(&name, rest)| Some((self.cx.as_md_string(name)?, rest))).ok_or_else(|| {
            self.fault(Rule::Malformed, "expected a tuple that starts with a string".into())
        })
    }

    fn fill(&self, record: &mut dyn Record, layout: &[Field], node: Node<'_>) -> Result<()> {
        let (name, operands) = node;
        if operands.len() != layout.len() {
            let (name, expected, found) = (quoted(name), layout.len() + 1, operands.len() + 1);
            return Err(self
                .fault(Rule::Malformed, format!("{name} needs {expected} operands, not {found}")));
        }
        for (&field, &operand) in layout.iter().zip(operands) {
            let ty = if matches!(field.ty(), Type::Float) { self.cx.f32() } else { self.cx.i32() };
            let Some(word) = self.word(operand, ty) else {
                let message = format!(
                    "`{}` is not a constant of type `{}`",
                    field.name(),
                    ty.display(self.cx)
                );
                return Err(self.fault(Rule::Malformed, message));
            };
            record.set(field, word);
        }
        Ok(())
    }

    /// The bits of a number of the 32-bit type `ty`.
    fn word(&self, operand: Option<Metadata>, ty: dxil_ir::Type) -> Option<u32> {
        let constant =
            self.cx.as_md_constant(operand).filter(|&it| self.cx.constant_type(it) == ty)?;
        match self.cx.constant_kind(constant) {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => bits.try_into().ok(),
            _ => None,
        }
    }
}

fn malformed(error: RecordError) -> Error {
    Error::wrap(Rule::Malformed, "", error)
}

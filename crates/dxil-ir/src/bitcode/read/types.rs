//! Reads the type table.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{Fields, Reader, Record, check_count, not_in_llvm_3_7, text_of};
use crate::bitcode::codes::ty;
use crate::error::{Result, bail, ensure};
use crate::{AddressSpace, ForeignType, Type, TypeKind};

#[derive(Default)]
struct Table<'a> {
    /// The structs that have been referred to ahead of their records, by number.
    declared: HashMap<u64, Type>,
    /// The name of the next struct.
    name: SmallVec<[u8; 64]>,
    taken_names: HashSet<&'a [u8]>,
    /// The next suffix for a name that is taken.
    renamed: u32,
    /// Whether a struct could contain itself, as only one that was declared before its definition can.
    may_have_cycle: bool,
    parts: Vec<Type>,
}

impl<'a> Reader<'a> {
    pub(super) fn read_types(&mut self, record: &mut Record) -> Result<()> {
        ensure!(self.types.is_empty(), Malformed, "there are two type tables");
        let parts = Vec::with_capacity(32);
        let mut table =
            Table { parts, taken_names: HashSet::with_capacity(14), ..Table::default() };
        while let Some(code) = self.stream.next_record_inlined(record)? {
            let mut fields = Fields(record);
            match code {
                ty::COUNT => self
                    .types
                    .reserve(fields.next()?.min(self.stream.block_bits() as u64 / 4) as usize),
                ty::STRUCT_NAME => {
                    table.name = SmallVec::from_slice(text_of(record, &mut self.text))
                }
                _ => {
                    let ty = self.read_type(code, fields, &mut table)?;
                    self.cx.check_type(ty)?;
                    self.types.push(ty);
                    check_count(self.types.len() + table.declared.len(), "types")?;
                }
            }
        }
        if let Some(number) = table.declared.keys().min() {
            bail!(
                Malformed,
                "type {number} is used before it is defined, and is not a named struct"
            );
        }
        if table.may_have_cycle {
            self.cx.check_containment(self.types.iter().copied())
        } else {
            Ok(())
        }
    }

    fn read_type(
        &mut self,
        code: u64,
        mut fields: Fields<'_>,
        table: &mut Table<'a>,
    ) -> Result<Type> {
        let cx = self.cx;
        let narrow = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
        Ok(match code {
            ty::VOID => cx.void(),
            ty::HALF => cx.f16(),
            ty::FLOAT => cx.f32(),
            ty::DOUBLE => cx.f64(),
            ty::LABEL => cx.label(),
            ty::METADATA => cx.metadata_type(),
            ty::INTEGER => cx.int(narrow(fields.next()?)),
            ty::POINTER => {
                let pointee = self.part(fields.next()?, table)?;
                cx.pointer_in(pointee, AddressSpace::from_raw(narrow(fields.or_zero())))
            }
            ty::ARRAY => {
                let len = fields.next()?;
                cx.array(self.part(fields.next()?, table)?, len)
            }
            ty::VECTOR => {
                let len = fields.known("vector length", |len| u32::try_from(len).ok())?;
                cx.vector(self.part(fields.next()?, table)?, len)
            }
            ty::FUNCTION => {
                let (variadic, result) = (fields.flag()?, self.part(fields.next()?, table)?);
                self.read_parts(fields, table)?;
                cx.intern_type(TypeKind::Function { result, params: &table.parts, variadic })
            }
            ty::LITERAL_STRUCT => {
                let packed = fields.flag()?;
                self.read_parts(fields, table)?;
                let fields = &table.parts;
                cx.intern_type(TypeKind::Struct { name: None, fields, packed, opaque: false })
            }
            ty::NAMED_STRUCT | ty::OPAQUE => {
                self.read_identified_struct(code == ty::OPAQUE, fields, table)?
            }
            _ => match ForeignType::KNOWN.iter().find(|foreign| u64::from(foreign.raw()) == code) {
                Some(&foreign) => cx.intern_type(TypeKind::Foreign(foreign)),
                None => return Err(not_in_llvm_3_7("type record", code)),
            },
        })
    }

    fn read_identified_struct(
        &mut self,
        opaque: bool,
        mut fields: Fields<'_>,
        table: &mut Table<'a>,
    ) -> Result<Type> {
        let cx = self.cx;
        let packed = fields.flag()? && !opaque;
        self.read_parts(fields, table)?;
        // Two structs of one name stay two, with LLVM's name for the second.
        let stem = table.name.len();
        while stem > 0 && table.taken_names.contains(&table.name[..]) {
            table.name.truncate(stem);
            table.name.extend_from_slice(format!(".{}", table.renamed).as_bytes());
            table.renamed += 1;
        }
        let (name, parts) = (&table.name[..], &table.parts[..]);
        let declared = table.declared.remove(&(self.types.len() as u64));
        let ty = if declared.is_some() || opaque || name.is_empty() {
            let ty = declared.unwrap_or_else(|| cx.declare_struct(""));
            cx.complete_struct(ty, name, (!opaque).then_some(parts), packed);
            table.may_have_cycle |= !opaque;
            ty
        } else {
            cx.intern_type(TypeKind::Struct { name: Some(name), fields: parts, packed, opaque })
        };
        table.taken_names.extend(cx.struct_name(ty));
        table.name.clear();
        Ok(ty)
    }

    fn read_parts(&self, fields: Fields<'_>, table: &mut Table<'_>) -> Result<()> {
        table.parts.clear();
        for &number in fields.0 {
            let part = self.part(number, table)?;
            table.parts.push(part);
        }
        Ok(())
    }

    #[inline]
    fn part(&self, number: u64, table: &mut Table<'_>) -> Result<Type> {
        match usize::try_from(number).ok().and_then(|number| self.types.get(number)) {
            Some(&ty) => Ok(ty),
            None => self.forward_reference(number, table),
        }
    }

    #[cold]
    fn forward_reference(&self, number: u64, table: &mut Table<'_>) -> Result<Type> {
        check_count(table.declared.len(), "types")?;
        Ok(*table.declared.entry(number).or_insert_with(|| self.cx.declare_struct("")))
    }
}

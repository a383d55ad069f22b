//! Reads attribute groups, and the lists that are made of them.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{
    Fields, Reader, Record, check_count, look_up, not_in_llvm_3_7, text_of, undefined, unknown,
};
use crate::bitcode::codes::{self, attribute, attribute_form};
use crate::error::{Result, ensure};
use crate::{Attribute, AttributeKind, AttributeList, AttributeTarget};

/// The attributes of each group, by its id.
pub(super) type Groups<'a> = HashMap<u64, SmallVec<[(AttributeTarget, Attribute<'a>); 2]>>;

impl<'a> Reader<'a> {
    pub(super) fn read_attribute_groups(&mut self, record: &mut Record) -> Result<()> {
        self.attribute_groups.reserve(7);
        while let Some(code) = self.stream.next_record(record)? {
            ensure!(
                code == attribute::GROUP,
                Malformed,
                "attribute group record {code} is unknown"
            );
            let mut fields = Fields(record);
            let (id, target) = (fields.next()?, codes::decode_target(fields.next()?));
            let mut group = SmallVec::new();
            while let Some(form) = fields.optional() {
                group.push((target, self.read_attribute(form, &mut fields)?));
            }
            self.attribute_groups.insert(id, group);
        }
        Ok(())
    }

    fn read_attribute(&mut self, form: u64, fields: &mut Fields<'_>) -> Result<Attribute<'a>> {
        let mut kind = || {
            let code = fields.next()?;
            let known = AttributeKind::KNOWN.iter().find(|kind| u64::from(kind.raw()) == code);
            let kind = *known.ok_or_else(|| not_in_llvm_3_7("attribute", code))?;
            let fits = kind.takes_number() == (form == attribute_form::NUMBER);
            ensure!(fits, Malformed, "the attribute `{kind}` is stored in the wrong form");
            Ok(kind)
        };
        Ok(match form {
            attribute_form::FLAG => Attribute::Flag(kind()?),
            attribute_form::NUMBER => Attribute::Number(kind()?, fields.next()?),
            attribute_form::KEY => Attribute::Text(self.read_c_string(fields), b""),
            attribute_form::KEY_AND_VALUE => {
                Attribute::Text(self.read_c_string(fields), self.read_c_string(fields))
            }
            _ => return Err(unknown("attribute form", form)),
        })
    }

    fn read_c_string(&mut self, fields: &mut Fields<'_>) -> &'a [u8] {
        let len = fields.0.iter().take_while(|&&byte| byte as u8 != 0).count();
        let string = self.cx.md_string(text_of(&fields.0[..len], &mut self.text));
        fields.0 = fields.0.get(len + 1..).unwrap_or_default();
        self.cx.as_md_string(string).unwrap_or_default()
    }

    pub(super) fn read_attribute_lists(&mut self, record: &mut Record) -> Result<()> {
        while let Some(code) = self.stream.next_record(record)? {
            ensure!(
                code == attribute::LIST,
                Unsupported,
                "attribute record {code} is not that of LLVM 3.7"
            );
            let mut attributes = SmallVec::<[_; 4]>::new();
            for &id in record.iter() {
                let group = self.attribute_groups.get(&id);
                let group = group.ok_or_else(|| undefined("attribute group", id))?;
                self.stream.budget.spend(group.iter().map(|entry| entry.1.size()).sum())?;
                attributes.extend_from_slice(group);
            }
            self.attribute_lists.push(self.cx.attribute_list_as_read(&attributes)?);
            check_count(self.attribute_lists.len(), "attribute lists")?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn attribute_list(&self, fields: &mut Fields<'_>) -> Result<AttributeList> {
        match fields.next()?.checked_sub(1) {
            Some(number) => look_up(&self.attribute_lists, "attribute list", number).copied(),
            None => Ok(AttributeList::EMPTY),
        }
    }
}

//! One instruction's words, read with checks.

use spirv::Op;

use crate::error::{Error, Result, malformed};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction<'m> {
    pub(crate) op: Op,
    /// The words after the first, with any result type and result.
    pub(crate) operands: &'m [u32],
    pub(crate) offset: usize,
}

impl<'m> Instruction<'m> {
    pub(super) fn read(words: &'m [u32], offset: usize) -> Result<Self> {
        let first = words.get(offset).copied().unwrap_or(0);
        let (len, opcode) = ((first >> 16) as usize, first & 0xffff);
        let error = match (words.get(offset + 1..offset + len), Op::from_u32(opcode)) {
            (Some(operands), Some(op)) => return Ok(Self { op, operands, offset }),
            _ if len == 0 => malformed!("an instruction has a length of 0"),
            (None, _) => {
                malformed!("an instruction of {len} words runs past the end of the module")
            }
            (_, None) => malformed!("{opcode} is no known opcode"),
        };
        Err(error.or_at(offset))
    }

    /// The offset of the next instruction.
    pub(crate) fn end(self) -> usize {
        self.offset + 1 + self.operands.len()
    }

    #[inline]
    pub(crate) fn word(self, position: usize) -> Result<u32> {
        self.operands.get(position).copied().ok_or_else(|| self.too_short())
    }

    /// The first `N` operands.
    #[inline]
    pub(crate) fn words<const N: usize>(self) -> Result<[u32; N]> {
        self.operands.first_chunk().copied().ok_or_else(|| self.too_short())
    }

    /// The operands from `position` on, which may be none.
    pub(crate) fn rest(self, position: usize) -> &'m [u32] {
        self.operands.get(position..).unwrap_or_default()
    }

    /// An operand that is a member of one of the grammar's enums.
    pub(crate) fn known<T>(self, position: usize, from_word: fn(u32) -> Option<T>) -> Result<T> {
        known(self.word(position)?, from_word)
    }

    /// The string at `position`, and the position after it.
    pub(crate) fn string(self, position: usize) -> Result<(String, usize)> {
        let bytes = self.rest(position).iter().flat_map(|word| word.to_le_bytes());
        let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let end = position + bytes.len() / 4 + 1;
        if end > self.operands.len() {
            return Err(malformed!("a string of `Op{:?}` has no end", self.op).or_at(self.offset));
        }
        Ok((String::from_utf8_lossy(&bytes).into_owned(), end))
    }

    #[cold]
    fn too_short(self) -> Error {
        malformed!("`Op{:?}` has too few operands", self.op).or_at(self.offset)
    }

    pub(crate) fn unsupported(self) -> Error {
        Error::unsupported(format_args!("`Op{:?}`", self.op)).or_at(self.offset)
    }
}

/// The member of one of the grammar's enums that `word` stands for.
pub(crate) fn known<T>(word: u32, from_word: fn(u32) -> Option<T>) -> Result<T> {
    from_word(word).ok_or_else(|| {
        let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        malformed!("{word} is no known `{name}`")
    })
}

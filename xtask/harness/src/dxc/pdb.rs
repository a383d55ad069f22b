//! Microsoft's reader of PDBs, `IDxcPdbUtils2`. The identifiers and slots are those of `dxcapi.h`.
#![expect(unsafe_code, reason = "DXC has only a C++ interface")]

use std::ptr;

use nanoserde::{DeBin, SerBin};

use super::Dxc;
use super::com::{Guid, Object, call, check, make};
use super::library::{Class, Raw, outcome};
use crate::child::Failure;

const PDB_UTILS: Class =
    Class(0x54621dfb_f2ce_457e_ae8c_ec355faeec7c, 0x4315d938_f369_4f93_95a2_252017cc3807);
const RESULT: Guid = Guid::new(0x58346cda_dde7_4497_9461_6f87af5e0659);
const BLOB: Guid = Guid::new(0x8ba5fb08_5195_40e2_ac58_0d989c3a0102);

const QUERY_INTERFACE: usize = 0;
const GET_OUTPUT: usize = 7;
const OUT_PDB: u32 = 3;

const LOAD: usize = 3;
const GET_SOURCE_COUNT: usize = 4;
const GET_SOURCE: usize = 5;
const GET_SOURCE_NAME: usize = 6;
const GET_ARG_COUNT: usize = 11;
const GET_ARG: usize = 12;
const GET_DEFINE_COUNT: usize = 15;
const GET_DEFINE: usize = 16;
const GET_TARGET_PROFILE: usize = 17;
const GET_ENTRY_POINT: usize = 18;
const GET_MAIN_FILE_NAME: usize = 19;
const GET_HASH: usize = 20;
const GET_NAME: usize = 21;
const IS_FULL_PDB: usize = 26;

/// What a debugger gets from a PDB, or from a container. What is not there is empty.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct PdbContents {
    /// The name in the `ILDN` part.
    pub name: String,
    /// The `HASH` part: a word of flags, and then the digest.
    pub hash: Vec<u8>,
    /// Whether there is a module with debug info.
    pub is_full: bool,
    pub profile: String,
    pub entry: String,
    pub main_file: String,
    pub arguments: Vec<String>,
    pub defines: Vec<String>,
    /// The name and the text of each file.
    pub sources: Vec<(String, Vec<u8>)>,
}

impl Dxc {
    /// Compiles HLSL with `-Zi` or `-Zs` among the arguments, and gives the PDB.
    pub fn compile_pdb(&self, source: &str, args: &[impl AsRef<str>]) -> Result<Vec<u8>, Failure> {
        let (result, mut pdb) = (self.run_compiler(source, args)?, Object::NULL);
        // SAFETY: the signatures are the header's, and the output is asked for as a blob.
        unsafe {
            outcome(&result)?;
            let outputs = make!(result, QUERY_INTERFACE, &RESULT => &Guid)?;
            check(call!(outputs, GET_OUTPUT, (OUT_PDB => u32, &BLOB => &Guid,
                &mut pdb => &mut Object, ptr::null_mut() => Raw) -> i32))?;
            Ok(pdb.bytes())
        }
    }

    /// What `IDxcPdbUtils2` finds in a PDB or a container.
    pub fn pdb(&self, file: &[u8]) -> Result<PdbContents, Failure> {
        let (utils, blob) = (self.create(PDB_UTILS)?, self.blob(file)?);
        // SAFETY: the signatures are the header's, and every getter gives a blob or null.
        unsafe {
            check(call!(utils, LOAD, (blob.0 => Raw) -> i32))?;
            let one = |slot: usize| make!(utils, slot).map(|it| it.bytes()).unwrap_or_default();
            let list = |count_slot: usize, slot: usize| -> Result<Vec<Vec<u8>>, Failure> {
                let mut count = 0;
                check(call!(utils, count_slot, (&mut count => &mut u32) -> i32))?;
                (0..count).map(|index| Ok(make!(utils, slot, index => u32)?.bytes())).collect()
            };
            let texts = |count_slot, slot| -> Result<Vec<String>, Failure> {
                Ok(list(count_slot, slot)?.iter().map(|text| from_wide(text)).collect())
            };
            let names = texts(GET_SOURCE_COUNT, GET_SOURCE_NAME)?;
            let mut sources = list(GET_SOURCE_COUNT, GET_SOURCE)?;
            for text in &mut sources {
                text.pop_if(|last| *last == 0);
            }
            Ok(PdbContents {
                name: from_wide(&one(GET_NAME)),
                hash: one(GET_HASH),
                is_full: call!(utils, IS_FULL_PDB, () -> bool),
                profile: from_wide(&one(GET_TARGET_PROFILE)),
                entry: from_wide(&one(GET_ENTRY_POINT)),
                main_file: from_wide(&one(GET_MAIN_FILE_NAME)),
                arguments: texts(GET_ARG_COUNT, GET_ARG)?,
                defines: texts(GET_DEFINE_COUNT, GET_DEFINE)?,
                sources: names.into_iter().zip(sources).collect(),
            })
        }
    }
}

/// Decodes a `wchar_t` string, which on Linux is UTF-32.
fn from_wide(bytes: &[u8]) -> String {
    let codes = bytes.as_chunks().0.iter().map(|&unit| u32::from_le_bytes(unit));
    codes.take_while(|&code| code != 0).filter_map(char::from_u32).collect()
}

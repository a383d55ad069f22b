//! DXC's library, loaded into this process. The identifiers and slots are those of `dxcapi.h`.
#![expect(unsafe_code, reason = "DXC has only a C++ interface")]

use std::ffi::c_void;
use std::{env, mem, ptr};

use anyhow::Context;

use super::com::{Guid, Object, call, check, make};
use crate::child::Failure;

/// A class, and the interface that we ask of it.
pub(super) struct Class(pub(super) u128, pub(super) u128);

const LIBRARY: Class =
    Class(0x6245d6af_66e0_48fd_80b4_4d271796748c, 0xe5204dc7_d18c_4c3c_bdfb_851673980fe7);
const COMPILER: Class =
    Class(0x73e22d93_e6ce_47f3_b5bf_f0664f39c1b0, 0x8c210bf3_011f_4422_8d70_6f9acb8db617);
const COMPILER3: Class = Class(COMPILER.0, 0x228b4687_5a6a_4730_900c_9702b2203f54);
const VALIDATOR: Class =
    Class(0x8ca3e215_f728_4cf3_8cdd_88af917587a1, 0xa6e82bd2_1fd7_4826_9811_2857e797f49a);
const ASSEMBLER: Class =
    Class(0xd728db68_f903_4f80_94cd_dccf76ec7151, 0x091f7a26_1c1f_4948_904b_e6e3a8a771d5);
const OPTIMIZER: Class =
    Class(0xae2cd79f_cc22_453f_9b6b_b124e7a5204c, 0x25740e2e_9cba_401b_9119_4fb42f39f270);
const OPERATION_RESULT: Guid = Guid::new(0xcedb484a_d4e9_445a_b991_ca21ca157dc2);

const CREATE_BLOB_ON_HEAP_COPY: usize = 7;
const CREATE_INCLUDE_HANDLER: usize = 9;
const COMPILE: usize = 3;
const DISASSEMBLE: usize = 5;
const VALIDATE: usize = 3;
const ASSEMBLE_TO_CONTAINER: usize = 3;
const RUN_OPTIMIZER: usize = 5;
const GET_STATUS: usize = 3;
const GET_RESULT: usize = 4;
const GET_ERROR_BUFFER: usize = 5;

const UTF8: u32 = 65001;

#[repr(C)]
struct Buffer(*const u8, usize, u32);

type CreateInstance = unsafe extern "C" fn(&Guid, &Guid, &mut Object) -> i32;
pub(super) type Raw = *mut c_void;

/// DXC in this process. Give it only input that it is known to survive.
pub struct Dxc {
    create: CreateInstance,
    library: Object,
}

impl Dxc {
    /// Loads the library that `DXC_LIB` names.
    pub fn load() -> anyhow::Result<Self> {
        let path = env::var_os("DXC_LIB").context("DXC_LIB is not set")?;
        // SAFETY: the user vouches that this is DXC, and it is never unloaded.
        let create = unsafe {
            let library = libloading::Library::new(path).context("cannot load DXC")?;
            *mem::ManuallyDrop::new(library).get(b"DxcCreateInstance").context("this is not DXC")?
        };
        let mut dxc = Self { create, library: Object::NULL };
        dxc.library = dxc.create(LIBRARY)?;
        Ok(dxc)
    }

    /// Compiles HLSL to a container, with the arguments of the `dxc` command.
    pub fn compile(&self, source: &str, args: &[impl AsRef<str>]) -> Result<Vec<u8>, Failure> {
        // SAFETY: it is an `IDxcOperationResult`.
        unsafe { outcome(&self.run_compiler(source, args)?) }
    }

    /// The `IDxcOperationResult` of a compilation.
    pub(super) fn run_compiler(
        &self,
        source: &str,
        args: &[impl AsRef<str>],
    ) -> Result<Object, Failure> {
        let args = wide(args);
        let args: Vec<_> = args.iter().map(Vec::as_ptr).collect();
        let compiler = self.create(COMPILER3)?;
        // SAFETY: the signatures are the header's, and the text outlives the call.
        unsafe {
            let includes = make!(self.library, CREATE_INCLUDE_HANDLER)?;
            make!(compiler, COMPILE,
                &Buffer(source.as_ptr(), source.len(), UTF8) => &Buffer,
                args.as_ptr() => *const *const u32, args.len() as u32 => u32,
                includes.0 => Raw, &OPERATION_RESULT => &Guid)
        }
    }

    /// Compiles a root signature's text to a container. The version is `1_0` or `1_1`.
    pub fn rootsig(&self, text: &str, version: &str) -> Result<Vec<u8>, Failure> {
        let source = format!("#define RS \"{}\"\n", text.lines().collect::<Vec<_>>().join(" "));
        self.compile(&source, &["-T", &format!("rootsig_{version}"), "-E", "RS"])
    }

    /// Turns a module, as text or bitcode, into a container.
    pub fn assemble(&self, module: &[u8]) -> Result<Vec<u8>, Failure> {
        let (assembler, blob) = (self.create(ASSEMBLER)?, self.blob(module)?);
        // SAFETY: the signature is the header's.
        unsafe { outcome(&make!(assembler, ASSEMBLE_TO_CONTAINER, blob.0 => Raw)?) }
    }

    /// What `dxc -dumpbin` prints.
    pub fn disassemble(&self, container: &[u8]) -> Result<String, Failure> {
        let (compiler, blob) = (self.create(COMPILER)?, self.blob(container)?);
        // SAFETY: the signature is the header's, and the result is a blob.
        Ok(text(&unsafe { make!(compiler, DISASSEMBLE, blob.0 => Raw)?.bytes() }))
    }

    pub fn validate(&self, container: &[u8]) -> Result<(), Failure> {
        let (validator, blob) = (self.create(VALIDATOR)?, self.blob(container)?);
        // SAFETY: the signature is the header's.
        unsafe { outcome(&make!(validator, VALIDATE, blob.0 => Raw, 0 => u32)?).map(drop) }
    }

    /// Reads bitcode into LLVM's IR and writes it out again, with no pass but LLVM's verifier.
    pub fn rewrite(&self, bitcode: &[u8]) -> Result<Vec<u8>, Failure> {
        self.run_passes(bitcode, &[] as &[&str])
    }

    /// Like [`rewrite`](Self::rewrite), with the options of `dxopt`.
    pub fn run_passes(&self, bitcode: &[u8], args: &[impl AsRef<str>]) -> Result<Vec<u8>, Failure> {
        let (optimizer, blob) = (self.create(OPTIMIZER)?, self.blob(bitcode)?);
        let args = wide(args);
        let args: Vec<_> = args.iter().map(Vec::as_ptr).collect();
        let mut module = Object::NULL;
        // SAFETY: the signature is the header's, and the result is a blob.
        unsafe {
            check(
                call!(optimizer, RUN_OPTIMIZER, (blob.0 => Raw, args.as_ptr() => *const *const u32, args.len() as u32 => u32,
                &mut module => &mut Object, ptr::null_mut() => Raw) -> i32),
            )?;
            Ok(module.bytes())
        }
    }

    pub(super) fn create(&self, Class(class, interface): Class) -> Result<Object, Failure> {
        let mut object = Object::NULL;
        // SAFETY: the signature is the header's.
        check(unsafe { (self.create)(&Guid::new(class), &Guid::new(interface), &mut object) })?;
        Ok(object)
    }

    pub(super) fn blob(&self, bytes: &[u8]) -> Result<Object, Failure> {
        // SAFETY: the signature is the header's, and DXC copies the bytes.
        unsafe {
            make!(self.library, CREATE_BLOB_ON_HEAP_COPY,
                bytes.as_ptr() => *const u8, bytes.len() as u32 => u32, 0 => u32)
        }
    }
}

/// An operation's output, or its error messages.
///
/// # Safety
/// `result` is an `IDxcOperationResult`.
pub(super) unsafe fn outcome(result: &Object) -> Result<Vec<u8>, Failure> {
    let mut status = 0;
    // SAFETY: the signatures are the header's, and both getters give blobs.
    unsafe {
        check(call!(result, GET_STATUS, (&mut status => &mut i32) -> i32))?;
        let Err(bare) = check(status) else { return Ok(make!(result, GET_RESULT)?.bytes()) };
        match text(&make!(result, GET_ERROR_BUFFER)?.bytes()).trim() {
            "" => Err(bare),
            message => Err(Failure::Refused(message.to_owned())),
        }
    }
}

/// Each argument as a string of `wchar_t`.
pub(super) fn wide(args: &[impl AsRef<str>]) -> Vec<Vec<u32>> {
    args.iter().map(|arg| arg.as_ref().chars().map(u32::from).chain([0]).collect()).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned()
}

//! DXC in a child process: the harness itself, started with [`SERVE`].

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::Result;
use dxil::container::{Container, DigestStatus};
use nanoserde::{DeBin, SerBin};

use super::{Dxc, PdbContents};
use crate::child::{Child, Failure};

/// The argument that makes the harness call [`serve`].
pub const SERVE: &str = "serve-dxc";

const LIMIT: Duration = Duration::from_secs(60);

/// DXC trusts the counts in a module, so a damaged one could take all of the machine's memory.
const CAPPED: &str = r#"ulimit -v 4000000 && exec "$0" "$@""#;

#[derive(SerBin, DeBin)]
enum Request {
    Compile(String, Vec<String>),
    Rootsig(String, String),
    Assemble(Vec<u8>),
    Disassemble(Vec<u8>),
    Validate(Vec<u8>),
    RunPasses(Vec<u8>, Vec<String>),
    Link(Vec<Vec<u8>>, String, String),
    CompilePdb(String, Vec<String>),
    Pdb(Vec<u8>),
}

/// The methods of [`Dxc`], where a crash or a hang is just another [`Failure`].
pub struct IsolatedDxc(Child);

impl IsolatedDxc {
    /// Fails if DXC cannot be loaded, so that no check takes that for DXC's verdict.
    pub fn new() -> Result<Self> {
        Dxc::load()?;
        let mut command = Command::new("sh");
        command.args(["-c", CAPPED]).arg(env::current_exe()?).arg(SERVE);
        Ok(Self(Child::new(command, LIMIT)))
    }

    pub fn compile(&self, source: &str, args: &[impl AsRef<str>]) -> Result<Vec<u8>, Failure> {
        let args = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        self.0.ask(&Request::Compile(source.into(), args))
    }

    pub fn compile_pdb(&self, source: &str, args: &[impl AsRef<str>]) -> Result<Vec<u8>, Failure> {
        let args = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        self.0.ask(&Request::CompilePdb(source.into(), args))
    }

    pub fn pdb(&self, file: &[u8]) -> Result<PdbContents, Failure> {
        let bytes: Vec<u8> = self.0.ask(&Request::Pdb(file.into()))?;
        Ok(DeBin::deserialize_bin(&bytes).expect("the child is this program"))
    }

    pub fn link(
        &self,
        libraries: &[Vec<u8>],
        entry: &str,
        profile: &str,
    ) -> Result<Vec<u8>, Failure> {
        self.0.ask(&Request::Link(libraries.into(), entry.into(), profile.into()))
    }

    pub fn rootsig(&self, text: &str, version: &str) -> Result<Vec<u8>, Failure> {
        self.0.ask(&Request::Rootsig(text.into(), version.into()))
    }

    pub fn assemble(&self, module: &[u8]) -> Result<Vec<u8>, Failure> {
        self.0.ask(&Request::Assemble(module.into()))
    }

    pub fn disassemble(&self, container: &[u8]) -> Result<String, Failure> {
        self.0.ask(&Request::Disassemble(container.into()))
    }

    pub fn validate(&self, container: &[u8]) -> Result<(), Failure> {
        self.0.ask::<Vec<u8>>(&Request::Validate(container.into()))?;
        keep_for_newer_validator(container);
        Ok(())
    }

    pub fn rewrite(&self, bitcode: &[u8]) -> Result<Vec<u8>, Failure> {
        self.run_passes(bitcode, &[])
    }

    pub fn run_passes(&self, bitcode: &[u8], args: &[&str]) -> Result<Vec<u8>, Failure> {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        self.0.ask(&Request::RunPasses(bitcode.into(), args))
    }
}

/// For `cargo xtask d3d12`, saves a container that we signed and call valid. This DXC signs nothing.
fn keep_for_newer_validator(bytes: &[u8]) {
    let Some(folder) = env::var_os("DXIL_KEEP_EMITTED") else { return };
    let Ok(container) = Container::parse(bytes) else { return };
    if container.digest_status() == DigestStatus::Valid
        && dxil::validate::validate(bytes).is_valid()
    {
        let name = format!("{:032x}.dxil", u128::from_be_bytes(container.digest().to_bytes()));
        fs::write(Path::new(&folder).join(name), bytes).expect("xtask made the folder");
    }
}

/// The child's side. Text travels as its bytes, which is also how a `String` is encoded.
pub fn serve() -> Result<()> {
    let dxc = Dxc::load()?;
    Ok(protocol::serve(|request| {
        match request {
            Request::Compile(source, args) => dxc.compile(&source, &args),
            Request::Rootsig(text, version) => dxc.rootsig(&text, &version),
            Request::Assemble(module) => dxc.assemble(&module),
            Request::Disassemble(container) => dxc.disassemble(&container).map(String::into_bytes),
            Request::Validate(container) => dxc.validate(&container).map(|()| Vec::new()),
            Request::RunPasses(bitcode, args) => dxc.run_passes(&bitcode, &args),
            Request::Link(libraries, entry, profile) => dxc.link(&libraries, &entry, &profile),
            Request::CompilePdb(source, args) => dxc.compile_pdb(&source, &args),
            Request::Pdb(file) => dxc.pdb(&file).map(|contents| contents.serialize_bin()),
        }
        .map_err(|failure| match failure {
            Failure::Refused(why) => why,
            other => other.to_string(),
        })
    })?)
}

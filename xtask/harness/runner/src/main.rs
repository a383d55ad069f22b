//! The child process that runs DXIL: dxil-spirv turns it into SPIR-V, and Vulkan runs that. A shader that is
//! SPIR-V already runs as it is.
//!
//! Each `unsafe` block is a Vulkan call on objects that a `Scope` keeps alive.

mod descriptors;
mod device;
mod draw;
mod formats;
mod memory;
mod scene;
mod spirv;
mod translate;

use std::rc::Rc;

use anyhow::Result;
use ash::vk;
use protocol::job::{Dispatch, Job, Output, Work};

use crate::descriptors::Descriptors;
use crate::device::{Constants, Gpu, Scope};
use crate::translate::Interface;

fn main() -> Result<()> {
    let gpu = Rc::new(Gpu::open()?);
    Ok(protocol::serve(|job: Job| run(&gpu, &job).map_err(|error| format!("{error:#}")))?)
}

fn run(gpu: &Rc<Gpu>, job: &Job) -> Result<Output> {
    match &job.work {
        Work::Dispatch(work) => dispatch(&Scope::begin(gpu)?, job, work),
        Work::Draw(work) => draw::run(&Scope::begin(gpu)?, job, work),
        Work::Translate(shader) => {
            Ok(Output { spirv: Interface::new(job).translate(shader, false)?, ..Output::default() })
        }
    }
}

fn dispatch(scope: &Scope, job: &Job, work: &Dispatch) -> Result<Output> {
    let mut interface = Interface::new(job);
    let spirv = interface.translate(&work.shader, false)?;
    let descriptors = Descriptors::bind(scope, &interface, job, vk::PipelineBindPoint::COMPUTE)?;
    let constants = Constants::new(job);
    let constants = constants.info();
    let info = vk::ComputePipelineCreateInfo::default()
        .stage(scope.stage(&spirv)?.specialization_info(&constants))
        .layout(descriptors.layout);
    let made = unsafe { scope.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    scope.use_pipeline(vk::PipelineBindPoint::COMPUTE, made.map_err(|(_, error)| error)?[0]);
    let [x, y, z] = work.groups;
    unsafe { scope.cmd_dispatch(scope.commands, x, y, z) };
    Ok(Output { written: descriptors.finish(&[])?, ..Output::default() })
}

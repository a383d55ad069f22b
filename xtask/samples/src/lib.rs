//! Shaders and checks that the crates' tests share with the harness and the fuzzer.
//!
//! Shared code that needs none of the libraries is in `fixtures`, which builds without them.

pub mod access_scenes;
pub mod exercise;
pub mod jobs;
pub mod pass_cases;
pub mod programs;
pub mod rederive;
pub mod resource_scenes;
pub mod running;
pub mod stage_scenes;

//! Tests of the public API.

mod passes;

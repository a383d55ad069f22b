//! Tests of the public API against DXC's output and its source.

mod calls;
mod corpus;
mod declarations;

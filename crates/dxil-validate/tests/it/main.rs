//! Tests of the validator against containers whose verdict is DXC's.

mod cases;
mod container;
mod edits;
mod manual;
mod messages;
mod places;

use fixtures::{containers, testdata};

fn read(name: &str) -> Vec<u8> {
    fixtures::read(&format!("{name}.dxil"))
}

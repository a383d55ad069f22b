//! Tests of the public API against containers that DXC and Mesa made.

mod container;
mod damage;
mod parts;
mod rdat;
mod remake;

use fixtures::containers;

fn read(name: &str) -> Vec<u8> {
    fixtures::read(&format!("{name}.dxil"))
}

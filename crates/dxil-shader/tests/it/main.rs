//! Tests of the public API against DXC's output.

mod derive;
mod view_id;

use fixtures::containers;

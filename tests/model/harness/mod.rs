//! Scripts of calls, and what checks them. The fuzz targets include this directory too.

pub mod call;
pub mod compare;
pub mod director;
pub mod forge;
pub mod guarantees;
pub mod palette;
pub mod reference;
pub mod script;

//! Groups of flags that several subcommands share.

pub mod context;
pub mod dataset;
pub mod input;
pub mod model;
pub mod parsers;
pub mod projection;
pub mod ranking;
pub mod space;
pub mod storage;

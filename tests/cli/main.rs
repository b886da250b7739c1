//! The program as its users run it.
#![allow(clippy::unwrap_used, clippy::panic, reason = "the helpers of tests may fail as tests do")]

mod build;
mod containers;
mod contract;
mod damage;
mod documented;
mod editing;
mod exports;
#[cfg(unix)]
mod harm;
mod layouts;
mod limits;
mod paths;
mod released;
mod sandbox;
mod whereabouts;
#[cfg(windows)]
mod windows;
mod workbench;

//! CDs and DVDs as sectors and volumes.
//!
//! `image` turns any image file into sectors, `volume` finds the files in those, and `census` tells what each
//! sector holds.
//!
//! Sources:
//! - ECMA-130 for sectors, and ECMA-119 (ISO 9660) and the Green Book for volumes
//! - vs-sr-dev's measurements of pressed discs: <https://github.com/vs-sr-dev/cdi-platformnotes-doc>
//! - libchdr, for CHD: <https://github.com/rtissera/libchdr>

pub mod audio;
pub mod census;
mod damage;
pub mod image;
pub mod place;
mod seal;
pub mod sector;
pub mod sectors;
mod standard;
pub mod volume;

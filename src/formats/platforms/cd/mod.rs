//! CDs and DVDs as sectors and volumes.
//!
//! `image` turns any image file into sectors, `volume` finds the files in those, and `census` tells what each
//! sector holds. Sectors follow [ECMA-130](https://ecma-international.org/publications-and-standards/standards/ecma-130/),
//! and volumes [ECMA-119](https://ecma-international.org/publications-and-standards/standards/ecma-119/) and the
//! Green Book.

pub mod audio;
pub mod census;
mod damage;
pub mod image;
pub mod sector;
pub mod sectors;
mod standard;
pub mod volume;

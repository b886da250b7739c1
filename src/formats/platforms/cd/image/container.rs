//! The kinds of image file, and how each is recognised and read.

use super::{Image, actual_stride, bare, chd, clone_cd, cso, cue, ecm, nero};
use crate::bytes::{Layer, Reader, Result, Span};
use crate::formats::platforms::cd::sector::RAW_BYTES;
use crate::formats::{Candidate, Place};

#[derive(Clone)]
pub enum Container {
    Cue,
    CloneCd {
        has_cue: bool,
    },
    Chd,
    Cso,
    Ecm,
    Nero {
        footer: Span,
    },
    /// Sectors and nothing else.
    Bare {
        stride: usize,
    },
}

impl Container {
    /// Those that say what they are at their start.
    pub fn by_head(candidate: &Candidate) -> Option<Self> {
        match candidate.head {
            head if head.starts_with(chd::MAGIC) => Some(Self::Chd),
            head if head.starts_with(ecm::MAGIC) => Some(Self::Ecm),
            head if cso::is_cso(head) => Some(Self::Cso),
            head if clone_cd::is_control_file(head) => {
                Some(Self::CloneCd { has_cue: clone_cd::has_cue(candidate.bytes, candidate.place) })
            }
            _ => cue::is_cue(candidate).then_some(Self::Cue),
        }
    }

    /// Reading the end of a file can mean unpacking all of it, so the caller first has reason to expect a disc.
    pub fn by_footer(file: &Layer) -> Option<Self> {
        nero::footer(file).map(|footer| Self::Nero { footer })
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Cue => "CUE",
            Self::CloneCd { .. } => "CCD",
            Self::Chd => "CHD",
            Self::Cso => "CSO",
            Self::Ecm => "ECM",
            Self::Nero { .. } => "NRG",
            Self::Bare { .. } => "disc",
        }
    }

    pub fn read(&self, r: &mut Reader, file: &Layer, place: &dyn Place) -> Result<Image> {
        match self {
            Self::Cue => cue::read(r, file, place),
            Self::CloneCd { .. } => clone_cd::read(r, file, place),
            Self::Chd => chd::read(r, file),
            Self::Cso => cso::read(r, file),
            Self::Ecm => {
                let stored = ecm::unpack(r, file)?.all();
                bare::read(r, stored.clone(), actual_stride(&stored, RAW_BYTES))
            }
            Self::Nero { footer } => nero::read(r, file, footer),
            Self::Bare { stride } => bare::read(r, file.all(), *stride),
        }
    }

    /// The files beside it that belong to the same image.
    pub fn data_files(&self, file: &Layer, place: &dyn Place) -> Vec<Layer> {
        match self {
            Self::Cue => cue::data_files(file, place),
            Self::CloneCd { .. } => clone_cd::data_files(file, place),
            _ => Vec::new(),
        }
    }
}

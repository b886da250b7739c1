//! Which format some bytes are in.

use std::any::Any;

use smol_str::SmolStr;

use super::{Identity, Place};
use crate::bytes::{Error, Layer, Result};

/// How much of a file every probe is given.
const HEAD_BYTES: u64 = 4096;

/// Some bytes whose format is not known yet.
pub struct Candidate<'a> {
    pub name: &'a str,
    pub bytes: &'a Layer,
    /// The first bytes.
    pub head: &'a [u8],
    /// Where it lies. A probe may read its neighbours' names and bytes, but not ask what they are.
    pub place: &'a dyn Place,
    /// The user asked for this format. The probe should then claim whatever it can try to read.
    pub is_chosen: bool,
}

impl Candidate<'_> {
    /// In upper case, without the dot.
    pub fn extension(&self) -> String {
        self.name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_uppercase()).unwrap_or_default()
    }
}

/// How sure a probe is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// Only the name suggests it, or many formats look like this, as with text.
    Weak,
    /// The content has the right shape, or a signature that more particular formats share.
    Likely,
    /// The content has this format's own signature. No further format is asked.
    Certain,
}

/// A probe's answer.
#[derive(Clone)]
pub struct Claim {
    pub confidence: Confidence,
    pub identity: Identity,
}

impl Identity {
    pub fn with(self, confidence: Confidence) -> Claim {
        Claim { confidence, identity: self }
    }
}

type Probe = Box<dyn Fn(&Candidate) -> Option<Claim> + Send + Sync>;

pub struct Format {
    /// What `--open-as` takes and the settings store, so it never changes.
    pub id: SmolStr,
    pub title: SmolStr,
    probe: Probe,
}

/// Lets `scan` find a format among other bytes. It is an [extension](Registry::extend).
pub struct Signature {
    pub magic: &'static [u8],
    /// The length of the file, from its first bytes and the number of bytes that there are.
    pub len: fn(&[u8], u64) -> Option<u64>,
}

#[derive(Default)]
pub struct Registry {
    formats: Vec<Format>,
    extensions: Vec<Box<dyn Any + Send + Sync>>,
}

impl Registry {
    /// Of two formats that are equally sure, the one that was added later wins.
    pub fn add(
        &mut self,
        id: &str,
        title: &str,
        probe: impl Fn(&Candidate) -> Option<Claim> + Send + Sync + 'static,
    ) {
        self.formats.push(Format { id: id.into(), title: title.into(), probe: Box::new(probe) });
    }

    /// [`Registry::add`] for a probe that is always equally sure.
    pub fn add_with(
        &mut self,
        id: &str,
        title: &str,
        confidence: Confidence,
        probe: impl Fn(&Candidate) -> Option<Identity> + Send + Sync + 'static,
    ) {
        self.add(id, title, move |candidate| Some(probe(candidate)?.with(confidence)));
    }

    /// Adds to what more general code can do, which defines the type. So a platform uses a game's
    /// knowledge without importing the game.
    pub fn extend(&mut self, extension: impl Any + Send + Sync) {
        self.extensions.push(Box::new(extension));
    }

    pub fn extensions<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.extensions.iter().filter_map(|extension| extension.downcast_ref())
    }

    pub fn formats(&self) -> &[Format] {
        &self.formats
    }

    pub fn format(&self, id: &str) -> Result<&Format> {
        self.formats.iter().find(|format| format.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
            let known: Vec<&str> = self.formats.iter().map(|format| format.id.as_str()).collect();
            Error::usage(format!("there is no format {id:?}; there are {}", known.join(", ")))
        })
    }

    /// What the bytes are, or what they are as the format that the user has `chosen`.
    pub fn recognise(&self, place: &dyn Place, bytes: &Layer, chosen: Option<&str>) -> Result<Claim> {
        let head = bytes.head(HEAD_BYTES)?;
        let candidate =
            Candidate { name: place.name(), bytes, head: &head, place, is_chosen: chosen.is_some() };
        if let Some(id) = chosen {
            let Format { title, probe, .. } = self.format(id)?;
            let refusal =
                || Error::damaged("format.refused", format!("these bytes cannot be opened as: {title}"));
            return Ok(probe(&candidate).ok_or_else(refusal)?.identity.with(Confidence::Certain));
        }
        let mut best: Option<Claim> = None;
        for claim in self.formats.iter().filter_map(|format| (format.probe)(&candidate)) {
            if claim.confidence == Confidence::Certain {
                return Ok(claim);
            }
            best = best.filter(|best| best.confidence > claim.confidence).or(Some(claim));
        }
        Ok(best.unwrap_or_else(|| Identity::unknown().with(Confidence::Weak)))
    }
}

//! Which format some bytes are in.

use std::any::Any;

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
    /// Which of the [formats](Registry::formats) made it. The registry fills this in.
    pub format: Option<u16>,
}

impl Identity {
    pub fn with(self, confidence: Confidence) -> Claim {
        Claim { confidence, identity: self, format: None }
    }
}

type Probe = Box<dyn Fn(&Candidate) -> Option<Claim> + Send + Sync>;

pub struct Format {
    /// What `--open-as` takes and the settings store, so it never changes.
    pub id: &'static str,
    pub title: &'static str,
    /// Its page in `docs`, perhaps with an anchor.
    pub page: Option<&'static str>,
    /// Whether the hashes of such a file tell one release of a game from another.
    pub is_release: bool,
    probe: Probe,
}

impl Format {
    pub fn described_in(&mut self, page: &'static str) -> &mut Self {
        self.page = Some(page);
        self
    }

    pub fn mark_release(&mut self) {
        self.is_release = true;
    }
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
        id: &'static str,
        title: &'static str,
        probe: impl Fn(&Candidate) -> Option<Claim> + Send + Sync + 'static,
    ) -> &mut Format {
        self.formats.push_mut(Format { id, title, page: None, is_release: false, probe: Box::new(probe) })
    }

    /// [`Registry::add`] for a probe that is always equally sure.
    pub fn add_with(
        &mut self,
        id: &'static str,
        title: &'static str,
        confidence: Confidence,
        probe: impl Fn(&Candidate) -> Option<Identity> + Send + Sync + 'static,
    ) -> &mut Format {
        self.add(id, title, move |candidate| Some(probe(candidate)?.with(confidence)))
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
            let known: Vec<&str> = self.formats.iter().map(|format| format.id).collect();
            Error::usage(format!("there is no format {id:?}; there are {}", known.join(", ")))
        })
    }

    /// What the bytes are, or what they are as the format that the user has `chosen`.
    pub fn recognise(&self, place: &dyn Place, bytes: &Layer, chosen: Option<&str>) -> Result<Claim> {
        let head = bytes.head(HEAD_BYTES)?;
        let candidate =
            Candidate { name: place.name(), bytes, head: &head, place, is_chosen: chosen.is_some() };
        if let Some(id) = chosen {
            let Format { id, title, probe, .. } = self.format(id)?;
            let refusal =
                || Error::damaged("format.refused", format!("these bytes cannot be opened as: {title}"));
            let format = (0..).zip(&self.formats).find_map(|(index, it)| (it.id == *id).then_some(index));
            return Ok(Claim {
                confidence: Confidence::Certain,
                format,
                ..probe(&candidate).ok_or_else(refusal)?
            });
        }
        let mut best: Option<Claim> = None;
        for (index, format) in (0..).zip(&self.formats) {
            let Some(claim) = (format.probe)(&candidate) else { continue };
            let claim = Claim { format: Some(index), ..claim };
            if claim.confidence == Confidence::Certain {
                return Ok(claim);
            }
            best = best.filter(|best| best.confidence > claim.confidence).or(Some(claim));
        }
        Ok(best.unwrap_or_else(|| Identity::unknown().with(Confidence::Weak)))
    }
}

//! Palette files, and the options that every picture has for its colours.

use std::sync::Arc;

use crate::asset::{Asset, Choice, Kind, Palette};
use crate::bytes::{Reader, Result, Span};
use crate::codec::cdi::Bitmap;
use crate::codec::cdi::palette::{self, Shape};
use crate::formats::kit::text;
use crate::formats::{Candidate, Content, Context, Identity, Place};

/// A file that is one palette and says so by its shape, or else a `.pal` of up to 256 triples.
pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let head = candidate.head;
    // Paint programs write palettes as text and as RIFF files under the same extension.
    let is_triples = (6..=768).contains(&head.len())
        && head.len().is_multiple_of(3)
        && !head.starts_with(b"RIFF")
        && !text::looks_like_text(head);
    let shape = Shape::of(head)
        .or((is_triples || candidate.is_chosen).then_some(Shape::Triples))
        .filter(|it| *it != Shape::Triples || candidate.extension() == "PAL" || candidate.is_chosen)?;
    Some(Stored { span: candidate.bytes.all(), shape }.identity())
}

#[derive(Clone)]
pub struct Stored {
    pub span: Span,
    pub shape: Shape,
}

impl Stored {
    /// The palette that `span` starts with, given its first bytes.
    pub fn at_start_of(span: &Span, head: &[u8]) -> Option<Self> {
        Shape::at_start_of(head).map(|(shape, len)| Self { span: span.sub(0, len as u64), shape })
    }

    pub fn identity(self) -> Identity {
        Identity::new(Kind::Palette, "CLUT", self)
    }

    pub fn offer(self, choice: Choice) -> Offer {
        Offer::new(choice, move || self.palette())
    }

    pub fn palette(&self) -> Result<Palette> {
        self.shape.palette(&self.span)
    }
}

impl Content for Stored {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        let palette = r.open(&self.span, |r| self.shape.read(r))?;
        r.open(&self.span.layer.all().after(self.span.end()), |r| {
            r.tail();
            Ok(Asset::Palette(palette))
        })
    }
}

/// A palette that a picture may be shown with.
#[derive(Clone)]
pub struct Offer {
    pub choice: Choice,
    read: Arc<dyn Fn() -> Result<Palette> + Send + Sync>,
}

impl Offer {
    pub fn new(choice: Choice, read: impl Fn() -> Result<Palette> + Send + Sync + 'static) -> Self {
        Self { choice, read: Arc::new(read) }
    }

    pub fn palette(&self) -> Result<Palette> {
        (self.read)()
    }
}

/// A game's file that holds palettes. It is an extension of the registry.
pub struct PaletteLibrary {
    /// In lower case, with the dot.
    pub ending: &'static str,
    pub offers: fn(&dyn Place) -> Vec<Offer>,
}

/// The palettes of the files that lie beside `file`: palette files, and those of the first library.
pub fn offers_beside(file: &dyn Place) -> Vec<Offer> {
    let siblings = file.outer().map(|folder| folder.inner()).unwrap_or_default();
    let ending =
        |ending: &'static str| siblings.iter().filter(move |it| it.name().to_lowercase().ends_with(ending));
    let files = ending(".pal")
        .filter_map(|file| Some(Stored::clone(file.content()?).offer(Choice::new(file.name(), file.name()))));
    let sorts = file.registry().extensions::<PaletteLibrary>();
    let mut libraries = sorts.flat_map(|sort| ending(sort.ending).map(|library| (sort.offers)(&**library)));
    let members = libraries.find(|offers| !offers.is_empty());
    files.chain(members.into_iter().flatten()).collect()
}

pub enum Chosen {
    /// Whichever palette comes with the picture.
    Own,
    Other(Palette),
}

/// Declares the palette option. `own` describes the palette that was found with the picture, if any.
pub fn choose(cx: &mut Context, own: Option<&str>, offers: &[Offer], count: usize) -> Result<Chosen> {
    let invented = [Choice::new("false", "False colours"), Choice::new("grey", "Grey")];
    let choices = own.map(|label| Choice::new("own", label)).into_iter().chain(invented);
    let choices: Vec<Choice> = choices.chain(offers.iter().map(|offer| offer.choice.clone())).collect();
    let index = cx.choice("palette", "Palette", choices.clone(), 0)?;
    cx.mark_guess();
    cx.fact("Palette", &choices[index].label);
    Ok(match index.checked_sub(own.iter().len()) {
        None => Chosen::Own,
        Some(0) => Chosen::Other(palette::false_colour(count)),
        Some(1) => Chosen::Other(palette::grey(count)),
        Some(offer) => Chosen::Other(offers[offer - 2].palette()?),
    })
}

/// What the program that shows a picture decides, and the data does not say.
#[derive(Clone, Copy)]
pub struct Display {
    transparent: Option<u8>,
    stretches_levels: bool,
}

impl Display {
    pub fn choose(cx: &mut Context, is_indexed: bool) -> Result<Self> {
        let is_keyed = is_indexed && cx.switch("transparent", "Index 0 is transparent", false)?;
        let stretches_levels = cx.switch("levels", "Stretch video levels", false)?;
        Ok(Self { transparent: is_keyed.then_some(0), stretches_levels })
    }

    pub fn apply(self, bitmap: Bitmap) -> Bitmap {
        Bitmap { transparent: self.transparent, stretches_levels: self.stretches_levels, ..bitmap }
    }
}

//! `UPWL`: the sounds, pad sites and switches of one island.

use super::objects::{self, Objects};
use crate::asset::Asset;
use crate::bytes::cache::Weigh;
use crate::bytes::{Reader, Result};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};
use crate::formats::games::pilotwings::retail::ISLANDS;
use crate::formats::games::pilotwings::scenes::Assembler;

pub struct Fixtures(pub Objects);

impl Parse for Fixtures {
    const TYPE: [u8; 4] = *b"UPWL";

    fn parse(r: &mut Reader, own: &Handle, _: &Game) -> Result<Self> {
        let mut objects = Objects::new(&objects::island::SORTS, own);
        let result = own.stored.read(r, |r, tag| match tag {
            b"LEVL" => objects.read_counts(r),
            _ => objects.read_chunk(r, tag),
        });
        if r.recover(result).is_some() {
            objects.check_counts(r);
        }
        Ok(Self(objects))
    }
}

impl Weigh for Fixtures {
    fn weight(&self) -> usize {
        self.0.weight()
    }
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let fixtures = subject.parse::<Fixtures>(r)?;
    let mut assembler = Assembler::new(subject);
    fixtures.0.show(r, cx, &mut assembler)?;
    let island = subject.index().and_then(|index| ISLANDS.get(index));
    assembler.choose_land(cx, island, None)?;
    Ok(assembler.finish(r))
}

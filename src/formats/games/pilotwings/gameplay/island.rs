//! `UPWL`: the sounds, pad sites and switches of one island.

use super::objects::{self, Objects};
use crate::bytes::cache::Weigh;
use crate::bytes::{Reader, Result};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};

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

//! Where noclip.website and Chum World draw a level differently, and neither is known to match the game.

use crate::asset::scene::{Falloff, ReflectionLookup};
use crate::bytes::Result;
use crate::formats::Context;

#[derive(Clone, Copy)]
pub struct Guesses {
    pub falloff: Falloff,
    /// Whether a track's first key applies from the start. If not, the base material's value does.
    pub holds_first_key: bool,
    pub blended_write_depth: bool,
    pub reflection: ReflectionLookup,
}

impl Default for Guesses {
    fn default() -> Self {
        Self {
            falloff: Falloff::Linear,
            holds_first_key: false,
            blended_write_depth: false,
            reflection: ReflectionLookup::Normal,
        }
    }
}

impl Guesses {
    pub fn choose_for_level(&mut self, cx: &mut Context) -> Result<()> {
        let falloffs =
            [("linear", "Linear", Falloff::Linear), ("inverse", "Inverse (noclip)", Falloff::Inverse)];
        self.falloff = cx.pick("omni", "OMNI fall-off", falloffs)?;
        cx.mark_guess();
        self.blended_write_depth = cx.switch("blend-depth", "Blends write depth", false)?;
        cx.mark_guess();
        let lookups = [
            ("normal", "By normal", ReflectionLookup::Normal),
            ("eye", "By eye (Chum World)", ReflectionLookup::Eye),
            ("light", "By light (noclip)", ReflectionLookup::Light),
        ];
        self.reflection = cx.pick("reflection", "Reflections", lookups)?;
        cx.mark_guess();
        self.choose_for_tracks(cx)
    }

    pub fn choose_for_tracks(&mut self, cx: &mut Context) -> Result<()> {
        let values = [("base", "Base (noclip)", false), ("first", "First key", true)];
        self.holds_first_key = cx.pick("before-keys", "Before keys", values)?;
        cx.mark_guess();
        Ok(())
    }
}

//! One folder for each game. None imports another.

mod bolt;
mod chum;
/// The worked example of docs/architecture.md.
#[cfg(test)]
mod example;
mod kohan;
mod merlin;
mod pilotwings;

use super::Registry;

pub fn register(registry: &mut Registry) {
    bolt::register(registry);
    chum::register(registry);
    kohan::register(registry);
    merlin::register(registry);
    pilotwings::register(registry);
}

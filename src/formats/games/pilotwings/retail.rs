//! What only the game's code knows: its releases, and which terrain and sky make each island.

use super::container::form::Tag;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    America,
    Japan,
    Europe,
}

impl Release {
    /// By the two checksums in the cartridge header. They only label a ROM; any other opens as well.
    pub fn of(checksums: [u32; 2]) -> Option<Self> {
        match checksums {
            [0xC851_961C, 0x78FC_AAFA] => Some(Self::America),
            [0x09CC_4801, 0xE42E_E491] => Some(Self::Japan),
            [0x1AA0_5AD5, 0x46F5_2D80] => Some(Self::Europe),
            _ => None,
        }
    }

    /// Whether there are at least the US release's files of each type that its code names by number.
    /// A patch may add files after those, but cannot reorder them without breaking the game.
    pub fn has_us_files(count: impl Fn(Tag) -> usize) -> bool {
        let counts =
            [(b"UVMD", 363), (b"UVTX", 463), (b"UVAN", 115), (b"UPWL", 4), (b"SPTH", 8), (b"UPWT", 61)];
        counts.into_iter().all(|(file_type, least)| count(*file_type) >= least)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::America => "US",
            Self::Japan => "Japan",
            Self::Europe => "Europe",
        }
    }
}

pub const WEATHERS: [&str; 6] = ["sunny", "sunny", "cloudy", "cloudy night", "evening", "starry night"];

pub struct Island {
    pub name: &'static str,
    level: usize,
    /// The outdoor terrain. Caves and smaller parts follow it, up to the next island's.
    pub terra: usize,
    terra_count: usize,
    /// The terrain of area 1.
    pub cave: Option<usize>,
    /// The `UVEN` for each weather.
    skies: [Option<usize>; WEATHERS.len()],
}

/// In the order of a mission's level byte and of the `UPWL` files.
#[rustfmt::skip]
pub static ISLANDS: [Island; 4] = [
    Island { name: "Holiday Island", level: 1, terra: 0, terra_count: 1, cave: None, skies: [Some(2), Some(3), Some(4), None, Some(5), Some(6)] },
    Island { name: "Crescent Island", level: 3, terra: 1, terra_count: 2, cave: Some(2), skies: [Some(7), Some(8), Some(9), Some(10), None, Some(11)] },
    Island { name: "Little States", level: 5, terra: 3, terra_count: 4, cave: None, skies: [Some(12), Some(13), Some(14), Some(15), Some(16), Some(17)] },
    Island { name: "Ever-Frost Island", level: 10, terra: 7, terra_count: 2, cave: Some(8), skies: [Some(18), Some(19), Some(20), None, None, Some(21)] },
];

impl Island {
    pub fn of_terra(terra: usize) -> Option<&'static Self> {
        ISLANDS.iter().find(|island| (island.terra..island.terra + island.terra_count).contains(&terra))
    }

    /// The island that the code shows a path over, for the paths that do not say.
    pub fn of_user_file(release: Option<Release>, user_index: Option<usize>) -> Option<&'static Self> {
        match user_index.filter(|_| release == Some(Release::America))? {
            0x04 => Some(&ISLANDS[3]),
            0x54 | 0x6D | 0x6E => Some(&ISLANDS[2]),
            _ => None,
        }
    }

    pub fn sky(&self, weather: u8) -> Option<usize> {
        self.skies.get(usize::from(weather)).copied().flatten().or(self.skies[0])
    }
}

pub fn weather_of_sky(sky: usize) -> Option<&'static str> {
    ISLANDS.iter().find_map(|island| Some(WEATHERS[island.skies.iter().position(|it| *it == Some(sky))?]))
}

/// The `UVTP` that the game loads with a `UVEN`.
pub fn swaps_of_sky(sky: usize) -> Option<usize> {
    match sky {
        6 => Some(0),
        11 => Some(1),
        17 => Some(2),
        18 | 19 => Some(5),
        20 => Some(4),
        21 => Some(3),
        _ => None,
    }
}

/// What an asset is in a retail ROM.
pub fn caption(file_type: Tag, index: usize) -> Option<String> {
    match &file_type {
        b"UPWL" => ISLANDS.get(index).map(|island| island.name.to_owned()),
        b"UVLV" => ISLANDS.iter().find(|island| island.level == index).map(|island| island.name.to_owned()),
        b"UVTR" => Island::of_terra(index).map(|island| match (index - island.terra, island.terra_count) {
            (0, _) => island.name.to_owned(),
            (_, 2) => format!("{}, cave", island.name),
            (part, _) => format!("{}, part {part}", island.name),
        }),
        b"UVEN" => {
            let island = ISLANDS.iter().find(|island| island.skies.contains(&Some(index)))?;
            Some(format!("{}, {}", island.name, weather_of_sky(index)?))
        }
        _ => None,
    }
}

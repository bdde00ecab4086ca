//! Seeded data on which shaders really compute: loops end, indices land, and floats stay finite.

use std::ops::RangeInclusive;

use spirula::binary::Scalar;

use crate::conform::worker::job::Stage;

/// A kind of number, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Float(usize),
    Signed(usize),
    Unsigned(usize),
    /// A texel's component that stands for a fraction.
    Normalized(usize),
}

impl Number {
    pub(super) fn size(self) -> usize {
        let (Self::Float(size) | Self::Signed(size) | Self::Unsigned(size) | Self::Normalized(size)) = self;
        size
    }
}

/// A number in a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub(super) offset: usize,
    pub(super) number: Number,
}

/// What a module can stand.
#[derive(Clone, Copy)]
pub(crate) enum Data {
    /// It may take any integer for an index or a loop's count.
    Tame,
    /// It is defined for all integers, so one more round draws them from their whole range.
    AnyIntegers,
}

/// The data of one round.
#[derive(Clone, Debug)]
pub(super) struct Style {
    /// Floats are these many 64ths, never zero.
    floats: RangeInclusive<i64>,
    /// The integers of 32 bits or more. Narrower ones are packed data, and take any value.
    integers: RangeInclusive<i64>,
    /// If set, the integers in uniform buffers and push constants, which are often sizes.
    sizes: Option<i64>,
}

const fn style(floats: RangeInclusive<i64>, integers: RangeInclusive<i64>, sizes: Option<i64>) -> Style {
    Style { floats, integers, sizes }
}

/// Positive floats keep `sqrt`, `log` and `pow` defined.
const POSITIVE: Style = style(1..=64, 1..=4, None);
const MIXED: Style = style(-128..=128, 0..=3, None);
const FLAGS: Style = style(-16..=96, 0..=1, None);
const SIGNED: Style = style(-256..=256, -3..=7, None);
/// Enough for one block of a tiled kernel.
const LARGE: Style = style(-64..=64, 0..=255, Some(256));
const POSITIVE_FLAGS: Style = style(1..=64, 0..=1, None);
const ZEROS: Style = style(1..=64, 0..=0, None);
const ANY: Style = style(-256..=256, i64::MIN..=i64::MAX, None);

impl Data {
    /// The rounds to run, and milder ones for a module that does not survive those.
    pub(super) fn attempts(self, stage: Stage) -> &'static [&'static [Style]] {
        match (self, stage) {
            (Self::AnyIntegers, _) => &[&[POSITIVE, MIXED, SIGNED, ANY]],
            (Self::Tame, Stage::Compute) => &[
                &[POSITIVE, MIXED, FLAGS, SIGNED, LARGE],
                &[POSITIVE, MIXED, FLAGS],
                &[POSITIVE_FLAGS, POSITIVE_FLAGS, ZEROS],
                &[ZEROS],
            ],
            (Self::Tame, _) => &[&[POSITIVE, MIXED, FLAGS, SIGNED], &[POSITIVE_FLAGS, POSITIVE_FLAGS, ZEROS], &[ZEROS]],
        }
    }
}

/// What a resource holds.
#[derive(Clone, Debug, Default)]
pub(super) struct Content {
    /// For a buffer its size; for an image, the length of the pattern that fills it.
    pub(super) size: usize,
    /// Where they overlap, the first decides.
    pub(super) fields: Vec<Field>,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Data,
    /// A uniform buffer or the push constants.
    Parameters,
    /// Its floats lie from 0 to 1.
    Depth,
    /// It starts as zeros.
    Blank,
}

impl Content {
    /// `count` numbers of one kind.
    pub(super) fn uniform(number: Number, count: usize) -> Self {
        let fields = (0..count).map(|index| Field { offset: index * number.size(), number }).collect();
        Self { size: count * number.size(), fields, role: Role::Data }
    }

    /// Padding is seeded too, so that a read from the wrong offset shows.
    pub(super) fn generate(&self, style: &Style, seed: u64) -> Vec<u8> {
        if self.role == Role::Blank {
            return vec![0; self.size];
        }
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = Vec::with_capacity(self.size + 4);
        while bytes.len() < self.size {
            bytes.extend(f32::from(random.u8(1..)).to_le_bytes());
        }
        bytes.truncate(self.size);
        for field in self.fields.iter().rev() {
            let size = field.number.size();
            let bits = self.draw(field.number, style, &mut random);
            bytes[field.offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        bytes
    }

    fn draw(&self, number: Number, style: &Style, random: &mut fastrand::Rng) -> u64 {
        match (number, style.sizes) {
            (Number::Float(size), _) => {
                let steps = random.i64(if self.role == Role::Depth { 1..=63 } else { style.floats.clone() });
                let value = if steps == 0 { 1.0 } else { steps as f64 / 64.0 };
                Scalar::from_float(8 * size as u32, value).map_or(0, Scalar::bits)
            }
            (Number::Normalized(_) | Number::Signed(1 | 2) | Number::Unsigned(1 | 2), _) => random.u64(..),
            (_, Some(size)) if self.role == Role::Parameters => size as u64,
            (Number::Signed(_), _) => random.i64(style.integers.clone()) as u64,
            (Number::Unsigned(_), _) => random.i64(style.integers.clone()).unsigned_abs(),
        }
    }
}

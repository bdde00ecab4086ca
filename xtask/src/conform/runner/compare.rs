//! When two results count as the same.

use spirula::binary::Scalar;

use super::data::{Field, Number};
use super::plan::Plan;
use crate::conform::worker::job::Changes;

/// Two floats agree if they differ by at most this share of the larger, or of 1 if both are smaller.
fn tolerance(size: usize) -> f64 {
    if size == 2 { 1.0 / 256.0 } else { 1.0 / 16384.0 }
}

/// A number in one of the job's resources.
#[derive(Clone, Copy)]
pub(super) struct Place {
    resource: usize,
    field: Field,
}

/// One round of a plan, with what the original did in it.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    pub(super) plan: &'a Plan,
    pub(super) index: usize,
    pub(super) expected: &'a Changes,
}

impl Round<'_> {
    /// Each place where another result disagrees, in order.
    pub(super) fn differences(self, actual: &Changes) -> Vec<Place> {
        let mut places = Vec::new();
        for resource in (0..self.expected.len()).filter(|&index| self.expected[index] != actual[index]) {
            let size = self.expected[resource].as_ref().or(actual[resource].as_ref()).map_or(0, |it| it.len());
            let untouched: Vec<_> = self.untouched(resource).iter().copied().cycle().take(size).collect();
            let [expected, actual] =
                [self.expected, actual].map(|side| side[resource].as_deref().unwrap_or(&untouched));
            let content = &self.plan.contents[resource].1;
            let starts = (0..size).step_by(content.size);
            let fields = starts
                .flat_map(|start| content.fields.iter().map(move |it| Field { offset: start + it.offset, ..*it }));
            let fields: Vec<_> = fields.filter(|field| field.offset + field.number.size() <= size).collect();
            let differing = differing_fields(&fields, expected, actual).into_iter();
            let compared = differing.filter(|field| !self.plan.ignores(resource, field.offset));
            places.extend(compared.map(|field| Place { resource, field }));
        }
        places
    }

    pub(super) fn describe(self, place: Place, actual: &Changes) -> String {
        let [expected, actual] = [self.expected, actual].map(|side| show(place.field.number, self.value(place, side)));
        let (name, round) = (&self.plan.contents[place.resource].0, self.plan.describe(self.index));
        format!("{name}, byte {}: {actual} for {expected} ({round})", place.field.offset)
    }

    /// Whether another result disagrees at a place.
    pub(super) fn moves(self, place: Place, other: &Changes) -> bool {
        !agree(place.field.number, self.value(place, self.expected), self.value(place, other))
    }

    /// Whether `actual` agrees with a twin at a place, or lies between the twin and the original.
    pub(super) fn reaches(self, place: Place, twin: &Changes, actual: &Changes) -> bool {
        let [expected, twin, actual] = [self.expected, twin, actual].map(|side| self.value(place, side));
        lies_between(place.field.number, [expected, twin], actual)
    }

    fn untouched(&self, resource: usize) -> &[u8] {
        &self.plan.job.rounds[self.index][resource]
    }

    fn value(self, Place { resource, field }: Place, changes: &Changes) -> Scalar {
        let memory = changes[resource].as_deref().map_or(self.untouched(resource), Vec::as_slice);
        let bytes: Vec<_> = (field.offset..).take(field.number.size()).map(|at| memory[at % memory.len()]).collect();
        read(&Field { offset: 0, ..field }, &bytes)
    }
}

/// Bytes outside every field must be equal. Of fields that overlap, one that agrees is enough.
fn differing_fields(fields: &[Field], expected: &[u8], actual: &[u8]) -> Vec<Field> {
    let range = |field: &Field| field.offset..field.offset + field.number.size();
    let (mut excused, mut differing) = (actual.to_vec(), Vec::new());
    for field in fields.iter().filter(|field| agree(field.number, read(field, expected), read(field, actual))) {
        excused[range(field)].copy_from_slice(&expected[range(field)]);
    }
    let bytes = (0..expected.len()).map(|offset| Field { offset, number: Number::Unsigned(1) });
    for field in fields.iter().copied().chain(bytes) {
        if excused[range(&field)] != expected[range(&field)] {
            excused[range(&field)].copy_from_slice(&expected[range(&field)]);
            differing.push(field);
        }
    }
    differing.sort_by_key(|field| field.offset);
    differing
}

/// Plain integers may be bits or indices, so they have no order here.
fn lies_between(number: Number, [expected, twin]: [Scalar; 2], actual: Scalar) -> bool {
    let magnitude = |value: Scalar| match number {
        Number::Float(_) => value.float(),
        Number::Normalized(_) => Some(value.bits() as f64),
        Number::Signed(_) | Number::Unsigned(_) => None,
    };
    agree(number, twin, actual)
        || matches!([expected, actual, twin].map(magnitude), [Some(a), Some(b), Some(c)] if a <= b && b <= c || c <= b && b <= a)
}

fn read(field: &Field, bytes: &[u8]) -> Scalar {
    let (mut bits, size) = ([0; 8], field.number.size());
    bits[..size].copy_from_slice(&bytes[field.offset..][..size]);
    Scalar::new(8 * size as u32, u64::from_le_bytes(bits))
}

fn agree(number: Number, a: Scalar, b: Scalar) -> bool {
    match (number, a.float().zip(b.float())) {
        _ if a == b => true,
        (Number::Float(size), Some((a, b))) if a.is_finite() && b.is_finite() => {
            (a - b).abs() <= tolerance(size) * a.abs().max(b.abs()).max(1.0)
        }
        (Number::Float(_), Some((a, b))) => a.is_nan() && b.is_nan(),
        (Number::Normalized(_), _) => a.bits().abs_diff(b.bits()) == 1,
        _ => false,
    }
}

fn show(number: Number, value: Scalar) -> String {
    match (number, value.float()) {
        (Number::Float(_), Some(float)) => format!("{float:.6e}"),
        (Number::Signed(_), _) => value.signed().to_string(),
        _ => value.bits().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn difference(number: Option<Number>, expected: f32, actual: f32) -> Option<Field> {
        let field = number.map(|number| Field { offset: 0, number });
        differing_fields(field.as_slice(), &expected.to_le_bytes(), &actual.to_le_bytes()).first().copied()
    }

    #[test]
    fn floats_agree_within_the_tolerance() {
        let agree = |expected, actual| difference(Some(Number::Float(4)), expected, actual).is_none();
        assert!(agree(1000.0, 1000.05) && agree(0.0, -0.00005) && agree(f32::NAN, -f32::NAN));
        assert!(!agree(1000.0, 1000.1) && !agree(0.0, 0.0001) && !agree(1.0, f32::NAN));
        assert!(!agree(f32::INFINITY, f32::MAX) && !agree(f32::INFINITY, f32::NEG_INFINITY));
    }

    #[test]
    fn integers_and_padding_must_be_equal() {
        let (two, three) = (f32::from_bits(2), f32::from_bits(3));
        assert_eq!(difference(Some(Number::Signed(4)), two, three).unwrap().number, Number::Signed(4));
        assert_eq!(difference(None, 1.0, 1.0_f32.next_up()), Some(Field { offset: 0, number: Number::Unsigned(1) }));
    }

    #[test]
    fn a_twin_excuses_no_more_than_it_moves() {
        let between = |number, [expected, twin, actual]: [f32; 3]| {
            let scalar = |value: f32| Scalar::new(32, value.to_bits().into());
            lies_between(number, [scalar(expected), scalar(twin)], scalar(actual))
        };
        assert!(between(Number::Float(4), [1.0, 1.5, 1.25]) && between(Number::Float(4), [1.0, 0.5, 0.5]));
        assert!(!between(Number::Float(4), [1.0, 1.5, 1.75]) && !between(Number::Float(4), [1.0, 1.5, 0.75]));
        assert!(!between(Number::Float(4), [1.0, 1.5, f32::NAN]) && !between(Number::Unsigned(4), [1.0, 1.5, 1.25]));
    }
}

//! When two results count as the same.

use spirula::binary::Scalar;

use super::data::{Field, Number};
use super::plan::Plan;
use crate::conform::worker::job::Changes;

/// Two floats agree if they differ by at most this share of the larger, or of 1 if both are smaller.
fn tolerance(size: usize) -> f64 {
    if size == 2 { 1.0 / 256.0 } else { 1.0 / 16384.0 }
}

/// Says where the results of a round first disagree.
pub(super) fn first_difference(plan: &Plan, round: usize, expected: &Changes, actual: &Changes) -> Option<String> {
    (0..expected.len()).filter(|&index| expected[index] != actual[index]).find_map(|index| {
        let size = expected[index].as_ref().or(actual[index].as_ref())?.len();
        let untouched: Vec<_> = plan.job.rounds[round][index].iter().copied().cycle().take(size).collect();
        let [expected, actual] = [expected, actual].map(|side| side[index].as_deref().unwrap_or(&untouched));
        let (name, content) = &plan.contents[index];
        let starts = (0..size).step_by(content.size);
        let fields =
            starts.flat_map(|start| content.fields.iter().map(move |it| Field { offset: start + it.offset, ..*it }));
        let fields: Vec<_> = fields.filter(|field| field.offset + field.number.size() <= size).collect();
        Some(format!("{name}, {}", memory_difference(&fields, expected, actual)?))
    })
}

/// Bytes outside every field must be equal.
fn memory_difference(fields: &[Field], expected: &[u8], actual: &[u8]) -> Option<String> {
    let range = |field: &Field| field.offset..field.offset + field.number.size();
    let mut excused = actual.to_vec();
    for field in fields.iter().filter(|field| agree(field.number, read(field, expected), read(field, actual))) {
        excused[range(field)].copy_from_slice(&expected[range(field)]);
    }
    let offset = expected.iter().zip(&excused).position(|(expected, actual)| expected != actual)?;
    let field = fields.iter().copied().find(|field| range(field).contains(&offset));
    let field = field.unwrap_or(Field { offset, number: Number::Unsigned(1) });
    let [expected, actual] = [expected, actual].map(|bytes| show(field.number, read(&field, bytes)));
    Some(format!("byte {}: {actual} for {expected}", field.offset))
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

    fn difference(number: Option<Number>, expected: f32, actual: f32) -> Option<String> {
        let field = number.map(|number| Field { offset: 0, number });
        memory_difference(field.as_slice(), &expected.to_le_bytes(), &actual.to_le_bytes())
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
        assert_eq!(difference(Some(Number::Signed(4)), two, three).unwrap(), "byte 0: 3 for 2");
        assert_eq!(difference(None, 1.0, 1.0_f32.next_up()).unwrap(), "byte 0: 1 for 0");
    }
}

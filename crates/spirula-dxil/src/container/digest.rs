//! The digest that Direct3D's runtime checks: MD5's rounds, with another last block.

use md5::block_api::compress;

/// The digest follows the container's magic number, and covers all that follows it.
pub(super) const PLACE: std::ops::Range<usize> = 4..20;

/// What bytes 4 to 19 of a container have to be, given the rest of it. `None` if it ends before that.
pub fn digest(container: &[u8]) -> Option<[u8; 16]> {
    let covered = container.get(PLACE.end..)?;
    let (mut state, length) = ([0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476], covered.len() as u32);
    let (blocks, rest) = covered.as_chunks();
    compress(&mut state, blocks);
    // The last block starts and ends with the length. What is left goes between if it fits, and else in a block before.
    let mut end = [0; 128];
    let (start, first_block) = if rest.len() < 56 { (68, 1) } else { (0, 0) };
    end[start..][..rest.len()].copy_from_slice(rest);
    end[start + rest.len()] = 0x80;
    end[64..68].copy_from_slice(&(length << 3).to_le_bytes());
    end[124..].copy_from_slice(&(length << 1 | 1).to_le_bytes());
    compress(&mut state, &end.as_chunks().0[first_block..]);
    Some(std::array::from_fn(|index| state[index / 4].to_le_bytes()[index % 4]))
}

//! Decoding a request, with a faster decoder than prost's for its row.

use multiversion::multiversion;

use super::counts::{CarriesRow, RequestCounts};
use super::encoded::Encoded;
use super::fields::{Malformed, take_field, take_varint};
use crate::proto::BadField;

impl<T: CarriesRow> Encoded<T> {
    /// Decodes a request that has been counted. prost decodes every field but a packed row.
    pub(crate) fn decode(&self, counts: RequestCounts) -> Result<T, BadField> {
        let mut message = T::default();
        let mut rest = &self.bytes[..];
        while !rest.is_empty() {
            let before = rest;
            let field = take_field(&mut rest)?;
            let packed = field.contents.filter(|_| T::NUMS == [field.number]);
            match packed.zip(message.own_nums()) {
                Some((packed, nums)) => {
                    nums.reserve_exact(counts.numbers.saturating_sub(nums.len()));
                    unpack(packed, nums)?;
                }
                None => message.merge(&before[..before.len() - rest.len()])?,
            }
        }
        Ok(message)
    }
}

/// Appends a packed list of `sint64`.
///
/// For each block of 64 bytes, it first finds where the varints end. The processor can then decode
/// several at once, since none has to wait for the length of the one before it.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn unpack(mut bytes: &[u8], nums: &mut Vec<i64>) -> Result<(), Malformed> {
    let signed = |zigzag: u64| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
    while let Some(block) = bytes.first_chunk::<72>() {
        // A byte without its top bit is the last of its number.
        let mut ends = (0..64).fold(0, |mask: u64, k| mask | u64::from(block[k] < 0x80) << k);
        let mut decoded = [0; 64];
        let mut count = 0;
        let mut start = 0;
        while ends != 0 {
            let end = ends.trailing_zeros() as usize + 1;
            let mut rest = &block[start % 64..];
            let zigzag = match rest.first_chunk() {
                Some(&word) if end - start <= 8 => {
                    join_groups(u64::from_le_bytes(word), end - start)
                }
                _ => take_varint(&mut rest)?,
            };
            decoded[count % 64] = signed(zigzag);
            count += 1;
            start = end;
            ends &= ends - 1;
        }
        if count == 0 {
            return Err(Malformed);
        }
        nums.extend(&decoded[..count]);
        bytes = &bytes[start..];
    }
    while !bytes.is_empty() {
        nums.push(signed(take_varint(&mut bytes)?));
    }
    Ok(())
}

/// Joins the low seven bits of each of a word's first `length` bytes: in pairs, fours and then all.
#[inline]
fn join_groups(word: u64, length: usize) -> u64 {
    let bits = word & u64::MAX >> (64 - 8 * length);
    let bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
    let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
    bits & 0x0fff_ffff | (bits >> 32) << 28
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::proto::pb::PredictRequest;

    #[test]
    fn it_agrees_with_prost_on_sound_and_damaged_requests() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bytes = Vec::new();
            for _ in 0..rng.usize(1..3) {
                let request = PredictRequest {
                    nums: (0..rng.usize(..60))
                        .map(|_| rng.i64(..) >> rng.u32(..64))
                        .collect(),
                    moves: vec![1; rng.usize(..3)],
                    ..PredictRequest::default()
                };
                request.encode(&mut bytes).unwrap();
            }
            if let Some(byte) = bytes.get_mut(rng.usize(..500)) {
                *byte = rng.u8(..);
            }
            let mut request = Encoded::new(&PredictRequest::default());
            request.bytes = bytes.into();
            let ours = RequestCounts::of(&request, 1000).and_then(|counts| request.decode(counts));
            assert_eq!(
                ours.ok(),
                PredictRequest::decode(request.bytes.clone()).ok(),
                "{request:?}"
            );
        }
    }
}

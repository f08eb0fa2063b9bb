//! Decoding a request, with a faster way than prost's for its row.

use super::counts::{CarriesRow, RequestCounts};
use super::encoded::Encoded;
use super::fields::{Malformed, take_field, take_varint};
use super::request::BadField;

impl<T: CarriesRow> Encoded<T> {
    /// Decodes a request that has been counted. prost decodes every field but a packed row.
    pub(crate) fn decode(&self, counts: RequestCounts) -> Result<T, BadField> {
        let (mut message, mut rest) = (T::default(), &self.bytes[..]);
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

/// Appends a packed list of `sint64`. It reads eight bytes at a time, and has no branch on the
/// length of a number, which the processor could not predict.
fn unpack(mut bytes: &[u8], nums: &mut Vec<i64>) -> Result<(), Malformed> {
    const TOP_BITS: u64 = 0x8080_8080_8080_8080;
    while !bytes.is_empty() {
        let word = bytes
            .first_chunk()
            .map_or(u64::MAX, |&word| u64::from_le_bytes(word));
        // A byte without its top bit is the last of its varint.
        let ends = !word & TOP_BITS;
        let zigzag = if ends == 0 {
            take_varint(&mut bytes)?
        } else {
            bytes = &bytes[ends.trailing_zeros() as usize / 8 + 1..];
            // Close the gaps that the top bits leave, in pairs of bytes, then fours, then all eight.
            let bits = word & (ends ^ (ends - 1)) & !TOP_BITS;
            let bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
            let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
            bits & 0x0fff_ffff | (bits >> 32) << 28
        };
        nums.push((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::wire::pb::PredictRequest;

    #[test]
    fn it_agrees_with_prost_on_sound_and_damaged_requests() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bytes = Vec::new();
            for _ in 0..rng.usize(1..3) {
                let request = PredictRequest {
                    nums: (0..rng.usize(..12))
                        .map(|_| rng.i64(..) >> rng.u32(..64))
                        .collect(),
                    moves: vec![1; rng.usize(..3)],
                    ..PredictRequest::default()
                };
                request.encode(&mut bytes).unwrap();
            }
            if let Some(byte) = bytes.get_mut(rng.usize(..100)) {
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

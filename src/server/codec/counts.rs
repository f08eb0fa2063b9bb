//! Counting a request's numbers and moves without decoding them.

use prost::Message;

use super::encoded::Encoded;
use super::fields::{Malformed, take_field};
use crate::proto::BadField;
use crate::proto::pb;
use crate::proto::pb::play_match_request::Action;

/// A request with a row and moves, each at a path of field numbers.
pub(crate) trait CarriesRow: Default + Message + 'static {
    const NUMS: &[u32];
    const MOVES: &[u32];

    /// How many numbers and moves it holds once it is decoded. That is what was `counted`, unless a
    /// later member of a `oneof` has replaced an earlier one.
    fn counts(&self, counted: RequestCounts) -> RequestCounts {
        counted
    }

    /// The row, if it is a field of this message itself and not of a nested one.
    fn own_nums(&mut self) -> Option<&mut Vec<i64>> {
        None
    }
}

impl CarriesRow for pb::PredictRequest {
    const NUMS: &[u32] = &[1];
    const MOVES: &[u32] = &[2];

    fn own_nums(&mut self) -> Option<&mut Vec<i64>> {
        Some(&mut self.nums)
    }
}

impl CarriesRow for pb::ReviewRequest {
    const NUMS: &[u32] = &[1];
    const MOVES: &[u32] = &[2];

    fn own_nums(&mut self) -> Option<&mut Vec<i64>> {
        Some(&mut self.nums)
    }
}

impl CarriesRow for pb::PredictBatchRequest {
    const NUMS: &[u32] = &[2, 1];
    const MOVES: &[u32] = &[2, 2];
}

impl CarriesRow for pb::PlayMatchRequest {
    const NUMS: &[u32] = &[1, 1];
    const MOVES: &[u32] = &[1, 7];

    fn counts(&self, _: RequestCounts) -> RequestCounts {
        match &self.action {
            Some(Action::Start(start)) => RequestCounts {
                numbers: start.nums.len(),
                moves: start.moves.len(),
            },
            _ => RequestCounts::default(),
        }
    }
}

/// How many numbers and moves a request holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RequestCounts {
    pub(crate) numbers: usize,
    pub(crate) moves: usize,
}

impl RequestCounts {
    /// Counts a request's numbers and moves, and refuses more of either than `limit`.
    pub(crate) fn of<T: CarriesRow>(request: &Encoded<T>, limit: usize) -> Result<Self, BadField> {
        let within_limit = |field: &str, path: &[u32], unit: &str| {
            let count = count(&request.bytes, path)?;
            BadField::check_length(field, count, unit, limit).map(|()| count)
        };
        Ok(Self {
            numbers: within_limit("nums", T::NUMS, "numbers")?,
            moves: within_limit("moves", T::MOVES, "moves")?,
        })
    }
}

impl From<Malformed> for BadField {
    fn from(error: Malformed) -> Self {
        Self::new("message", error)
    }
}

/// How many varints, packed or not, the repeated field at `path` has.
fn count(mut message: &[u8], path: &[u32]) -> Result<usize, Malformed> {
    let Some((&wanted, inner)) = path.split_first() else {
        // Each packed varint ends at its one byte below 0x80. Summing short runs as bytes lets the
        // compiler use SIMD.
        let ends = |run: &[u8]| run.iter().map(|byte| u8::from(*byte < 0x80)).sum::<u8>();
        return Ok(message.chunks(128).map(|run| usize::from(ends(run))).sum());
    };
    let mut total = 0;
    while !message.is_empty() {
        let field = take_field(&mut message)?;
        if field.number == wanted {
            total += field.contents.map_or(Ok(1), |list| count(list, inner))?;
        }
    }
    Ok(total)
}

#[cfg(test)]
mod tests {
    use prost_types::FileDescriptorSet;

    use super::*;
    use crate::server::codec::DESCRIPTORS;

    /// The names of the fields along `path`, starting from the message called `name`.
    fn names(name: &str, path: &[u32]) -> String {
        let files = FileDescriptorSet::decode(DESCRIPTORS).unwrap().file;
        let message = files[0].message_type.iter().find(|it| it.name() == name);
        let mut fields = message.unwrap().field.iter();
        let field = fields.find(|it| it.number() == path[0] as i32).unwrap();
        let inner = field.type_name().trim_start_matches(".game.v1.");
        match &path[1..] {
            [] => field.name().into(),
            rest => format!("{}.{}", field.name(), names(inner, rest)),
        }
    }

    #[test]
    fn the_field_numbers_are_those_of_the_proto() {
        fn check<T: CarriesRow>(prefix: &str) {
            let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
            assert_eq!(names(name, T::NUMS), format!("{prefix}nums"));
            assert_eq!(names(name, T::MOVES), format!("{prefix}moves"));
        }
        check::<pb::PredictRequest>("");
        check::<pb::ReviewRequest>("");
        check::<pb::PredictBatchRequest>("request.");
        check::<pb::PlayMatchRequest>("start.");
    }
}

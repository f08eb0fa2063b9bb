//! Walking over an encoded protobuf message's fields without decoding them.

/// A message that breaks protobuf's wire format.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the bytes are not a valid protobuf message")]
pub(crate) struct Malformed;

/// One field of a message.
pub(super) struct Field<'a> {
    pub(super) number: u32,
    /// What it holds, if it is length-delimited, as nested messages and packed lists are.
    pub(super) contents: Option<&'a [u8]>,
}

/// Takes the next field off the front of `message`. A group is skipped whole.
pub(super) fn take_field<'a>(message: &mut &'a [u8]) -> Result<Field<'a>, Malformed> {
    let mut open_groups: usize = 0;
    loop {
        let key = u32::try_from(take_varint(message)?).map_err(|_| Malformed)?;
        let mut contents = None;
        match key & 0b111 {
            0 => drop(take_varint(message)?),
            1 => drop(take_bytes(message, 8)?),
            2 => {
                let length = take_varint(message)?;
                contents = Some(take_bytes(message, length)?);
            }
            3 => open_groups += 1,
            4 => open_groups = open_groups.checked_sub(1).ok_or(Malformed)?,
            5 => drop(take_bytes(message, 4)?),
            _ => return Err(Malformed),
        }
        if open_groups == 0 {
            let number = key >> 3;
            return Ok(Field { number, contents });
        }
    }
}

/// Takes a varint off the front of `bytes`: seven bits a byte, until a byte below 0x80.
pub(super) fn take_varint(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        // The tenth byte has room for only one bit.
        if byte < 0x80 && (index < 9 || byte < 2) {
            *bytes = &bytes[index + 1..];
            return Ok(value);
        }
    }
    Err(Malformed)
}

fn take_bytes<'a>(bytes: &mut &'a [u8], length: u64) -> Result<&'a [u8], Malformed> {
    let length = usize::try_from(length).map_err(|_| Malformed)?;
    bytes.split_off(..length).ok_or(Malformed)
}

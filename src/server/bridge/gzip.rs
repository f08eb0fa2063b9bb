//! Compressed messages.
//!
//! tonic's own gzip would inflate a whole message before its memory could be reserved, and would
//! block an async worker meanwhile. This module works in steps, and yields between them.

use std::io::{self, Read, Write};

use bytes::Bytes;
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use tokio::task::yield_now;
use tonic::Status;

use crate::server::limits::{Call, Cost};
use crate::server::status;

/// Each message starts with a compression flag, and then its size in four big-endian bytes.
pub(super) const HEADER_BYTES: usize = 5;

/// How much is inflated or compressed before other tasks get a turn.
const STEP_BYTES: usize = 16 << 10;

/// A message up to this size is inflated with no extra reservation, so a move is never refused. A
/// response this small is sent uncompressed, since gzip would save little or make it longer.
const SMALL_BYTES: usize = 256;

/// The working memory of gzip itself.
const INFLATER_BYTES: usize = 48 << 10;
const COMPRESSOR_BYTES: usize = 384 << 10;

/// Decompresses a message, and reserves memory as it grows. Input and output both have a header.
pub(super) async fn inflate(compressed: Vec<u8>, call: &Call) -> Result<Vec<u8>, Status> {
    let limit = call.limits().max_message_bytes();
    let mut inflater = MultiGzDecoder::new(&compressed[HEADER_BYTES..]);
    let mut message = vec![0; HEADER_BYTES];
    let mut step = SMALL_BYTES;
    loop {
        let read = (&mut inflater).take(step as u64).read_to_end(&mut message);
        let count =
            read.map_err(|error| status::malformed(format!("message: bad gzip: {error}")))?;
        if message.len() - HEADER_BYTES > limit {
            return Err(status::oversize(
                format!("once inflated, over {limit}"),
                limit,
            ));
        }
        if count < step {
            return Ok(with_header(message, false));
        }
        step = STEP_BYTES;
        call.reserve_work(Cost::new(2 * (INFLATER_BYTES + compressed.len()), 0))?;
        call.reserve_message(message.len() + step)?;
        yield_now().await;
    }
}

/// Compresses each message that is larger than [`SMALL_BYTES`], if there is memory to do so.
pub(super) async fn compress_each(messages: Bytes, call: &Call) -> io::Result<Bytes> {
    if messages.len() <= SMALL_BYTES {
        return Ok(messages);
    }
    let Ok(_memory) = Call::new(call.client(), COMPRESSOR_BYTES + 2 * messages.len()) else {
        return Ok(messages);
    };
    let mut rest = &messages[..];
    let mut output = Vec::new();
    while let [_, a, b, c, d, ..] = *rest
        && let Some(message) =
            rest.split_off(..HEADER_BYTES + u32::from_be_bytes([a, b, c, d]) as usize)
    {
        if message.len() <= SMALL_BYTES {
            output.extend(message);
            continue;
        }
        let mut compressor = GzEncoder::new(vec![0; HEADER_BYTES], Compression::fast());
        for step in message[HEADER_BYTES..].chunks(STEP_BYTES) {
            compressor.write_all(step)?;
            yield_now().await;
        }
        output.extend(with_header(compressor.finish()?, true));
    }
    Ok(output.into())
}

/// Fills in the header that room was left for at the start of `message`.
fn with_header(mut message: Vec<u8>, is_compressed: bool) -> Vec<u8> {
    let size = (message.len() - HEADER_BYTES) as u32;
    message[0] = is_compressed.into();
    message[1..HEADER_BYTES].copy_from_slice(&size.to_be_bytes());
    message
}

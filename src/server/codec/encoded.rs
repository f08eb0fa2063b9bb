//! Messages that pass through tonic as bytes.
//!
//! tonic's usual codec decodes on the async workers, before a handler can refuse. A large row takes
//! milliseconds and can grow eightfold, so here the handlers choose whether and where to decode.

use std::any::TypeId;
use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use tonic::Status;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

use crate::proto::pb;

/// A message of type `T` in its wire form.
#[derive(Clone, Debug, Default)]
pub struct Encoded<T> {
    pub(super) bytes: Bytes,
    message: PhantomData<T>,
}

impl<T: Default + Message> Encoded<T> {
    pub(crate) fn new(message: &T) -> Self {
        Self {
            bytes: message.encode_to_vec().into(),
            message: PhantomData,
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.bytes.len()
    }
}

/// The codec for handlers that answer with `Out` and receive `In`.
#[derive(Default)]
pub(crate) struct PassThrough<Out, In>(PhantomData<(Out, In)>);

/// How large tonic's two buffers start. Its usual 8 KiB would be most of a live match's memory.
const INITIAL_BUFFER_BYTES: usize = 256;

/// How many bytes of a stream's replies are gathered to be sent together, if that many are ready.
pub(crate) const REPLY_GROUP_BYTES: usize = 32 << 10;

/// The same for a match, whose replies must fit in a call's fixed reservation.
const MATCH_GROUP_BYTES: usize = 768;

impl<Out: Send + 'static, In: Send + 'static> Codec for PassThrough<Encoded<Out>, Encoded<In>> {
    type Encode = Encoded<Out>;
    type Decode = Encoded<In>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self(PhantomData)
    }

    fn decoder(&mut self) -> Self {
        Self(PhantomData)
    }
}

impl<Out: 'static, In> Encoder for PassThrough<Encoded<Out>, In> {
    type Item = Encoded<Out>;
    type Error = Status;

    fn encode(&mut self, item: Encoded<Out>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&item.bytes);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        let is_match = TypeId::of::<Out>() == TypeId::of::<pb::PlayMatchResponse>();
        let group = if is_match {
            MATCH_GROUP_BYTES
        } else {
            REPLY_GROUP_BYTES
        };
        BufferSettings::new(INITIAL_BUFFER_BYTES, group)
    }
}

impl<Out, In> Decoder for PassThrough<Out, Encoded<In>> {
    type Item = Encoded<In>;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Encoded<In>>, Status> {
        Ok(Some(Encoded {
            bytes: buffer.copy_to_bytes(buffer.remaining()),
            message: PhantomData,
        }))
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(INITIAL_BUFFER_BYTES, REPLY_GROUP_BYTES)
    }
}

//! A stream's output: headers, then messages, then a status.
//!
//! h2 is given a piece of a message only when the client has window for it. The rest stays here.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use h2::server::SendResponse;
use h2::{Reason, SendStream};
use http::{HeaderMap, HeaderName, HeaderValue, Response};
use tonic::Status;

use super::send_credits::{Credit, PIECE_BYTES, SendCredits};
use crate::server::limits::Call;

pub(super) struct SendBuffer {
    headers: SendResponse<Chunk>,
    /// Present once the headers have been sent.
    body: Option<SendStream<Chunk>>,
    /// What h2 has not been given yet. It ends with a whole message.
    unsent: Option<Chunk>,
    /// The HTTP status for a call that ends before it has sent headers.
    pub(super) http_status: http::StatusCode,
}

/// Response bytes that keep their call's memory counted until they have been written or dropped.
pub(super) struct Chunk {
    bytes: Bytes,
    call: Arc<Call>,
}

impl SendBuffer {
    pub(super) fn new(headers: SendResponse<Chunk>) -> Self {
        Self {
            headers,
            body: None,
            unsent: None,
            http_status: http::StatusCode::OK,
        }
    }

    pub(super) fn send_headers(&mut self, head: Response<()>) -> Result<(), h2::Error> {
        self.body = Some(self.headers.send_response(advertise_gzip(head), false)?);
        Ok(())
    }

    /// Takes whole messages, and sends them at once if they are short and nothing holds them back.
    pub(super) fn put(
        &mut self,
        bytes: Bytes,
        call: &Arc<Call>,
        send_credits: &SendCredits,
    ) -> Result<(), h2::Error> {
        let body = self.body.as_mut().ok_or(Reason::INTERNAL_ERROR)?;
        let size = bytes.len();
        let call = Arc::clone(call);
        let chunk = Chunk { bytes, call };
        if ask_for_window(body, size) == size
            && let Some(credit) = send_credits.try_credit(size)
        {
            credit.spend();
            return body.send_data(chunk, false);
        }
        self.unsent = Some(chunk);
        Ok(())
    }

    pub(super) fn has_unsent(&self) -> bool {
        self.unsent.is_some()
    }

    /// The size of the next piece, once the client has window for one, or 0 if nothing is unsent.
    pub(super) fn poll_window(&mut self, cx: &mut Context<'_>) -> Poll<Result<usize, h2::Error>> {
        let (Some(body), Some(unsent)) = (&mut self.body, &self.unsent) else {
            return Poll::Ready(Ok(0));
        };
        loop {
            match ask_for_window(body, unsent.bytes.len()) {
                0 => ready!(body.poll_capacity(cx)).ok_or(Reason::CANCEL)??,
                size => return Poll::Ready(Ok(size)),
            };
        }
    }

    /// Gives h2 the next piece, unless the client has taken back its window during the wait for
    /// credit.
    pub(super) fn send_piece(&mut self, credit: Credit<'_>) -> Result<(), h2::Error> {
        let body = self.body.as_mut().ok_or(Reason::INTERNAL_ERROR)?;
        let size = credit.size();
        let Some(mut piece) = self.unsent.take_if(|_| body.capacity() >= size) else {
            return Ok(());
        };
        if size < piece.bytes.len() {
            self.unsent = Some(Chunk {
                bytes: piece.bytes.split_off(size),
                call: Arc::clone(&piece.call),
            });
        }
        credit.spend();
        body.send_data(piece, false)
    }

    /// Ready if the client has cancelled the call, or the connection is gone.
    pub(super) fn poll_reset(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        match &mut self.body {
            Some(body) => body.poll_reset(cx).map(drop),
            None => self.headers.poll_reset(cx).map(drop),
        }
    }

    /// Sends the status: as trailers, or as the only headers if none have been sent.
    pub(super) fn send_status(&mut self, result: Result<(), Status>) -> Result<(), h2::Error> {
        match (&mut self.body, result) {
            (Some(body), Ok(())) => {
                let ok = (Status::GRPC_STATUS, HeaderValue::from_static("0"));
                body.send_trailers(HeaderMap::from_iter([ok]))
            }
            (Some(body), Err(status)) => {
                let mut trailers = HeaderMap::new();
                status
                    .add_header(&mut trailers)
                    .map_err(|_| Reason::INTERNAL_ERROR)?;
                body.send_trailers(trailers)
            }
            (None, result) => {
                let mut head = result.err().unwrap_or_else(|| Status::ok("")).into_http();
                *head.status_mut() = self.http_status;
                self.headers
                    .send_response(advertise_gzip(head), true)
                    .map(drop)
            }
        }
    }
}

/// Says which encodings the server accepts, as gRPC asks of every response.
fn advertise_gzip(mut head: Response<()>) -> Response<()> {
    const NAME: HeaderName = HeaderName::from_static("grpc-accept-encoding");
    head.headers_mut()
        .insert(NAME, const { HeaderValue::from_static("gzip,identity") });
    head
}

/// Asks h2 for window for one piece of `unsent` bytes, and returns how much of that it has now.
fn ask_for_window(body: &mut SendStream<Chunk>, unsent: usize) -> usize {
    let wanted = unsent.min(PIECE_BYTES);
    body.reserve_capacity(wanted);
    body.capacity().min(wanted)
}

impl Buf for Chunk {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
    }
}

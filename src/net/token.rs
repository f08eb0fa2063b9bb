//! The bearer token.

use std::fmt;

#[cfg(feature = "server")]
use ring::digest::{SHA256, digest};

/// A secret that clients send as `authorization: Bearer <token>`. Its `Debug` output hides it.
#[derive(Clone)]
pub struct Token(String);

/// Text that cannot be sent as a [`Token`].
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("a token must be one word of printable ASCII")]
#[non_exhaustive]
pub struct BadToken;

impl Token {
    /// Makes a token from `text`, with the surrounding whitespace trimmed.
    ///
    /// # Errors
    ///
    /// It fails unless what is left is one word of printable ASCII.
    pub fn new(text: &str) -> Result<Self, BadToken> {
        let word = text.trim();
        if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(BadToken);
        }
        Ok(Self(word.into()))
    }

    /// The value of the header that carries it.
    #[cfg(feature = "client")]
    pub(crate) fn header(&self) -> String {
        format!("Bearer {}", self.0)
    }

    #[cfg(feature = "server")]
    pub(crate) fn digest(&self) -> TokenDigest {
        TokenDigest::of(&self.0)
    }
}

/// A token's SHA-256 digest. The server looks tokens up by this, so that the time a lookup takes
/// says nothing of how near a guess was.
#[cfg(feature = "server")]
#[derive(Debug, Eq, Hash, PartialEq)]
pub(crate) struct TokenDigest([u8; 32]);

#[cfg(feature = "server")]
impl TokenDigest {
    pub(crate) fn of(text: &str) -> Self {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(digest(&SHA256, text.as_bytes()).as_ref());
        Self(bytes)
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Token").finish_non_exhaustive()
    }
}

//! Errors of TLS and of connecting, in words that say what to do about them.
//!
//! tonic and h2 pass these errors on as text, so they are recognised by their text. The end-to-end
//! tests provoke them with real certificates.

use std::error::Error;
use std::iter;

/// A substring of a library's error message, and the advice to show for it.
const KNOWN: [(&str, &str); 15] = [
    (
        "CaUsedAsEndEntity",
        "the certificate is marked as a CA (CA:TRUE), as a plain `openssl req -x509` makes \
         it; make it again with `-addext basicConstraints=CA:FALSE`",
    ),
    (
        "UnsupportedCertVersion",
        "the certificate is X.509 version 1, as `openssl x509 -req` makes it without extensions; \
         make it again with an extension such as subjectAltName, which makes it version 3",
    ),
    (
        "failed to parse private key",
        "this kind of private key is not supported, and P-521 is one such; use a P-256, P-384 or \
         Ed25519 key, or an RSA key of 2,048 to 4,096 bits",
    ),
    (
        "KeyMismatch",
        "the private key belongs to another certificate; use the pair that was made together",
    ),
    (
        "UnknownIssuer",
        "invalid peer certificate: no trusted CA signed it; name its CA's \
         certificate, with --tls-ca on a client or --tls-client-ca on a server",
    ),
    (
        "not valid for name",
        "the server's certificate does not list the name that was asked for; give a name from its \
         subjectAltName in the address or with --tls-server-name, or make it again with this one",
    ),
    (
        "invalid dns name",
        "the server's name for TLS must be a host name or an IP address, with no port",
    ),
    (
        "alert: CertificateRequired",
        "the server requires a client certificate; pass --tls-cert and --tls-key",
    ),
    (
        "alert: CertificateExpired",
        "the other side rejected our certificate, because it has expired or is not valid yet; \
         renew it, or check the clocks",
    ),
    (
        "certificate expired",
        "the other side's certificate has expired; it must be renewed",
    ),
    ("alert: UnknownCA", REJECTED_CLIENT),
    ("alert: CertificateUnknown", REJECTED_CLIENT),
    ("alert: DecryptError", REJECTED_CLIENT),
    ("InvalidContentType", NOT_TLS),
    ("frame with invalid size", NOT_HTTP2),
];

pub(crate) const NOT_TLS: &str = "only one side is speaking TLS; use http:// for a server without \
    --tls-cert, and https:// for a server with it";

pub(crate) const NOT_HTTP2: &str = "the port did not answer as a gRPC server does; check the port, \
    and start the address with https:// if it uses TLS";

pub(crate) const REJECTED_CLIENT: &str = "the other side rejected our certificate; it must be signed by a \
    CA that the other side trusts, be in date, be version 3, and have `basicConstraints=CA:FALSE`";

/// The cause of an error and how to fix it, if it is a known configuration mistake.
pub(crate) fn diagnose(error: &(dyn Error + 'static)) -> Option<&'static str> {
    let text = causes(error);
    let known = KNOWN.iter().find(|(words, _)| text.contains(words));
    known.map(|(_, diagnosis)| *diagnosis)
}

/// Returns advice if PEM text holds an encrypted key, in PKCS #8 or in the traditional format.
#[cfg(feature = "server")]
pub(crate) fn diagnose_key(pem: &str) -> Option<&'static str> {
    let marks = ["BEGIN ENCRYPTED PRIVATE KEY", "Proc-Type: 4,ENCRYPTED"];
    let advice = "the key is encrypted; write it out without its passphrase, with `openssl pkey`";
    marks
        .iter()
        .any(|mark| pem.contains(mark))
        .then_some(advice)
}

/// An error's diagnosis, or else its message and causes.
pub(crate) fn explain(error: &(dyn Error + 'static)) -> String {
    diagnose(error).map_or_else(|| causes(error), Into::into)
}

/// An error and its causes on one line, leaving out those that repeat.
pub(crate) fn causes(error: &(dyn Error + 'static)) -> String {
    let mut line = error.to_string();
    for cause in iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string)
    {
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    line
}

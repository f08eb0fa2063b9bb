//! Errors of TLS and of connecting, in words that say what to do about them.
//!
//! tonic and h2 pass these errors on as text, so they are recognised by their text. The end-to-end
//! tests provoke them with real certificates.

use std::error::Error;
use std::iter;

/// A known mistake in how TLS or an address is set up.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub(crate) enum Diagnosis {
    #[error(
        "the certificate is marked as a CA (CA:TRUE), as a plain `openssl req -x509` makes it; \
         make it again with `-addext basicConstraints=CA:FALSE`"
    )]
    MarkedAsCa,
    #[error(
        "the certificate is X.509 version 1, as `openssl x509 -req` makes it without extensions; \
         make it again with an extension such as subjectAltName, which makes it version 3"
    )]
    Version1,
    #[error(
        "this kind of private key is not supported, and P-521 is one such; use a P-256, P-384 or \
         Ed25519 key, or an RSA key of 2,048 to 4,096 bits"
    )]
    UnsupportedKey,
    #[error("the private key belongs to another certificate; use the pair that was made together")]
    KeyMismatch,
    #[error("invalid peer certificate: no trusted CA signed it")]
    UnknownIssuer,
    #[error("this system has no CA certificates to check the server's against")]
    NoSystemCas,
    #[error(
        "the server's certificate does not list the name that was asked for; ask for a name from \
         its subjectAltName, or make it again with this one"
    )]
    WrongName,
    #[error("the server's name for TLS must be a host name or an IP address, with no port")]
    InvalidName,
    #[error("the server requires a client certificate")]
    CertificateRequired,
    #[cfg(feature = "client")]
    #[error("the server hung up, as it does if it requires a client certificate")]
    CertificateMayBeRequired,
    #[error(
        "the other side rejected our certificate, because it has expired or is not valid yet; \
         renew it, or check the clocks"
    )]
    OursExpired,
    #[error("the other side's certificate has expired; it must be renewed")]
    TheirsExpired,
    #[error(
        "the other side rejected our certificate; it must be signed by a CA that the other side \
         trusts, be in date, be version 3, and have `basicConstraints=CA:FALSE`"
    )]
    OursRejected,
    #[error(
        "only one side is speaking TLS; use http:// for a server without a certificate, and \
         https:// for a server with one"
    )]
    NotTls,
    #[error(
        "the port did not answer as a gRPC server does; check the port, and start the address \
         with https:// if it uses TLS"
    )]
    NotHttp2,
}

/// A substring of a library's error message, and what it shows.
const KNOWN: [(&str, Diagnosis); 16] = [
    ("CaUsedAsEndEntity", Diagnosis::MarkedAsCa),
    ("UnsupportedCertVersion", Diagnosis::Version1),
    ("failed to parse private key", Diagnosis::UnsupportedKey),
    ("KeyMismatch", Diagnosis::KeyMismatch),
    ("UnknownIssuer", Diagnosis::UnknownIssuer),
    ("no native certs found", Diagnosis::NoSystemCas),
    ("not valid for name", Diagnosis::WrongName),
    ("invalid dns name", Diagnosis::InvalidName),
    ("alert: CertificateRequired", Diagnosis::CertificateRequired),
    ("alert: CertificateExpired", Diagnosis::OursExpired),
    ("certificate expired", Diagnosis::TheirsExpired),
    ("alert: UnknownCA", Diagnosis::OursRejected),
    ("alert: CertificateUnknown", Diagnosis::OursRejected),
    ("alert: DecryptError", Diagnosis::OursRejected),
    ("InvalidContentType", Diagnosis::NotTls),
    ("frame with invalid size", Diagnosis::NotHttp2),
];

/// The mistake that an error shows, if it is a known one.
pub(crate) fn diagnose(error: &(dyn Error + 'static)) -> Option<Diagnosis> {
    let text = causes(error);
    let known = KNOWN.iter().find(|(words, _)| text.contains(words));
    error.downcast_ref().or(known.map(|(_, it)| it)).copied()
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
    diagnose(error).map_or_else(|| causes(error), |it| it.to_string())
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

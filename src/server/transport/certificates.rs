//! Reading certificates, and how long a client's is to be trusted.

use std::error::Error;
use std::time::SystemTime;

use tokio_rustls::rustls::RootCertStore;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, CertificateRevocationListDer};
use x509_cert::Certificate;
use x509_cert::der::{AnyRef, Decode};

/// What a certificate says of its names and its end.
pub(super) struct Terms {
    pub(super) subject: String,
    issuer: String,
    pub(super) expiry: SystemTime,
}

impl Terms {
    fn of(der: &CertificateDer<'_>) -> Option<Self> {
        let certificate = Certificate::from_der(der).ok()?;
        let signed = certificate.tbs_certificate();
        let not_after = signed.validity().not_after.to_unix_duration();
        Some(Self {
            subject: signed.subject().to_string(),
            issuer: signed.issuer().to_string(),
            expiry: SystemTime::UNIX_EPOCH.checked_add(not_after)?,
        })
    }
}

/// The CAs that sign clients' certificates. rustls does not look at their dates, so this does.
pub(super) struct ClientCa {
    pub(super) pem: String,
    pub(super) authorities: Vec<Terms>,
}

impl ClientCa {
    /// Reads the CAs, and returns a store of those that have not expired too.
    pub(super) fn read(pem: &str) -> Result<(Self, RootCertStore), Box<dyn Error>> {
        if CertificateRevocationListDer::pem_slice_iter(pem.as_bytes()).any(|it| it.is_ok()) {
            return Err("it holds a revocation list, and none is supported; to shut a client out, replace its CA, or require named tokens too".into());
        }
        let (mut roots, mut authorities) = (RootCertStore::empty(), Vec::new());
        for certificate in certificates(pem)? {
            let terms = Terms::of(&certificate);
            if terms
                .as_ref()
                .is_none_or(|it| it.expiry > SystemTime::now())
            {
                roots.add(certificate)?;
            }
            authorities.extend(terms);
        }
        if roots.is_empty() {
            return Err("every certificate in it has expired".into());
        }
        let pem = pem.into();
        Ok((Self { pem, authorities }, roots))
    }

    /// When a chain that rustls has verified stops being valid: at the first end of a certificate on
    /// the way to its CA, or of that CA.
    pub(super) fn expiry_of(&self, chain: &[CertificateDer<'_>]) -> Option<SystemTime> {
        let mut ends = Vec::new();
        for terms in chain.iter().filter_map(Terms::of) {
            ends.push(terms.expiry);
            let issuers = self
                .authorities
                .iter()
                .filter(|it| it.subject == terms.issuer);
            if let Some(renewed_until) = issuers.map(|it| it.expiry).max() {
                ends.push(renewed_until);
                break;
            }
        }
        ends.into_iter().min()
    }
}

/// When the first certificate of a PEM chain expires, if that can be read.
pub(crate) fn expiry_of(chain: &str) -> Option<SystemTime> {
    Some(Terms::of(certificates(chain).ok()?.first()?)?.expiry)
}

pub(super) fn certificates(text: &str) -> Result<Vec<CertificateDer<'static>>, &'static str> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    let found = found.map_err(describe)?;
    if found.is_empty() {
        return Err(describe(pem::Error::NoItemsFound));
    }
    // rustls looks only at the first certificate, but clients refuse a chain with any broken one.
    if found.iter().any(|der| AnyRef::from_der(der).is_err()) {
        return Err("one of the certificates in the PEM text has lost or gained some bytes");
    }
    Ok(found)
}

/// Describes a PEM error. The reader's own messages can quote the text, which may be a key.
pub(super) fn describe(error: pem::Error) -> &'static str {
    match error {
        pem::Error::NoItemsFound => "the text holds none in PEM form",
        _ => "the PEM text is damaged",
    }
}

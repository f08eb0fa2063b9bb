//! Reading certificates, and how long a client's is to be trusted.

use std::error::Error;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, TrustAnchor, UnixTime,
};
use webpki::{ALL_VERIFICATION_ALGS, EndEntityCert, KeyUsage, anchor_from_trusted_cert};
use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::{AnyRef, Decode};
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectKeyIdentifier};

/// A certificate that is read as leniently as rustls reads it, so that a serial number may be of any
/// length.
pub(crate) type Certificate = CertificateInner<Raw>;

/// How many issuers above a CA are looked for. Two CAs can name each other.
const MAX_DEPTH: u32 = 4;

/// The CAs that sign clients' certificates. rustls does not look at their dates, so this does.
pub(super) struct ClientCa {
    pub(super) pem: String,
    /// Each CA, with its expiry.
    pub(super) authorities: Vec<(TrustAnchor<'static>, SystemTime)>,
}

impl ClientCa {
    pub(super) fn read(pem: &str) -> Result<Self, Box<dyn Error>> {
        if CertificateRevocationListDer::pem_slice_iter(pem.as_bytes()).any(|it| it.is_ok()) {
            return Err("it holds a revocation list, and none is supported; to shut a client out, replace its CA, or require named tokens too".into());
        }
        let listed = certificates(pem)?;
        let parse = |(place, der): (usize, &CertificateDer<'_>)| {
            Certificate::from_der(der).map_err(|error| {
                format!("the dates of its certificate {place} cannot be read, so it would never expire: {error}")
            })
        };
        let parsed: Vec<Certificate> = (1..).zip(&listed).map(parse).collect::<Result<_, _>>()?;
        let mut authorities = Vec::new();
        for (der, own) in listed.iter().zip(&parsed) {
            let end = end_with_issuers(own, &parsed, MAX_DEPTH);
            authorities.push((anchor_from_trusted_cert(der)?.to_owned(), end));
        }
        let pem = pem.into();
        Ok(Self { pem, authorities })
    }

    /// The CAs that have not expired.
    pub(super) fn in_date(&self) -> Vec<TrustAnchor<'static>> {
        let current = self
            .authorities
            .iter()
            .filter(|it| it.1 > SystemTime::now());
        current.map(|it| it.0.clone()).collect()
    }

    /// How long a client's chain stays valid: until the first end of a certificate on its path to a
    /// CA, or of that CA. rustls does not tell which path it verified, so this verifies it again.
    pub(super) fn time_left(&self, chain: &[CertificateDer<'_>]) -> Option<Duration> {
        let (leaf, others) = chain.split_first()?;
        let (client, anchors) = (EndEntityCert::try_from(leaf).ok()?, self.in_date());
        let (now, usage) = (UnixTime::now(), KeyUsage::client_auth());
        let path = client
            .verify_for_usage(
                ALL_VERIFICATION_ALGS,
                &anchors,
                others,
                now,
                usage,
                None,
                None,
            )
            .ok()?;
        let renewals = self.authorities.iter().filter(|it| it.0 == *path.anchor());
        let ends = path.intermediate_certificates().map(|it| end_of(&it.der()));
        let ends = ends.chain([end_of(leaf), renewals.map(|it| it.1).max()]);
        let left = |end: SystemTime| end.duration_since(SystemTime::now()).unwrap_or_default();
        // A certificate is valid through the second that it names.
        let end = ends.flatten().min().map(|end| end + Duration::from_secs(1));
        Some(end.map_or(Duration::MAX, left))
    }
}

/// When each certificate of a PEM chain is valid, or `None` for one that cannot be read.
pub(crate) fn validities(chain: &str) -> Vec<Option<Range<SystemTime>>> {
    let read = |der: &CertificateDer<'_>| Some(validity(&Certificate::from_der(der).ok()?));
    certificates(chain).iter().flatten().map(read).collect()
}

/// When a CA expires, or the last to expire of `all` the CAs that it names as its issuer.
fn end_with_issuers(own: &Certificate, all: &[Certificate], depth: u32) -> SystemTime {
    let issuers = all
        .iter()
        .filter(|it| depth > 0 && is_issuer(it, own) == Some(true));
    let last = issuers.map(|it| end_with_issuers(it, all, depth - 1)).max();
    last.into_iter().fold(validity(own).end, SystemTime::min)
}

/// Whether `own` names another certificate by its subject, and by its key if both give the key's id.
fn is_issuer(other: &Certificate, own: &Certificate) -> Option<bool> {
    let (other, own) = (other.tbs_certificate(), own.tbs_certificate());
    let id = other.get_extension::<SubjectKeyIdentifier>().ok()?;
    let named = own.get_extension::<AuthorityKeyIdentifier>().ok()?;
    let ids = id.zip(named.and_then(|it| it.1.key_identifier));
    let is_named = other.subject() == own.issuer() && own.subject() != own.issuer();
    Some(is_named && ids.is_none_or(|((_, id), named)| id.0 == named))
}

fn end_of(der: &[u8]) -> Option<SystemTime> {
    Some(validity(&Certificate::from_der(der).ok()?).end)
}

fn validity(certificate: &Certificate) -> Range<SystemTime> {
    let dates = certificate.tbs_certificate().validity();
    let [start, end] = [dates.not_before, dates.not_after]
        .map(|it| SystemTime::UNIX_EPOCH + it.to_unix_duration());
    start..end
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

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

    use super::*;

    #[test]
    fn a_ca_that_expires_after_it_was_read_admits_no_new_client() {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let client = CertificateParams::default().signed_by(&KeyPair::generate().unwrap(), &issuer);
        let chain = [client.unwrap().der().clone()];

        let mut ca = ClientCa::read(&issuer.pem()).unwrap();
        assert!(ca.time_left(&chain).is_some());
        ca.authorities[0].1 = SystemTime::now() - Duration::from_secs(1);
        assert_eq!(ca.time_left(&chain), None);
    }
}

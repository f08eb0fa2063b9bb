//! Throwaway certificates for TLS.

use std::fs;
use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// Writes `ca.pem`, and the `server` and `client` pairs of `.pem` and `.key` that it signs.
pub fn write(folder: &Path) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    fs::write(folder.join("ca.pem"), authority.pem()).unwrap();
    for name in ["server", "client"] {
        let (key, mut params) = (
            KeyPair::generate().unwrap(),
            CertificateParams::new(["127.0.0.1".into()]).unwrap(),
        );
        params.distinguished_name.push(DnType::CommonName, name);
        fs::write(
            folder.join(format!("{name}.pem")),
            params.signed_by(&key, &authority).unwrap().pem(),
        )
        .unwrap();
        fs::write(folder.join(format!("{name}.key")), key.serialize_pem()).unwrap();
    }
}

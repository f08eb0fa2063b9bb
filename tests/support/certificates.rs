//! Throwaway certificates for TLS.

use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd,
};

/// Writes `ca.pem`, and the `server` and `client` pairs of `.pem` and `.key` that it signs.
pub fn write(folder: &Path) {
    write_expiring(folder, [365, 365]);
}

/// The same, with the server's and the client's certificates expiring in so many days.
pub fn write_expiring(folder: &Path, days: [i32; 2]) {
    write_lasting(folder, [365, days[0], days[1]].map(|days| days * 24 * 3600));
}

/// The same, with the CA's, the server's and the client's certificates expiring in so many seconds.
pub fn write_lasting(folder: &Path, [ca, server, client]: [i32; 3]) {
    let now = date_time_ymd(1970, 1, 1) + UNIX_EPOCH.elapsed().unwrap();
    let after = |seconds: i32| {
        let time = Duration::from_secs(seconds.unsigned_abs().into());
        if seconds < 0 { now - time } else { now + time }
    };
    let mut authority = CertificateParams::default();
    authority.not_after = after(ca);
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    fs::write(folder.join("ca.pem"), authority.pem()).unwrap();
    for (name, seconds) in [("server", server), ("client", client)] {
        let (key, mut params) = (
            KeyPair::generate().unwrap(),
            CertificateParams::new(["127.0.0.1".into(), "coinrow.internal".into()]).unwrap(),
        );
        params.distinguished_name.push(DnType::CommonName, name);
        params.not_after = after(seconds);
        fs::write(
            folder.join(format!("{name}.pem")),
            params.signed_by(&key, &authority).unwrap().pem(),
        )
        .unwrap();
        fs::write(folder.join(format!("{name}.key")), key.serialize_pem()).unwrap();
    }
}

/// A CA in PEM form that is valid between the starts of two years, and has a serial number of 23 bytes.
pub fn authority(from: i32, to: i32) -> String {
    let mut params = CertificateParams::default();
    (params.not_before, params.not_after) = (date_time_ymd(from, 1, 1), date_time_ymd(to, 1, 1));
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.serial_number = Some(vec![7; 23].into());
    params
        .self_signed(&KeyPair::generate().unwrap())
        .unwrap()
        .pem()
}

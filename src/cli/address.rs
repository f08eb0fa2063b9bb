//! Turning the address that a server listens on into one to connect to.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

/// The address on this machine at which a server that listens on `address` can be reached.
pub(super) fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        // Many containers have no ::1, but a server on [::] takes IPv4 connections too.
        let uses_v6 = address.is_ipv6() && UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
        address.set_ip(match uses_v6 {
            true => Ipv6Addr::LOCALHOST.into(),
            false => Ipv4Addr::LOCALHOST.into(),
        });
    }
    address
}

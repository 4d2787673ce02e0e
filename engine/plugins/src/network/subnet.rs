//! An IPv4 or IPv6 address with a prefix length, as Python's `netaddr` reads, prints and counts it.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use kjinja_core::dialect::Dialect;
use num_bigint::BigInt;

/// A lone address has the longest prefix. The host bits are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subnet {
    /// 32 or 128.
    pub width: u32,
    pub address: u128,
    pub prefix: u32,
}

/// The lowest `count` bits.
fn ones(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

impl Subnet {
    pub fn lone(width: u32, address: u128) -> Self {
        Self { width, address, prefix: width }
    }

    /// The narrowest kind of address that holds this number.
    pub fn of_number(address: u128) -> Self {
        Self::lone(if address > ones(32) { 128 } else { 32 }, address)
    }

    pub fn parse_address(text: &str) -> Option<Self> {
        Some(match text.parse().ok()? {
            IpAddr::V4(address) => Self::lone(32, address.to_bits().into()),
            IpAddr::V6(address) => Self::lone(128, address.to_bits()),
        })
    }

    /// An address, with a prefix length, a netmask or a host mask after an optional `/`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_with(text, Self::parse_address)
    }

    /// As [`Subnet::parse`], but old versions also take `10.1` for `10.1.0.0`.
    pub fn parse_in(dialect: &Dialect, text: &str) -> Option<Self> {
        Self::parse(text).or_else(|| Self::parse_with(text, Self::parse_partial).filter(|_| dialect.old_netaddr))
    }

    fn parse_partial(text: &str) -> Option<Self> {
        let mut octets = [0; 4];
        for (position, octet) in text.split('.').enumerate() {
            *octets.get_mut(position)? = octet.trim().parse().ok()?;
        }
        Some(Self::lone(32, u32::from_be_bytes(octets).into()))
    }

    fn parse_with(text: &str, parse_address: fn(&str) -> Option<Self>) -> Option<Self> {
        let Some((address, suffix)) = text.split_once('/') else { return parse_address(text) };
        let address = parse_address(address)?;
        let of_mask = || {
            let mask = Self::parse_address(suffix).filter(|mask| mask.width == address.width)?;
            mask.prefix_as_netmask().or(mask.prefix_as_hostmask())
        };
        address.with_prefix(suffix.trim().parse().ok().or_else(of_mask)?)
    }

    pub fn prefix_as_hostmask(self) -> Option<u32> {
        let count = self.address.count_ones();
        (self.address == ones(count)).then(|| self.width - count)
    }

    pub fn prefix_as_netmask(self) -> Option<u32> {
        self.at(self.address ^ ones(self.width)).prefix_as_hostmask()
    }

    pub fn with_prefix(self, prefix: u32) -> Option<Self> {
        (prefix <= self.width).then_some(Self { prefix, ..self })
    }

    /// Another address with the same prefix length.
    pub fn at(self, address: u128) -> Self {
        Self { address, ..self }
    }

    pub fn is_v4(self) -> bool {
        self.width == 32
    }

    pub fn host_bits(self) -> u32 {
        self.width - self.prefix
    }

    pub fn hostmask(self) -> u128 {
        ones(self.host_bits())
    }

    pub fn netmask(self) -> u128 {
        self.hostmask() ^ ones(self.width)
    }

    pub fn first(self) -> u128 {
        self.address & self.netmask()
    }

    pub fn last(self) -> u128 {
        self.address | self.hostmask()
    }

    pub fn network(self) -> Self {
        self.at(self.first())
    }

    pub fn size(self) -> BigInt {
        BigInt::from(self.hostmask()) + 1
    }

    /// The first and last address that a host may have. A lone address has none.
    pub fn usable(self) -> Option<(u128, u128)> {
        match self.host_bits() {
            0 => None,
            1 => Some((self.first(), self.last())),
            _ => Some((self.first() + 1, self.last() - 1)),
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.width == other.width && self.first() <= other.first() && other.last() <= self.last()
    }

    /// Whether one of the networks in a list, written with spaces, contains this one.
    pub fn is_in(self, networks: &str) -> bool {
        networks.split_whitespace().filter_map(Self::parse).any(|network| network.contains(self))
    }

    /// The address so many steps away, if there is one.
    pub fn moved(self, steps: &BigInt) -> Option<Self> {
        u128::try_from(steps + self.address).ok().filter(|address| *address <= ones(self.width)).map(|to| self.at(to))
    }

    /// An address by its position; negative ones count from the end.
    pub fn nth(self, position: &BigInt) -> Option<Self> {
        let position = if *position < BigInt::ZERO { position + self.size() } else { position.clone() };
        self.network().moved(&position).filter(|found| self.contains(*found))
    }

    /// The address alone.
    pub fn ip(self) -> String {
        match self.address as u32 {
            low if self.is_v4() => Ipv4Addr::from_bits(low).to_string(),
            low if self.address >> 32 == 0 && low > 0xffff => format!("::{}", Ipv4Addr::from_bits(low)),
            _ => Ipv6Addr::from_bits(self.address).to_string(),
        }
    }

    pub fn segments(self) -> [u16; 8] {
        Ipv6Addr::from_bits(self.address).segments()
    }

    pub fn octets(self) -> [u8; 4] {
        (self.address as u32).to_be_bytes()
    }

    pub fn is_loopback(self) -> bool {
        self.is_in("127.0.0.0/8 ::1")
    }

    pub fn is_multicast(self) -> bool {
        self.is_in("224.0.0.0/4 ff00::/8")
    }

    /// Whether IANA's registries of special addresses leave it globally reachable.
    pub fn is_global(self) -> bool {
        !self.is_in(
            "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
             192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
             ::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10",
        ) || self.is_in("192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/27")
    }
}

impl fmt::Display for Subnet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.ip(), self.prefix)
    }
}

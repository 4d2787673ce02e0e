//! Host patterns, as in a play's `hosts` and `--limit`: `web:&prod:!web[0]`, `db*`, `~(a|b)\d`.

use kjinja_core::source::{Error, ErrorKind, Files, Result, Wildcard, bail};
use kjinja_plugins::regex;

use super::groups::{ALL, Ordered};
use super::{HostId, Inventory, address};

/// The order in which a glob or regular expression meets the hosts.
#[derive(Clone, Copy)]
enum Order {
    FirstMention,
    OfAll,
}

impl Inventory {
    /// The hosts of a pattern, whatever the limit. Join a list of patterns with commas.
    pub fn matching(&self, pattern: &str) -> Result<Vec<HostId>> {
        Ok(self.evaluate(&terms(pattern), Order::FirstMention)?.into_iter().collect())
    }

    /// As the `inventory_hostnames` lookup matches, which knows the hosts only from `groups`.
    pub fn matching_in_groups(&self, pattern: &str) -> Result<Vec<HostId>> {
        Ok(self.evaluate(&terms(pattern), Order::OfAll)?.into_iter().collect())
    }

    /// The hosts of a pattern that `--limit` leaves.
    pub fn matching_within_limit(&self, pattern: &str) -> Result<Vec<HostId>> {
        let mut hosts = self.matching(pattern)?;
        if let Some(limit) = &self.limit {
            let allowed = self.evaluate(limit, Order::FirstMention)?;
            hosts.retain(|host| allowed.contains(host));
        }
        Ok(hosts)
    }

    /// Sets `--limit`. It is an error if no host is left.
    pub fn limit(&mut self, text: &str, files: &Files) -> Result<()> {
        let mut limit = Vec::new();
        for term in terms(text) {
            let Some(list) = term.strip_prefix('@').map(|path| files.absolute(path)) else {
                limit.push(term.to_owned());
                continue;
            };
            files.allow(&list);
            let file = files.read(&list)?;
            limit.extend(file.text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned));
        }
        self.limit = Some(limit);
        if self.host_ids.is_empty() || !self.matching_within_limit("all")?.is_empty() {
            return Ok(());
        }
        let error = Error::new(ErrorKind::Usage, format!("`--limit {text}` matches no host of the inventory"));
        Err(match terms(text).into_iter().find_map(|term| self.nearest_name(term)) {
            Some(name) => error.help(format!("did you mean `{name}`?")),
            None => error,
        })
    }

    /// The group or host that `name` may be a misspelling of.
    pub fn nearest_name(&self, name: &str) -> Option<&str> {
        let names = self.groups.keys().chain(self.hosts().map(|host| self.name(host)));
        let others =
            names.filter(|other| ***other != *name && other.len().abs_diff(name.len()) <= 2 && name.len() < 256);
        let distances = others.map(|other| (strsim::osa_distance(name, other), &**other));
        let (distance, nearest) = distances.min_by_key(|(distance, _)| *distance)?;
        (distance <= (name.len() / 4).clamp(1, 2)).then_some(nearest)
    }

    /// Unions come first, then intersections, then exclusions, whatever their order.
    fn evaluate(&self, terms: &[impl AsRef<str>], order: Order) -> Result<Ordered<HostId>> {
        let (filters, mut unions): (Vec<_>, Vec<_>) =
            terms.iter().map(AsRef::as_ref).partition(|term| term.starts_with(['&', '!']));
        if unions.is_empty() {
            unions.push("all");
        }
        let mut hosts = Ordered::default();
        for term in unions {
            // A host's name wins over a group's.
            match self.host_ids.get(term) {
                Some(&host) => hosts.extend([host]),
                None => hosts.extend(self.term(term, order)?),
            }
        }
        for filter in filters {
            let named = Ordered::from_iter(self.term(&filter[1..], order)?);
            self.budget.spend(hosts.len() / 8)?;
            hosts.retain(|host| named.contains(host) == filter.starts_with('&'));
        }
        Ok(hosts)
    }

    fn term(&self, term: &str, order: Order) -> Result<Vec<HostId>> {
        let (name, subscript) = split_subscript(term);
        let hosts = self.named(name, order)?;
        self.budget.spend(1 + hosts.len() / 8)?;
        Ok(match subscript.filter(|_| !hosts.is_empty()) {
            None => hosts,
            Some(Subscript::Slice(first, last)) => hosts.into_iter().take(last.saturating_add(1)).skip(first).collect(),
            Some(Subscript::Index(index)) => {
                let position = if index < 0 { hosts.len().checked_add_signed(index) } else { Some(index as usize) };
                let Some(&host) = position.and_then(|position| hosts.get(position)) else {
                    bail!(InvalidPlaybook, "`{term}` matches no host: `{name}` has only {}", hosts.len());
                };
                vec![host]
            }
        })
    }

    /// The hosts of the groups that match, and then, unless a plain name found a group, the hosts that match.
    fn named(&self, pattern: &str, order: Order) -> Result<Vec<HostId>> {
        if !pattern.starts_with('~') && !pattern.contains(['*', '?', '[']) {
            let members = self.groups.get_index_of(pattern).map(|group| self.members(group).0.to_vec());
            let host = self.find(pattern).filter(|_| members.is_none() || pattern.contains('.'));
            if host.is_some_and(|host| self.is_implicit(host)) {
                self.localhost_name.get_or_init(|| pattern.into());
            }
            return Ok(members.into_iter().flatten().chain(host).collect());
        }
        self.budget.spend(self.groups.len() + self.hosts.len())?;
        let glob = Wildcard::new(pattern);
        let is_match = |name: &str| match pattern.strip_prefix('~') {
            Some(expression) => {
                let options = regex::Options { anchor: regex::Anchor::Start, ..regex::Options::default() };
                regex::is_match(expression, name, options, &self.budget)
            }
            None => Ok(glob.matches(name)),
        };
        let mut hosts = Vec::new();
        for (group, name) in self.groups.keys().enumerate() {
            if is_match(name)? {
                hosts.extend_from_slice(&self.members(group).0);
                self.budget.items(hosts.len())?;
            }
        }
        let candidates = match order {
            Order::FirstMention => self.hosts().collect(),
            Order::OfAll => self.members(ALL).0.clone(),
        };
        for &host in candidates.iter() {
            if is_match(self.name(host))? {
                hosts.push(host);
            }
        }
        Ok(hosts)
    }
}

/// Parts a pattern at commas; without any, at colons and spaces, unless it is one address.
pub fn terms(pattern: &str) -> Vec<&str> {
    let mut is_in_brackets = false;
    let last_closing = pattern.rfind(']').unwrap_or(0);
    let mut position = 0;
    let is_separator = |c: char| {
        match c {
            '[' => is_in_brackets = position < last_closing,
            ']' => is_in_brackets = false,
            _ => {}
        }
        position += c.len_utf8();
        !is_in_brackets && (c == ':' || c.is_whitespace())
    };
    let parts: Vec<_> = if pattern.contains(',') || address::parse(pattern).is_some() {
        pattern.split(',').collect()
    } else {
        pattern.split(is_separator).collect()
    };
    parts.into_iter().map(str::trim).filter(|term| !term.is_empty()).collect()
}

enum Subscript {
    Index(isize),
    /// Both ends count.
    Slice(usize, usize),
}

fn split_subscript(term: &str) -> (&str, Option<Subscript>) {
    let split = term.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).and_then(|(name, inside)| {
        let subscript = match (inside.parse(), inside.split_once([':', '-'])) {
            (Ok(index), _) => Subscript::Index(index),
            (_, Some((first, ""))) => Subscript::Slice(first.parse().ok()?, usize::MAX),
            (_, Some((first, "0"))) => Subscript::Index(first.parse().ok()?),
            (_, Some((first, last))) => Subscript::Slice(first.parse().ok()?, last.parse().ok()?),
            (_, None) => return None,
        };
        (!name.is_empty() && !name.starts_with('~')).then_some((name, Some(subscript)))
    });
    split.unwrap_or((term, None))
}

//! A cassette's exchanges, by their requests.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::RangeBounds;
use std::sync::Arc;

use super::{Exchange, Key};
use crate::formats::FastSet;

/// One exchange for each request, in the order of their keys. A map would hold a second copy of every key.
#[derive(Clone, Default)]
pub(crate) struct Exchanges {
    in_order: BTreeSet<ByKey>,
    /// The same ones, so that a look-up takes no longer in a large cassette.
    hashed: FastSet<ByKey>,
}

impl Exchanges {
    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.in_order.is_empty()
    }

    pub fn get(&self, key: &Key) -> Option<&Arc<Exchange>> {
        self.hashed.get(key).map(|own| &own.0)
    }

    pub fn contains_key(&self, key: &Key) -> bool {
        self.hashed.contains(key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Arc<Exchange>> + Clone {
        self.in_order.iter().map(|own| &own.0)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.values().map(|exchange| &exchange.key)
    }

    pub fn range<R: RangeBounds<Key>>(
        &self,
        keys: R,
    ) -> impl DoubleEndedIterator<Item = &Arc<Exchange>> + use<'_, R> {
        self.in_order.range(keys).map(|own| &own.0)
    }

    /// It replaces any other with the same request.
    pub fn insert(&mut self, exchange: Arc<Exchange>) {
        self.hashed.replace(ByKey(Arc::clone(&exchange)));
        self.in_order.replace(ByKey(exchange));
    }

    /// `keep` is asked once about each, in order.
    pub fn retain(&mut self, mut keep: impl FnMut(&Arc<Exchange>) -> bool) {
        *self = self.values().filter(|own| keep(own)).cloned().collect();
    }
}

/// Of several with one request, one is kept.
impl FromIterator<Arc<Exchange>> for Exchanges {
    fn from_iter<I: IntoIterator<Item = Arc<Exchange>>>(exchanges: I) -> Self {
        let in_order = BTreeSet::from_iter(exchanges.into_iter().map(ByKey));
        Self {
            hashed: in_order.iter().cloned().collect(),
            in_order,
        }
    }
}

impl PartialEq for Exchanges {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl fmt::Debug for Exchanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.values()).finish()
    }
}

/// An exchange that is compared, sorted and hashed as its key is.
#[derive(Clone)]
struct ByKey(Arc<Exchange>);

impl Borrow<Key> for ByKey {
    fn borrow(&self) -> &Key {
        &self.0.key
    }
}

impl Hash for ByKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

impl Ord for ByKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key.cmp(&other.0.key)
    }
}

impl PartialOrd for ByKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ByKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for ByKey {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::{Agent, ExchangeResult, FailureKind};

    fn failed(path: &str, detail: &str) -> Arc<Exchange> {
        let url = format!("https://tea.example{path}").parse().unwrap();
        let outcome = ExchangeResult::failure(FailureKind::Reset, detail);
        Arc::new(Exchange::new(Key::get(Agent::Browser, url), outcome))
    }

    #[test]
    fn a_look_up_and_a_walk_agree_after_each_change() {
        let [a, b, new_b] = [("/a", "1"), ("/b", "1"), ("/b", "2")].map(|(x, y)| failed(x, y));
        let first = Exchanges::from_iter([b.clone(), a.clone()]);
        let mut changed = first.clone();
        changed.insert(new_b.clone());
        assert_ne!(changed, first);
        assert_eq!(changed.get(&b.key), Some(&new_b));
        assert_eq!(Vec::from_iter(changed.values()), [&a, &new_b]);
        changed.retain(|exchange| exchange.key != a.key);
        assert_eq!(changed.get(&a.key), None);
        assert_eq!(Vec::from_iter(changed.values()), [&new_b]);
    }
}

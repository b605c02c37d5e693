//! What a readiness check is, and what it observes.

use crate::formats::html::Page;
use crate::formats::product::Product;
use crate::report::{Severity, Stage};
use crate::site::{Cite, Known, Lack, Need, ProductPage, Site};

pub(crate) struct Check {
    /// Permanent: scripts and baselines name it.
    pub id: &'static str,
    pub stage: Stage,
    /// It reports findings, and changes no score.
    pub is_advisory: bool,
    pub title: &'static str,
    pub rule: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    /// An error skips the check, with its reason.
    pub judge: fn(&Site) -> Known<Observed>,
}

#[derive(Clone)]
pub(crate) struct Fault {
    pub severity: Severity,
    pub message: String,
    pub cites: Vec<Cite>,
}

/// What a check found, and what it read.
#[derive(Clone, Default)]
pub(crate) struct Observed {
    pub faults: Vec<Fault>,
    pub cites: Vec<Cite>,
}

impl Observed {
    pub fn of(cites: impl IntoIterator<Item = Cite>) -> Self {
        Self { faults: Vec::new(), cites: cites.into_iter().take(8).collect() }
    }

    /// Adds a finding, if there is any place to show for it. A fault that repeats is one finding.
    #[must_use]
    pub fn find(
        mut self,
        severity: Severity,
        message: impl Into<String>,
        cites: impl IntoIterator<Item = Cite>,
    ) -> Self {
        let cites: Vec<Cite> = cites.into_iter().take(8).collect();
        if !cites.is_empty() {
            self.faults.push(Fault { severity, message: message.into(), cites });
        }
        self
    }

    /// The site's own failure as a finding. Anything else stays a reason to skip.
    pub fn blame(severity: Severity, lack: &Lack) -> Known<Self> {
        if !lack.is_absent() {
            return Err(lack.clone());
        }
        Ok(Self {
            faults: vec![Fault { severity, message: lack.reason.clone(), cites: lack.cites.clone() }],
            cites: lack.cites.clone(),
        })
    }
}

/// Skips a check on products, feeds or UCP when the site is no shop.
pub(super) fn shop(site: &Site) -> Known<()> {
    site.shop_sign().map(drop).map_err(Lack::hiding)
}

/// The product pages that are served. With none, there is nothing to judge.
pub(super) fn products(site: &Site) -> Known<Vec<&ProductPage>> {
    shop(site)?;
    site.shop.subject().need()?.ok_or_else(|| Lack::hidden("no product page is served").at(site.home.cite()))?;
    Ok(site.shop.served().collect())
}

pub(super) fn cite_pages(pages: &[&ProductPage]) -> Vec<Cite> {
    pages.iter().map(|product| product.answer.cite()).collect()
}

/// The markup of each page for which `is_faulty` holds.
pub(super) fn where_product(pages: &[&ProductPage], is_faulty: impl Fn(&Product, &Page) -> bool) -> Vec<Cite> {
    let faulty = pages
        .iter()
        .filter_map(|page| Some((page, page.page().product().filter(|product| is_faulty(product, page.page()))?)));
    faulty.map(|(page, product)| page.answer.cite_span(product.span.clone())).collect()
}

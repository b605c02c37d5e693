//! The links that a server adds to a page. A page that is saved as a file has none.

/// Where a reader can go from a report, a diff or a history.
#[derive(Clone, Debug, Default)]
pub(crate) struct Navigation {
    /// Where the product's name in the header leads.
    pub home: Option<String>,
    /// The header's other links, such as "History" and "Compare".
    pub links: Vec<NavLink>,
    /// For a report, how the site got worse since the scan before, and where that is shown.
    pub worse: Option<NavLink>,
    /// For a report, where to scan the pages that it lacks.
    pub fuller_scan: Option<NavLink>,
    /// For a history, each step's links, in the order of `History::steps`.
    pub steps: Vec<Vec<NavLink>>,
}

/// A link to one of our own pages. A site's URL never becomes one.
#[derive(Clone, Debug)]
pub(crate) struct NavLink {
    pub text: String,
    pub href: String,
}

impl NavLink {
    pub(crate) fn new(text: impl Into<String>, href: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            href: href.into(),
        }
    }
}

impl Navigation {
    pub(super) fn of_step(&self, index: usize) -> &[NavLink] {
        self.steps.get(index).map_or(&[], Vec::as_slice)
    }
}

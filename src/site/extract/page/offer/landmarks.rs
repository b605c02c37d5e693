//! Where the product stands on its page: the places that name it, and its button.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::formats::html::Node;
use crate::site::extract::page::Page;
use crate::site::extract::words::{Topic, Topics, fold};

const BASKETS_AND_BANNERS: [&str; 8] = [
    "minicart",
    "mini-cart",
    "mini_cart",
    "basket-mini",
    "mini-basket",
    "cart-drawer",
    "cart-total",
    "announcement",
];

pub(super) struct Landmarks<'a> {
    /// The visible texts, trimmed, in the order of reading.
    pub texts: Vec<(Node<'a>, &'a str)>,
    pub heading: Option<Node<'a>>,
    /// Other headings that name the product, as a buying panel's does.
    pub echoes: Vec<Node<'a>>,
    pub button: Option<Node<'a>>,
    /// By node index, what stands under a heading such as "Often bought together".
    others: Vec<Range<usize>>,
    /// By index, whether all that a block holds is foreign. A strip's prices share their ancestors.
    foreign_blocks: RefCell<BTreeMap<usize, bool>>,
}

impl<'a> Landmarks<'a> {
    pub fn of(page: &'a Page) -> Self {
        let visible = page
            .dom
            .root()
            .descendants()
            .filter(|node| !node.is_hidden());
        let texts = visible.filter_map(|node| Some((node, node.trimmed_text()?)));
        let name = |heading: Node<'_>| fold(&heading.text_where(|_| true, 300));
        let headings = page.headings();
        let top: Vec<_> = headings
            .iter()
            .filter(|(level, _)| *level == 1)
            .map(|(_, heading)| *heading)
            .collect();
        // Where a menu is built of H1s, one that the title doesn't repeat names nothing.
        let is_in_title = |heading: Node<'_>| {
            let title = page.title().map(name).unwrap_or_default();
            name(heading).split(' ').any(|word| title.contains(word))
        };
        let heading = page
            .product_heading()
            .filter(|heading| top.len() <= 3 || is_in_title(*heading));
        let echoes = heading.map(|heading| {
            let own = name(heading);
            let repeats = headings
                .iter()
                .take(200)
                .map(|(_, other)| *other)
                .filter(|other| name(*other) == own);
            let is_akin = |h1: &Node<'_>| {
                let h1 = name(*h1);
                own.split(' ')
                    .filter(|word| h1.split(' ').any(|other| other == *word))
                    .count()
                    > 1
            };
            repeats
                .chain(top.first().copied().filter(is_akin))
                .filter(|other| *other != heading)
                .collect()
        });
        let mut landmarks = Self {
            texts: texts.collect(),
            heading,
            echoes: echoes.unwrap_or_default(),
            button: None,
            others: Vec::new(),
            foreign_blocks: RefCell::default(),
        };
        landmarks.button = page
            .buying()
            .control(page)
            .filter(|button| !landmarks.is_foreign(*button));
        landmarks.others = (0..headings.len().min(200))
            .filter_map(|at| landmarks.section_of_others(&headings[at..]))
            .collect();
        landmarks
    }

    /// What the first of `headings` stands over, if it is about other products. It needs no block of its own.
    fn section_of_others(&self, headings: &[(u8, Node<'a>)]) -> Option<Range<usize>> {
        let (level, title) = *headings.first()?;
        if self.heading.is_some_and(|name| title.index <= name.index)
            || self.echoes.contains(&title)
        {
            return None;
        }
        let topics = Topics::of(&title.text_where(|_| true, 80));
        if !topics.has_any(&[Topic::Related, Topic::Bundle]) || topics.has(Topic::FormerPrice) {
            return None;
        }
        let after = self
            .texts
            .partition_point(|(text, _)| text.index < title.end());
        // The heading may share a wrapper with a link or two.
        let (further, _) = self.texts.get(after + 1).or(self.texts.get(after))?;
        let block = title.ancestors().find(|outer| outer.contains(*further))?;
        let next = headings[1..]
            .iter()
            .take(200)
            .find(|(own, _)| *own <= level);
        let end = next.map_or(block.end(), |(_, next)| next.index.min(block.end()));
        let section = title.index..end;
        let holds_button = self
            .button
            .is_some_and(|button| section.contains(&button.index));
        (!holds_button).then_some(section)
    }

    pub fn is_under_heading_of_others(&self, node: Node<'_>) -> bool {
        self.others
            .iter()
            .any(|section| section.contains(&node.index))
    }

    /// The node, and those of its ancestors that don't also hold the product's heading.
    pub fn apart(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        std::iter::once(node)
            .chain(node.ancestors())
            .take_while(|outer| self.is_apart(*outer))
    }

    fn is_apart(&self, node: Node<'a>) -> bool {
        node.tag() != "body" && self.heading.is_none_or(|heading| !node.contains(heading))
    }

    /// Whether it stands in the site's frame, the basket, or another product.
    pub fn is_foreign(&self, node: Node<'a>) -> bool {
        node.parent()
            .is_some_and(|parent| self.holds_foreign(parent))
            || (self.is_apart(node) && is_frame(node))
    }

    /// The recursion is bounded by the limit on a page's depth.
    fn holds_foreign(&self, block: Node<'a>) -> bool {
        if let Some(&known) = self.foreign_blocks.borrow().get(&block.index) {
            return known;
        }
        let is_foreign =
            self.is_apart(block) && (self.is_foreign(block) || block.holds_neighbours());
        self.foreign_blocks
            .borrow_mut()
            .insert(block.index, is_foreign);
        is_foreign
    }

    /// How many visible texts come before it.
    pub fn position(&self, node: Node<'_>) -> usize {
        self.texts
            .partition_point(|(text, _)| text.index < node.index)
    }

    /// In visible texts, negative for what comes before `from`.
    pub fn distance(&self, from: Node<'_>, node: Node<'_>) -> isize {
        self.position(node).cast_signed() - self.position(from).cast_signed()
    }
}

fn is_frame(node: Node<'_>) -> bool {
    matches!(node.tag(), "nav" | "footer") || node.is_styled_as(&BASKETS_AND_BANNERS)
}

//! Content that a page lost, as against what its author edited.
//!
//! An author puts new words where old ones were, or moves them to another page, one page at a time. A broken build
//! takes most of a page, or one kind of block from a whole template, or leaves the block where no agent reads it.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Loss;
use super::address::LIST;
use super::blocks::{FEW_PAGES, Holders, LEAST_CONTENT, MOST, hashes, size};
use crate::checks::pages::content::CONTENT;
use crate::checks::{Item, Target};
use crate::diff::pages::subject::SharedPage;
use crate::diff::pair::Pair;
use crate::formats::shorten;
use crate::score::pages::JudgedPage;
use crate::site::reading::{Block, BlockKind, Haystack, Reading, describe, squash};
use crate::site::{Answer, Mark, Marks, Parsed, path_of};

/// The bytes of a sentence or so. An author's notice has that many, and so has prose that is worth a loss.
const SENTENCE: usize = 60;
/// The share of a template's pages, in percent, that makes a loss one across the template.
const ACROSS: usize = 80;
/// A paragraph that starts with this many words of an old one is that one, reworded.
const OPENING_WORDS: usize = 2;
/// Aligning two readings takes time by their length times their difference.
const MAX_ALIGNED: usize = 10_000;

/// These attributes name a thing, and so repeat the words of headings and links without holding content.
const NAMING_ATTRIBUTES: [&str; 5] = ["href", "src", "id", "class", "title"];

/// The kinds of block that a build can drop as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Code,
    Table,
    Tab,
    Price,
}

impl Feature {
    const ALL: [Self; 4] = [Self::Code, Self::Table, Self::Tab, Self::Price];

    fn has(self, mark: &Mark) -> bool {
        match self {
            Self::Code => mark.kind == BlockKind::Code,
            Self::Table => mark.kind == BlockKind::TableRow,
            Self::Tab => mark.is_hidden && mark.size as usize >= LEAST_CONTENT,
            Self::Price => mark.has_price,
        }
    }
}

/// Old blocks in a row, in whose place little or nothing stands.
struct Hole {
    /// Their numbers in the old reading.
    blocks: Vec<usize>,
    has_placeholder: bool,
}

pub(super) struct ContentLosses<'a> {
    /// What went from across each template. `None` stands for the whole site.
    dropped: HashSet<(Option<&'a str>, Feature)>,
}

impl<'a> ContentLosses<'a> {
    pub fn new(shared: &[SharedPage<'a>], holders: &Holders) -> Self {
        let mut tallies: HashMap<_, Pair<usize>> = HashMap::new();
        for page in shared.iter().filter(|page| page.is_compared()) {
            let holes = holes(page.content, holders);
            for feature in Feature::ALL.into_iter().filter(|feature| {
                page.content
                    .old
                    .summary
                    .marks
                    .iter()
                    .any(|mark| feature.has(mark))
            }) {
                let is_kept = dropped_blocks(page.content, &holes, feature).is_empty();
                for template in [None, Some(page.asked.old.template.as_str())] {
                    let tally = tallies
                        .entry((template, feature))
                        .or_insert(Pair { old: 0, new: 0 });
                    tally.old += 1;
                    tally.new += usize::from(is_kept);
                }
            }
        }
        tallies.retain(|_, had| {
            had.old - had.new > FEW_PAGES && 100 * (had.old - had.new) >= ACROSS * had.old
        });
        Self {
            dropped: tallies.into_keys().collect(),
        }
    }

    pub fn loss(&self, page: SharedPage<'_>, holders: &Holders) -> Option<Loss> {
        let sides = page.content;
        if !sides.map(|side| side.summary.text_hash).differs() {
            return None;
        }
        let marks = &sides.old.summary.marks;
        let mut holes = holes(sides, holders);
        let mut across: Vec<usize> = Vec::new();
        for feature in Feature::ALL {
            if [None, Some(page.asked.old.template.as_str())]
                .iter()
                .any(|template| self.dropped.contains(&(*template, feature)))
            {
                across.extend(dropped_blocks(sides, &holes, feature));
            }
        }
        across.sort_unstable();
        across.dedup();
        holes.retain(|hole| {
            let own = || hole.blocks.iter().map(|&block| &marks[block]);
            size(own()) >= SENTENCE
                || own().any(|mark| Feature::ALL.iter().any(|feature| feature.has(mark)))
        });
        let most = most_of_page(sides, holders);
        if most.is_empty() && across.is_empty() && holes.is_empty() {
            return None;
        }

        // So far the blocks were told apart by their hashes. Their text shows whether they only changed their form.
        let answers = sides.map(JudgedPage::answer).transpose()?;
        let new = NewPage::of(&answers.new, sides.new);
        let still_gone = |numbers: &[usize]| -> Vec<&Block> {
            let blocks = numbers
                .iter()
                .filter_map(|&number| answers.old.reading().blocks.get(number));
            blocks
                .filter(|block| {
                    !block.is_stack_trace() && !new.shown.has_most_of(&squash(&block.text))
                })
                .collect()
        };
        let bytes = |blocks: &[&Block]| {
            blocks
                .iter()
                .map(|block| squash(&block.text).len())
                .sum::<usize>()
        };
        let of_most = still_gone(&most);
        let (lost, how) = if !of_most.is_empty()
            && MOST * bytes(&of_most) >= (MOST - 1) * size(most.iter().map(|&block| &marks[block]))
        {
            (of_most, "most of its content is gone")
        } else if let of_template @ [_, ..] = &still_gone(&across)[..] {
            (
                of_template.to_vec(),
                "such blocks are gone from across its template",
            )
        } else {
            holes.iter().find_map(|hole| {
                let blocks = still_gone(&hole.blocks);
                let how = new.hiding_place(&blocks, hole.has_placeholder)?;
                Some((blocks, how))
            })?
        };
        let lost = without_the_reworded(lost, answers.as_ref().map(|answer| answer.reading()));
        let how = if holds(&comments_of(&answers.new), &lost) {
            "an HTML comment hides that, and may lack its `-->`"
        } else {
            how
        };
        // A tag with few posts loses most of its page when one of them gets another tag.
        let is_minor = LIST.is_match(path_of(&sides.new.url))
            && lost.len() <= FEW_PAGES
            && lost.iter().all(|block| block.kind == BlockKind::ListItem);
        let item = |(number, block): (usize, &&Block)| {
            let message = format!(
                "the {} {:?} is gone",
                block.kind.noun(),
                shorten(&block.text, 60)
            );
            let cite = answers.old.cite_span(block.span.clone());
            Item {
                is_minor,
                ..Item::new(number.to_string(), cite, message)
            }
        };
        let evidence = format!(
            "{} lost {}: {how}",
            path_of(&sides.new.url),
            describe(&lost)
        );
        Loss::of_items(
            CONTENT.id,
            Target::Page,
            evidence,
            lost.iter().enumerate().map(item).collect(),
        )
    }
}

/// A line such as "Last updated on" changes with every edit, and is no part of a loss that it stands beside.
fn without_the_reworded<'a>(lost: Vec<&'a Block>, readings: Pair<&Reading>) -> Vec<&'a Block> {
    fn opening(block: &Block) -> Option<Vec<&str>> {
        let opening = Vec::from_iter(block.text.split(' ').take(OPENING_WORDS));
        (block.kind == BlockKind::Paragraph && opening.len() == OPENING_WORDS).then_some(opening)
    }
    let known: HashSet<&str> = readings.old.content().map(|block| &*block.text).collect();
    let written = readings
        .new
        .content()
        .filter(|block| !known.contains(&*block.text));
    let openings: HashSet<_> = written.filter_map(opening).collect();
    let is_gone = |block: &&Block| opening(block).is_none_or(|own| !openings.contains(&own));
    let gone = Vec::from_iter(lost.iter().copied().filter(is_gone));
    if gone.is_empty() { lost } else { gone }
}

/// The numbers of the old blocks that are neither on the page nor newly on another.
fn gone<'a>(sides: Pair<&'a JudgedPage>, holders: &'a Holders) -> impl Fn(&usize) -> bool {
    let kept = hashes(sides.new);
    move |&number| {
        let mark = &sides.old.summary.marks[number];
        mark.size > 0
            && !mark.is_placeholder
            && !kept.contains(&mark.hash)
            && !holders.has_moved(mark)
    }
}

fn holes(sides: Pair<&JudgedPage>, holders: &Holders) -> Vec<Hole> {
    if !sides.map(|side| side.summary.text_hash).differs() {
        return Vec::new();
    }
    let marks =
        sides.map(|side| Vec::from_iter(side.summary.marks.iter().take(MAX_ALIGNED).copied()));
    let hashes = marks
        .as_ref()
        .map(|marks| Vec::from_iter(marks.iter().map(|mark| mark.hash)));
    let is_gone = gone(sides, holders);
    let hole = |change: &DiffOp| {
        let blocks: Vec<usize> = change.old_range().filter(&is_gone).collect();
        let came = &marks.new[change.new_range()];
        let written = size(came.iter().filter(|mark| !mark.is_placeholder));
        let has_placeholder = came.iter().any(|mark| mark.is_placeholder);
        (MOST * written < size(blocks.iter().map(|&block| &marks.old[block]))).then_some(Hole {
            blocks,
            has_placeholder,
        })
    };
    let changes = capture_diff_slices(Algorithm::Myers, &hashes.old, &hashes.new);
    changes.iter().filter_map(hole).collect()
}

/// The blocks of that kind in the holes, if the page has none of the kind left and most of them fell into holes.
/// A table that became a list leaves only its head in one.
fn dropped_blocks(sides: Pair<&JudgedPage>, holes: &[Hole], feature: Feature) -> Vec<usize> {
    if holes.is_empty() || sides.new.summary.marks.iter().any(|mark| feature.has(mark)) {
        return Vec::new();
    }
    let marks = &sides.old.summary.marks;
    let mut blocks = Vec::from_iter(holes.iter().flat_map(|hole| &hole.blocks).copied());
    blocks.retain(|&block| feature.has(&marks[block]));
    let had = size(marks.iter().filter(|mark| feature.has(mark)));
    if 2 * size(blocks.iter().map(|&block| &marks[block])) < had {
        blocks.clear();
    }
    blocks
}

/// The blocks that are gone, if what is left and what was written make up little of what was there.
fn most_of_page(sides: Pair<&JudgedPage>, holders: &Holders) -> Vec<usize> {
    let Pair { old, new } = sides.map(|side| &side.summary);
    let is_body = |mark: &Mark| !matches!(mark.kind, BlockKind::Heading(_)) && !mark.is_placeholder;
    let body = (0..old.marks.len()).filter(|&number| is_body(&old.marks[number]));
    let (lost, kept): (Vec<usize>, Vec<usize>) = body.partition(gone(sides, holders));
    let marks =
        |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|&number| &old.marks[number]));
    let lost_marks = marks(&lost);
    let mut kept_marks = marks(&kept);
    kept_marks.retain(|mark| !holders.is_templates(mark));
    // A notice that many pages now share, or another page's text, is nothing that an author wrote for this one.
    let copies = lost_marks
        .iter()
        .map(|mark| holders.of(mark).old)
        .min()
        .unwrap_or(0)
        .max(FEW_PAGES as u32);
    let is_written =
        |mark: &&Mark| is_body(mark) && holders.of(mark).old == 0 && holders.of(mark).new <= copies;
    let asks_to_sign_in = new.has_password_field && !old.has_password_field;
    let written = size(
        new.marks
            .iter()
            .filter(is_written)
            .filter(|_| !asks_to_sign_in),
    );

    let heading = |marks: &Marks| {
        marks
            .iter()
            .find(|mark| matches!(mark.kind, BlockKind::Heading(_)))
            .map(|mark| mark.hash)
    };
    let is_authors_notice = written >= SENTENCE && heading(&old.marks) == heading(&new.marks);
    let is_themes_change =
        !kept_marks.is_empty() && lost_marks.iter().all(|mark| holders.is_templates(mark));
    let lost_size = size(lost_marks);
    let kept_size = size(kept_marks);
    let is_most =
        lost_size >= LEAST_CONTENT && MOST * (kept_size + written) < lost_size + kept_size;
    if is_most && !is_authors_notice && !is_themes_change {
        lost
    } else {
        Vec::new()
    }
}

/// The squashed texts of the new page, in which a block that left its reading is sought.
struct NewPage {
    shown: Haystack,
    /// Its scripts and attributes. Its description and structured data may well repeat an old paragraph.
    unread: Haystack,
    twin: Haystack,
}

impl NewPage {
    fn of(answer: &Answer, page: &JudgedPage) -> Self {
        let dom = &answer.page().dom;
        let scripts = dom
            .all("script")
            .filter(|script| !script.lists("type", "application/ld+json"));
        let mut unread: String = scripts.map(|script| squash(&script.raw_text())).collect();
        let attributes = dom
            .elements()
            .filter(|element| element.tag() != "meta")
            .flat_map(|element| element.attributes())
            .filter(|(name, _)| !NAMING_ATTRIBUTES.contains(name) && !name.starts_with("aria-"));
        unread.extend(attributes.map(|(_, value)| squash(value)));
        unread.extend(dom.all("template").map(|template| squash(&template.text())));
        let twin = page
            .twin
            .as_ref()
            .and_then(|twin| Parsed::default().answer(twin));
        Self {
            shown: Haystack::new(answer.reading().squashed() + &squash(&dom.root().text())),
            unread: Haystack::new(unread),
            twin: Haystack::new(
                twin.map(|twin| twin.reading().squashed())
                    .unwrap_or_default(),
            ),
        }
    }

    /// What shows that these blocks are still meant to be on the page.
    fn hiding_place(&self, blocks: &[&Block], has_placeholder: bool) -> Option<&'static str> {
        if blocks.is_empty() {
            None
        } else if has_placeholder {
            Some("a placeholder for a script stands there")
        } else if holds(&self.unread, blocks) {
            Some("only a script or an attribute has that now")
        } else {
            holds(&self.twin, blocks).then_some("its twin still has that")
        }
    }
}

/// The squashed text of the page's comments. One that is never closed runs to the end.
fn comments_of(answer: &Answer) -> Haystack {
    let mut comments = String::new();
    let mut rest = answer.text();
    while let Some((_, opened)) = rest.split_once("<!--") {
        let (comment, after) = opened.split_once("-->").unwrap_or((opened, ""));
        comments += &squash(comment);
        rest = after;
    }
    Haystack::new(comments)
}

/// Whether it has most of these blocks' text.
fn holds(haystack: &Haystack, blocks: &[&Block]) -> bool {
    // A script has a table's cells among their names.
    let pieces = blocks
        .iter()
        .flat_map(|block| block.text.split(" | "))
        .map(squash);
    let (found, lacking): (Vec<String>, Vec<String>) =
        pieces.partition(|piece| haystack.has_most_of(piece));
    let found = found.concat().len();
    found >= LEAST_CONTENT && found >= MOST * lacking.concat().len()
}

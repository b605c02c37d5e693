//! The 23 static accessibility rules. Each means what the axe rule of like name means.

use super::Page;
use crate::formats::Span;
use crate::formats::html::Node;
use crate::site::extract::words::fold;

/// One rule's result: how many elements it looked at, and where it found faults.
pub(crate) struct Audit {
    pub id: &'static str,
    /// What is wrong with each faulty element.
    pub fault: &'static str,
    pub checked: usize,
    pub faults: Vec<Span>,
}

const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox code \
    columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed \
    figure form generic grid gridcell group heading image img insertion link list listbox listitem log main mark \
    marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph \
    presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator \
    slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term textbox time timer \
    toolbar tooltip tree treegrid treeitem";
const ARIA: &str = "activedescendant atomic autocomplete braillelabel brailleroledescription busy checked colcount \
    colindex colindextext colspan controls current describedby description details disabled dropeffect errormessage \
    expanded flowto grabbed haspopup hidden invalid keyshortcuts label labelledby level live modal multiline \
    multiselectable orientation owns placeholder posinset pressed readonly relevant required roledescription \
    rowcount rowindex rowindextext rowspan selected setsize sort valuemax valuemin valuenow valuetext";
const AUTOCOMPLETE: &str = "on off shipping billing home work mobile fax pager webauthn name honorific-prefix \
    given-name additional-name family-name honorific-suffix nickname username new-password current-password \
    one-time-code organization-title organization street-address address-line1 address-line2 address-line3 \
    address-level1 address-level2 address-level3 address-level4 country country-name postal-code cc-name \
    cc-given-name cc-additional-name cc-family-name cc-number cc-exp cc-exp-month cc-exp-year cc-csc cc-type \
    transaction-currency transaction-amount language bday bday-day bday-month bday-year sex url photo tel \
    tel-country-code tel-national tel-area-code tel-local tel-extension email impp";

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// How many elements a rule looked at, and the faulty ones.
type Tally = (usize, Vec<Span>);

pub(crate) struct AuditRule {
    id: &'static str,
    fault: &'static str,
    apply: fn(&Page) -> Tally,
}

const fn rule(id: &'static str, fault: &'static str, apply: fn(&Page) -> Tally) -> AuditRule {
    AuditRule { id, fault, apply }
}

pub(crate) const RULES: [AuditRule; 23] = [
    rule("img-alt", "an image has no alternative text", |page| {
        tally(exposed(page, &["img"]), |image| {
            image.has("alt")
                || image.has_name()
                || image.lists("role", "presentation")
                || image.lists("role", "none")
        })
    }),
    rule("form-label", "a field has no label", |page| {
        tally(fields(page), Node::has_name)
    }),
    rule("control-name", "a button or link has no name", |page| {
        tally(controls(page), Node::has_name)
    }),
    rule(
        "media-dims",
        "an image or video has no width and height",
        |page| {
            let has_size = |style: &str| {
                style.contains("aspect-ratio")
                    || (style.contains("width") && style.contains("height"))
            };
            tally(exposed(page, &["img", "video"]), |media| {
                (media.has("width") && media.has("height"))
                    || media.attr("style").is_some_and(has_size)
            })
        },
    ),
    rule(
        "aria-refs",
        "an ARIA attribute names an id that is not there",
        |page| {
            tally(
                with_aria(page).filter(|node| references(*node).next().is_some()),
                |node| {
                    references(node).all(|ids| {
                        ids.split_whitespace()
                            .any(|id| page.dom.by_id(id).is_some())
                    })
                },
            )
        },
    ),
    rule("iframe-title", "a frame has no title", |page| {
        tally(exposed(page, &["iframe"]), Node::has_name)
    }),
    rule("heading-levels", "a heading skips a level", |page| {
        let skips = level_skips(&page.headings());
        tally(headings(page), |heading| {
            skips
                .binary_search_by_key(&heading.index, |skip| skip.index)
                .is_err()
        })
    }),
    rule("tabindex", "an element has a tabindex above 0", |page| {
        tally(page.dom.with_attribute("tabindex"), |node| {
            tabindex(node).is_none_or(|index| index <= 0)
        })
    }),
    rule("zoom", "the viewport disables zoom", |page| {
        tally(page.meta("viewport").map(|(meta, _)| meta), |meta| {
            allows_zoom(meta.attr("content").unwrap_or_default())
        })
    }),
    rule("doc-title", "the page has no title", |page| {
        tally(page.dom.all("html"), |_| {
            page.title().is_some_and(|title| !title.text().is_empty())
        })
    }),
    rule(
        "label-in-name",
        "a control's name leaves out its visible text",
        |page| {
            let has_both = |node: &Node<'_>| {
                node.value("aria-label").is_some() && visible_label(*node).chars().count() > 1
            };
            tally(controls(page).into_iter().filter(has_both), |node| {
                fold(&node.name()).contains(&visible_label(node))
            })
        },
    ),
    rule(
        "skip-link",
        "the page has neither a main landmark nor a skip link",
        |page| {
            let skips = |link: Node<'_>| {
                link.attr("href")
                    .and_then(|to| page.dom.by_id(to.strip_prefix('#')?))
                    .is_some()
            };
            tally(page.dom.all("html"), |_| {
                page.main_landmark().is_some() || page.dom.all("a").take(3).any(skips)
            })
        },
    ),
    rule(
        "lang-valid",
        "the page has no well-formed language",
        |page| {
            tally(page.dom.all("html"), |_| {
                page.lang().is_some_and(is_language_tag)
            })
        },
    ),
    rule(
        "aria-hidden-focus",
        "an element hidden from assistive technology can take the focus",
        |page| {
            let concealed = page
                .dom
                .with_attribute("aria-hidden")
                .filter(|node| node.lists("aria-hidden", "true"));
            tally(concealed.filter(|node| !node.is_hidden()), |node| {
                !node.descendants().chain([node]).any(is_focusable)
            })
        },
    ),
    rule(
        "nested-interactive",
        "a button holds another control",
        |page| {
            let buttons = controls(page).into_iter().filter(|node| node.is_button());
            tally(buttons, |button| !button.descendants().any(is_focusable))
        },
    ),
    rule("empty-heading", "a heading is empty", |page| {
        tally(headings(page), Node::has_name)
    }),
    rule(
        "meta-refresh",
        "the page reloads or leaves after a delay",
        |page| {
            let delay =
                |content: &str| content.split([';', ',']).next()?.trim().parse::<u32>().ok();
            tally(
                page.dom
                    .all("meta")
                    .filter(|meta| meta.lists("http-equiv", "refresh")),
                |meta| {
                    meta.attr("content")
                        .and_then(delay)
                        .is_none_or(|delay| delay == 0 || delay > 72_000)
                },
            )
        },
    ),
    rule(
        "autocomplete",
        "a field has an unknown autocomplete value",
        |page| {
            let is_known =
                |token: &str| token.starts_with("section-") || is_listed(AUTOCOMPLETE, token);
            tally(
                fields(page).filter(|field| field.value("autocomplete").is_some()),
                |field| {
                    field
                        .attr("autocomplete")
                        .unwrap_or_default()
                        .split_whitespace()
                        .all(is_known)
                },
            )
        },
    ),
    rule("table-headers", "a data table has no header cell", |page| {
        let tables = exposed(page, &["table"])
            .filter(|table| !table.has("role") && table.find("tr").nth(1).is_some());
        tally(tables, |table| table.find("th").next().is_some())
    }),
    rule("svg-title", "an SVG image has no name", |page| {
        tally(
            page.dom
                .all("svg")
                .filter(|svg| svg.lists("role", "img") && svg.is_exposed()),
            Node::has_name,
        )
    }),
    rule("captions", "a video has no captions", |page| {
        let videos = exposed(page, &["video"]).filter(|video| !video.has("muted"));
        tally(videos, |video| {
            video
                .find("track")
                .any(|track| track.lists("kind", "captions"))
        })
    }),
    rule(
        "list-structure",
        "a list holds something other than items",
        |page| {
            let is_item = |child: Node<'_>| child.tag() == "li" || child.lists("role", "listitem");
            tally(
                exposed(page, &["ul", "ol"]).filter(|list| !list.has("role")),
                |list| {
                    list.children()
                        .filter(|child| child.is_element() && !child.is_hidden())
                        .all(is_item)
                },
            )
        },
    ),
    rule(
        "aria-valid",
        "an element has an unknown role or ARIA attribute",
        |page| tally(with_aria(page), has_valid_aria),
    ),
];

impl Page {
    fn apply(&self, index: usize) -> &Audit {
        self.audits[index].get_or_init(|| {
            let AuditRule { id, fault, apply } = RULES[index];
            let (checked, faults) = apply(self);
            Audit {
                id,
                fault,
                checked,
                faults,
            }
        })
    }

    pub fn audit(&self, id: &str) -> Option<&Audit> {
        RULES
            .iter()
            .position(|rule| rule.id == id)
            .map(|index| self.apply(index))
    }

    pub fn audits(&self) -> impl Iterator<Item = &Audit> {
        (0..RULES.len()).map(|index| self.apply(index))
    }
}

fn tally<'a>(
    nodes: impl IntoIterator<Item = Node<'a>>,
    is_sound: impl Fn(Node<'a>) -> bool,
) -> Tally {
    let nodes: Vec<_> = nodes.into_iter().collect();
    (
        nodes.len(),
        nodes
            .into_iter()
            .filter(|node| !is_sound(*node))
            .map(Node::tag_span)
            .collect(),
    )
}

fn exposed<'a>(page: &'a Page, tags: &[&str]) -> impl Iterator<Item = Node<'a>> + use<'a> {
    page.dom
        .all_of(tags)
        .into_iter()
        .filter(|node| node.is_exposed())
}

fn fields(page: &Page) -> impl Iterator<Item = Node<'_>> {
    exposed(page, &["input", "select", "textarea"]).filter(|node| node.is_field())
}

fn headings(page: &Page) -> impl Iterator<Item = Node<'_>> {
    page.headings().into_iter().map(|(_, heading)| heading)
}

/// Buttons and links, in document order.
fn controls(page: &Page) -> Vec<Node<'_>> {
    let by_role = page
        .dom
        .with_attribute("role")
        .filter(|node| node.lists("role", "button") && node.is_exposed());
    let all = exposed(page, &["button", "input", "a"]).chain(by_role);
    let mut controls: Vec<_> = all
        .filter(|node| node.has("href") || node.is_button())
        .collect();
    controls.sort_unstable_by_key(|node| node.index);
    controls.dedup();
    controls
}

fn with_aria(page: &Page) -> impl Iterator<Item = Node<'_>> {
    page.dom.elements().filter(|node| {
        node.attributes()
            .any(|(name, _)| name == "role" || name.starts_with("aria-"))
    })
}

/// The headings that are more than one level below the one before.
pub(crate) fn level_skips<'a>(headings: &[(u8, Node<'a>)]) -> Vec<Node<'a>> {
    headings
        .windows(2)
        .filter(|pair| pair[1].0 > pair[0].0 + 1)
        .map(|pair| pair[1].1)
        .collect()
}

pub(crate) fn allows_zoom(viewport: &str) -> bool {
    let settings = viewport
        .split([',', ';'])
        .filter_map(|setting| setting.split_once('='));
    settings
        .map(|(name, value)| {
            (
                name.trim().to_ascii_lowercase(),
                value.trim().to_ascii_lowercase(),
            )
        })
        .all(|(name, value)| match name.as_str() {
            "user-scalable" => value != "no" && value != "0",
            "maximum-scale" => !value
                .parse::<f32>()
                .is_ok_and(|scale| (0.0..2.0).contains(&scale)),
            _ => true,
        })
}

/// Whether it has the shape of a BCP 47 tag.
pub(crate) fn is_language_tag(tag: &str) -> bool {
    let mut subtags = tag.split('-');
    let is_language = subtags.next().is_some_and(|language| {
        (2..=3).contains(&language.len()) && language.bytes().all(|byte| byte.is_ascii_alphabetic())
    });
    is_language
        && subtags.all(|subtag| {
            (1..=8).contains(&subtag.len())
                && subtag.bytes().all(|byte| byte.is_ascii_alphanumeric())
        })
}

fn references(node: Node<'_>) -> impl Iterator<Item = &str> {
    // What a collapsed control controls may not exist yet.
    let controls = (!node.lists("aria-expanded", "false")).then_some("aria-controls");
    ["aria-labelledby", "aria-describedby", "aria-owns"]
        .into_iter()
        .chain(controls)
        .filter_map(move |name| node.value(name))
}

fn visible_label(control: Node<'_>) -> String {
    fold(&control.text_where(|node| !node.lists("aria-hidden", "true"), 200))
}

fn tabindex(node: Node<'_>) -> Option<i32> {
    node.value("tabindex")?.parse().ok()
}

fn is_focusable(node: Node<'_>) -> bool {
    let by_nature = || {
        node.is_field()
            || node.tag() == "button"
            || (node.tag() == "input" && node.is_button())
            || (node.tag() == "a" && node.has("href"))
    };
    node.is_element()
        && !node.is_hidden()
        && !node.has("disabled")
        && tabindex(node).map_or_else(by_nature, |index| index >= 0)
}

fn has_valid_aria(node: Node<'_>) -> bool {
    let is_role = |role: &str| {
        is_listed(ROLES, role) || role.starts_with("doc-") || role.starts_with("graphics-")
    };
    node.value("role")
        .is_none_or(|roles| roles.split_whitespace().any(is_role))
        && node
            .attributes()
            .filter_map(|(name, _)| name.strip_prefix("aria-"))
            .all(|name| is_listed(ARIA, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_tells_sound_from_faulty() {
        let cases = [
            ("img-alt", "<img alt=''>", "<img>"),
            ("form-label", "<label>A<input></label>", "<input name=a>"),
            ("control-name", "<button>A</button>", "<a href=/></a>"),
            ("media-dims", "<img width=1 height=1>", "<img width=1>"),
            (
                "aria-refs",
                "<p id=a aria-describedby=a>",
                "<p aria-describedby=a>",
            ),
            (
                "iframe-title",
                "<iframe title=A></iframe>",
                "<iframe></iframe>",
            ),
            (
                "heading-levels",
                "<h1>A</h1><h2>B</h2>",
                "<h1>A</h1><h3>B</h3>",
            ),
            ("tabindex", "<p tabindex=0>", "<p tabindex=2>"),
            (
                "zoom",
                "<meta name=viewport content='maximum-scale=5'>",
                "<meta name=viewport content='maximum-scale=1.0'>",
            ),
            (
                "doc-title",
                "<title>A</title>",
                "<svg><title>A</title></svg>",
            ),
            (
                "label-in-name",
                "<button aria-label='Buy tea'>Buy</button>",
                "<button aria-label=Order>Buy</button>",
            ),
            (
                "skip-link",
                "<a href=#a>Skip</a><p id=a>",
                "<a href=#a>Skip</a>",
            ),
            ("lang-valid", "<html lang=pt-BR>", "<html lang=pt_BR>"),
            (
                "aria-hidden-focus",
                "<p aria-hidden=true><a href=/ tabindex=-1>A</a>",
                "<p aria-hidden=true><a href=/>A</a>",
            ),
            (
                "nested-interactive",
                "<button><b>A</b></button>",
                "<div role=button><a href=/>A</a></div>",
            ),
            ("empty-heading", "<h2><img alt=A></h2>", "<h2> </h2>"),
            (
                "meta-refresh",
                "<meta http-equiv=refresh content='0;url=/'>",
                "<meta http-equiv=refresh content=30>",
            ),
            (
                "autocomplete",
                "<input autocomplete='shipping postal-code'>",
                "<input autocomplete=nope>",
            ),
            (
                "table-headers",
                "<table><tr><th>A<tr><td>B</table>",
                "<table><tr><td>A<tr><td>B</table>",
            ),
            (
                "svg-title",
                "<svg role=img><title>A</title></svg>",
                "<svg role=img></svg>",
            ),
            (
                "captions",
                "<video><track kind=captions></video>",
                "<video></video>",
            ),
            ("list-structure", "<ul> <li>A</ul>", "<ul><div>A</div></ul>"),
            (
                "aria-valid",
                "<p role=note aria-label=A>",
                "<p aria-lable=A>",
            ),
        ];
        assert_eq!(cases.len(), RULES.len());
        for (id, sound, faulty) in cases {
            let result = |source| {
                Page::of(source)
                    .audit(id)
                    .map(|audit| (audit.checked > 0, audit.faults.len()))
            };
            assert_eq!(
                (result(sound), result(faulty)),
                (Some((true, 0)), Some((true, 1))),
                "{id}"
            );
        }
    }
}

//! The 23 static accessibility rules. Each means what the axe rule of like name means.

use super::{Node, Page};
use crate::formats::Span;
use crate::formats::words::fold;

/// One rule's result: how many elements it looked at, and where it found faults.
pub(crate) struct Audit {
    pub id: &'static str,
    /// What is wrong with each faulty element.
    pub fault: &'static str,
    pub checked: usize,
    pub faults: Vec<Span>,
}

const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure form \
    generic grid gridcell group heading image img insertion link list listbox listitem log main mark marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar \
    radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem";
const ARIA: &str = "activedescendant atomic autocomplete braillelabel brailleroledescription busy checked colcount colindex colindextext colspan controls current describedby description details disabled dropeffect errormessage expanded \
    flowto grabbed haspopup hidden invalid keyshortcuts label labelledby level live modal multiline multiselectable orientation owns placeholder posinset pressed readonly relevant required roledescription rowcount rowindex rowindextext \
    rowspan selected setsize sort valuemax valuemin valuenow valuetext";
const AUTOCOMPLETE: &str = "on off shipping billing home work mobile fax pager webauthn name honorific-prefix given-name additional-name family-name honorific-suffix nickname username new-password current-password one-time-code \
    organization-title organization street-address address-line1 address-line2 address-line3 address-level1 address-level2 address-level3 address-level4 country country-name postal-code cc-name cc-given-name cc-additional-name \
    cc-family-name cc-number cc-exp cc-exp-month cc-exp-year cc-csc cc-type transaction-currency transaction-amount language bday bday-day bday-month bday-year sex url photo tel tel-country-code tel-national tel-area-code tel-local \
    tel-extension email impp";

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn rule<'a>(
    id: &'static str,
    fault: &'static str,
    nodes: impl IntoIterator<Item = Node<'a>>,
    is_sound: impl Fn(Node<'a>) -> bool,
) -> Audit {
    let mut audit = Audit { id, fault, checked: 0, faults: Vec::new() };
    for node in nodes {
        audit.checked += 1;
        audit.faults.extend((!is_sound(node)).then(|| node.tag_span()));
    }
    audit
}

pub(super) fn audit(page: &Page) -> Vec<Audit> {
    let dom = &page.dom;
    let exposed = |tags: &[&str]| dom.all_of(tags).into_iter().filter(|node| node.is_exposed());
    let with_aria: Vec<_> = dom
        .elements()
        .filter(|node| node.attributes().any(|(name, _)| name == "role" || name.starts_with("aria-")))
        .collect();
    let with_role = |role: &'static str| with_aria.iter().copied().filter(move |node| node.lists("role", role));
    let mut controls: Vec<_> = exposed(&["button", "input", "a"])
        .chain(with_role("button").filter(|node| node.is_exposed()))
        .filter(|node| node.is_button() || node.has("href"))
        .collect();
    controls.sort_unstable_by_key(|node| node.index);
    controls.dedup();
    let is_named = |node: Node<'_>| !node.name().is_empty();
    let headings = page.headings();
    let skips = level_skips(&headings);
    let html = || dom.all("html");
    vec![
        rule("img-alt", "an image has no alternative text", exposed(&["img"]), |image| {
            image.has("alt") || is_named(image) || image.lists("role", "presentation") || image.lists("role", "none")
        }),
        rule(
            "form-label",
            "a field has no label",
            exposed(&["input", "select", "textarea"]).filter(|node| node.is_field()),
            is_named,
        ),
        rule("control-name", "a button or link has no name", controls.iter().copied(), is_named),
        rule("media-dims", "an image or video has no width and height", exposed(&["img", "video"]), |media| {
            (media.has("width") && media.has("height"))
                || media.attr("style").is_some_and(|style| {
                    style.contains("aspect-ratio") || (style.contains("width") && style.contains("height"))
                })
        }),
        rule(
            "aria-refs",
            "an ARIA attribute names an id that is not there",
            with_aria.iter().copied().filter(|node| references(*node).next().is_some()),
            |node| references(node).all(|ids| ids.split_whitespace().any(|id| dom.by_id(id).is_some())),
        ),
        rule("iframe-title", "a frame has no title", exposed(&["iframe"]), is_named),
        rule("heading-levels", "a heading skips a level", headings.iter().map(|(_, heading)| *heading), |heading| {
            skips.binary_search_by_key(&heading.index, |skip| skip.index).is_err()
        }),
        rule(
            "tabindex",
            "an element has a tabindex above 0",
            dom.elements().filter(|node| node.has("tabindex")),
            |node| tabindex(node).is_none_or(|index| index <= 0),
        ),
        rule("zoom", "the viewport disables zoom", page.meta("viewport").map(|(meta, _)| meta), |meta| {
            allows_zoom(meta.attr("content").unwrap_or_default())
        }),
        rule("doc-title", "the page has no title", html(), |_| {
            page.title().is_some_and(|title| !title.text().is_empty())
        }),
        rule(
            "label-in-name",
            "a control's name leaves out its visible text",
            controls
                .iter()
                .copied()
                .filter(|node| node.value("aria-label").is_some() && visible_label(*node).chars().count() > 1),
            |node| fold(&node.name()).contains(&visible_label(node)),
        ),
        rule("skip-link", "the page has neither a main landmark nor a skip link", html(), |_| {
            page.main_landmark().is_some()
                || dom
                    .all("a")
                    .take(3)
                    .any(|link| link.attr("href").and_then(|href| dom.by_id(href.strip_prefix('#')?)).is_some())
        }),
        rule("lang-valid", "the page has no well-formed language", html(), |_| {
            page.lang().is_some_and(is_language_tag)
        }),
        rule(
            "aria-hidden-focus",
            "an element hidden from assistive technology can take the focus",
            with_aria.iter().copied().filter(|node| node.lists("aria-hidden", "true") && !node.is_hidden()),
            |node| !node.descendants().chain([node]).any(is_focusable),
        ),
        rule(
            "nested-interactive",
            "a button holds another control",
            controls.iter().copied().filter(|node| node.is_button()),
            |button| !button.descendants().any(is_focusable),
        ),
        rule("empty-heading", "a heading is empty", headings.iter().map(|(_, heading)| *heading), is_named),
        rule(
            "meta-refresh",
            "the page reloads or leaves after a delay",
            dom.all("meta").filter(|meta| meta.lists("http-equiv", "refresh")),
            |meta| {
                meta.attr("content")
                    .and_then(|content| content.split([';', ',']).next()?.trim().parse::<u32>().ok())
                    .is_none_or(|delay| delay == 0 || delay > 72_000)
            },
        ),
        rule(
            "autocomplete",
            "a field has an unknown autocomplete value",
            exposed(&["input", "select", "textarea"])
                .filter(|node| node.is_field() && node.value("autocomplete").is_some()),
            |field| {
                field
                    .attr("autocomplete")
                    .unwrap_or_default()
                    .split_whitespace()
                    .all(|token| token.starts_with("section-") || is_listed(AUTOCOMPLETE, token))
            },
        ),
        rule(
            "table-headers",
            "a data table has no header cell",
            exposed(&["table"]).filter(|table| !table.has("role") && table.find("tr").nth(1).is_some()),
            |table| table.find("th").next().is_some(),
        ),
        rule(
            "svg-title",
            "an SVG image has no name",
            with_role("img").filter(|node| node.tag() == "svg" && node.is_exposed()),
            is_named,
        ),
        rule("captions", "a video has no captions", exposed(&["video"]).filter(|video| !video.has("muted")), |video| {
            video.find("track").any(|track| track.lists("kind", "captions"))
        }),
        rule(
            "list-structure",
            "a list holds something other than items",
            exposed(&["ul", "ol"]).filter(|list| !list.has("role")),
            |list| {
                list.children().all(|child| {
                    !child.is_element() || child.is_hidden() || child.tag() == "li" || child.lists("role", "listitem")
                })
            },
        ),
        rule(
            "aria-valid",
            "an element has an unknown role or ARIA attribute",
            with_aria.iter().copied(),
            has_valid_aria,
        ),
    ]
}

/// The headings that are more than one level below the one before.
pub(crate) fn level_skips<'a>(headings: &[(u8, Node<'a>)]) -> Vec<Node<'a>> {
    headings.windows(2).filter(|pair| pair[1].0 > pair[0].0 + 1).map(|pair| pair[1].1).collect()
}

pub(crate) fn allows_zoom(viewport: &str) -> bool {
    let settings = viewport.split([',', ';']).filter_map(|setting| setting.split_once('='));
    settings.map(|(name, value)| (name.trim().to_ascii_lowercase(), value.trim().to_ascii_lowercase())).all(
        |(name, value)| match name.as_str() {
            "user-scalable" => value != "no" && value != "0",
            "maximum-scale" => !value.parse::<f32>().is_ok_and(|scale| (0.0..2.0).contains(&scale)),
            _ => true,
        },
    )
}

/// Whether it has the shape of a BCP 47 tag.
pub(crate) fn is_language_tag(tag: &str) -> bool {
    let mut subtags = tag.split('-');
    let is_language = subtags.next().is_some_and(|language| {
        (2..=3).contains(&language.len()) && language.bytes().all(|byte| byte.is_ascii_alphabetic())
    });
    is_language
        && subtags
            .all(|subtag| (1..=8).contains(&subtag.len()) && subtag.bytes().all(|byte| byte.is_ascii_alphanumeric()))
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
    let is_role = |role: &str| is_listed(ROLES, role) || role.starts_with("doc-") || role.starts_with("graphics-");
    node.value("role").is_none_or(|roles| roles.split_whitespace().any(is_role))
        && node.attributes().filter_map(|(name, _)| name.strip_prefix("aria-")).all(|name| is_listed(ARIA, name))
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
            ("aria-refs", "<p id=a aria-describedby=a>", "<p aria-describedby=a>"),
            ("iframe-title", "<iframe title=A></iframe>", "<iframe></iframe>"),
            ("heading-levels", "<h1>A</h1><h2>B</h2>", "<h1>A</h1><h3>B</h3>"),
            ("tabindex", "<p tabindex=0>", "<p tabindex=2>"),
            (
                "zoom",
                "<meta name=viewport content='maximum-scale=5'>",
                "<meta name=viewport content='maximum-scale=1.0'>",
            ),
            ("doc-title", "<title>A</title>", "<svg><title>A</title></svg>"),
            ("label-in-name", "<button aria-label='Buy tea'>Buy</button>", "<button aria-label=Order>Buy</button>"),
            ("skip-link", "<a href=#a>Skip</a><p id=a>", "<a href=#a>Skip</a>"),
            ("lang-valid", "<html lang=pt-BR>", "<html lang=pt_BR>"),
            (
                "aria-hidden-focus",
                "<p aria-hidden=true><a href=/ tabindex=-1>A</a>",
                "<p aria-hidden=true><a href=/>A</a>",
            ),
            ("nested-interactive", "<button><b>A</b></button>", "<div role=button><a href=/>A</a></div>"),
            ("empty-heading", "<h2><img alt=A></h2>", "<h2> </h2>"),
            ("meta-refresh", "<meta http-equiv=refresh content='0;url=/'>", "<meta http-equiv=refresh content=30>"),
            ("autocomplete", "<input autocomplete='shipping postal-code'>", "<input autocomplete=nope>"),
            ("table-headers", "<table><tr><th>A<tr><td>B</table>", "<table><tr><td>A<tr><td>B</table>"),
            ("svg-title", "<svg role=img><title>A</title></svg>", "<svg role=img></svg>"),
            ("captions", "<video><track kind=captions></video>", "<video></video>"),
            ("list-structure", "<ul> <li>A</ul>", "<ul><div>A</div></ul>"),
            ("aria-valid", "<p role=note aria-label=A>", "<p aria-lable=A>"),
        ];
        assert_eq!(cases.len(), Page::of("").a11y().len());
        for (id, sound, faulty) in cases {
            let result = |source| {
                Page::of(source)
                    .a11y()
                    .iter()
                    .find(|audit| audit.id == id)
                    .map(|audit| (audit.checked > 0, audit.faults.len()))
            };
            assert_eq!((result(sound), result(faulty)), (Some((true, 0)), Some((true, 1))), "{id}");
        }
    }
}

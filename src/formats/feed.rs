//! Google Merchant Center feeds: RSS, Atom, and tables with any separator.

use jiff::Timestamp;
use jiff::civil::{Time, time};
use roxmltree::Node;
use rust_decimal::Decimal;

use super::stock::Availability;
use super::{Span, Unreadable, currency, dates, line_number, lines, money, xml};

const GOOGLE: &str = "base.google.com/ns/1.0";
const MAX_ITEMS: usize = 1_000_000;
const MAX_COLUMNS: usize = 1000;

/// One product or variant. An attribute that the feed lacks is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct FeedItem {
    pub id: String,
    pub title: String,
    pub link: String,
    pub price: String,
    pub sale_price: String,
    pub sale_dates: String,
    pub availability: String,
    pub gtin: String,
    pub has_brand: bool,
    pub has_description: bool,
    pub has_image: bool,
    pub allows_agent_checkout: bool,
    pub span: Span,
}

pub(crate) fn parse(text: &str) -> Result<Vec<FeedItem>, Unreadable> {
    let items = if text.trim_start().starts_with('<') {
        parse_xml(text)
    } else {
        parse_table(text)
    }?;
    if items.len() > MAX_ITEMS {
        Err(Unreadable::beyond_limits("it has over 1,000,000 items"))
    } else {
        Ok(items)
    }
}

fn parse_xml(text: &str) -> Result<Vec<FeedItem>, Unreadable> {
    xml::with_root(text, |root, offset| {
        if !["rss", "feed", "rdf"]
            .iter()
            .any(|name| xml::is_named(root, name))
        {
            let cause = format!(
                "the root element is <{}>, not <rss> or <feed>",
                root.tag_name().name()
            );
            return Err(Unreadable::because(cause).on_line(1));
        }
        let read = |node: Node<'_, '_>| {
            let mut item = FeedItem {
                link: xml::item_link(node).unwrap_or_default(),
                span: node.range().start + offset..node.range().end + offset,
                ..FeedItem::default()
            };
            // Google's own elements go last, so that `g:id` outranks Atom's `id`.
            for in_google in [false, true] {
                let fields = node.children().filter(|field| {
                    field.is_element()
                        && field
                            .tag_name()
                            .namespace()
                            .is_some_and(|name| name.contains(GOOGLE))
                            == in_google
                });
                for field in fields {
                    item.set(
                        &field.tag_name().name().to_ascii_lowercase(),
                        xml::text(xml::child(field, "checkout_eligibility").unwrap_or(field)),
                    );
                }
            }
            item
        };
        Ok(xml::items(root).take(MAX_ITEMS + 1).map(read).collect())
    })
}

fn column_name(cell: &str) -> String {
    let name = cell.trim().trim_matches('"').to_ascii_lowercase();
    name.trim_start_matches("g:")
        .split('(')
        .next()
        .unwrap_or_default()
        .trim()
        .replace([' ', '-'], "_")
}

fn parse_table(text: &str) -> Result<Vec<FeedItem>, Unreadable> {
    // A spreadsheet may have put a title or empty rows above the header.
    let header = lines(text).take(60).find_map(|(line, span)| {
        let known = |separator: &u8| {
            line.split(char::from(*separator))
                .take(MAX_COLUMNS)
                .map(column_name)
                .filter(|name| {
                    ["id", "item_id", "title", "link", "price", "availability"]
                        .contains(&name.as_str())
                })
                .count()
        };
        b"\t,;|~"
            .iter()
            .find(|separator| known(separator) >= 2)
            .map(|separator| (*separator, span.start))
    });
    let (separator, start) = header.ok_or_else(|| {
        Unreadable::because(
            "it is not XML, and no header row names attributes such as id, title and price",
        )
        .on_line(1)
    })?;
    let table = &text[start..];
    // In a tab-separated feed an odd quote is an inch mark.
    let quoting = separator != b'\t'
        || table
            .split(['\t', '\r', '\n'])
            .filter(|cell| cell.starts_with('"'))
            .count()
            <= table
                .split(['\t', '\r', '\n'])
                .filter(|cell| cell.ends_with('"'))
                .count();
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .quoting(quoting)
        .flexible(true)
        .from_reader(table.as_bytes());
    let fault =
        |cause: String, at: usize| Unreadable::because(cause).on_line(line_number(text, at));
    let header = reader
        .headers()
        .map_err(|cause| fault(cause.to_string(), start))?;
    if header.len() > MAX_COLUMNS {
        return Err(Unreadable::beyond_limits("it has over 1,000 columns"));
    }
    let columns: Vec<String> = header.iter().map(column_name).collect();
    let (mut items, mut row) = (Vec::new(), csv::StringRecord::new());
    loop {
        let from = start + reader.position().byte() as usize;
        if items.len() > MAX_ITEMS
            || !reader
                .read_record(&mut row)
                .map_err(|cause| fault(cause.to_string(), from))?
        {
            return Ok(items);
        }
        let to = start + reader.position().byte() as usize;
        let from = to
            - text
                .get(from..to)
                .unwrap_or_default()
                .trim_start_matches(['\r', '\n'])
                .len();
        if row
            .iter()
            .skip(columns.len())
            .any(|cell| !cell.trim().is_empty())
        {
            return Err(fault(
                format!(
                    "the row has {} cells under {} columns; quote the values that hold the separator",
                    row.len(),
                    columns.len()
                ),
                from,
            ));
        }
        let is_header_again = row.iter().map(column_name).eq(columns.iter().cloned());
        if row.iter().filter(|cell| !cell.trim().is_empty()).count() > 1 && !is_header_again {
            let mut item = FeedItem {
                span: from..to,
                ..FeedItem::default()
            };
            columns
                .iter()
                .zip(&row)
                .for_each(|(name, cell)| item.set(name, cell.trim().to_owned()));
            items.push(item);
        }
    }
}

impl FeedItem {
    fn set(&mut self, name: &str, value: String) {
        match name {
            _ if value.is_empty() => {}
            "id" | "item_id" => self.id = value,
            "title" | "structured_title" => self.title = value,
            "link" | "url" => self.link = value,
            "price" => self.price = value,
            "sale_price" => self.sale_price = value,
            "sale_price_effective_date" => self.sale_dates = value,
            "availability" => self.availability = value,
            "gtin" => self.gtin = value,
            "brand" => self.has_brand = true,
            "description" | "structured_description" | "summary" => self.has_description = true,
            "image_link" | "image_url" => self.has_image = true,
            "native_commerce" | "is_eligible_checkout" | "enable_checkout" => {
                self.allows_agent_checkout = value
                    .get(..4)
                    .is_some_and(|word| word.eq_ignore_ascii_case("true"))
            }
            _ => {}
        }
    }

    /// About how many bytes it holds.
    pub fn weight(&self) -> usize {
        2 * size_of::<Self>() + self.span.len()
    }

    /// The required attributes that it lacks, or that can't be read.
    pub fn gaps(&self) -> Vec<&'static str> {
        let required = [
            ("id", !self.id.is_empty()),
            ("title", !self.title.is_empty()),
            ("description", self.has_description),
            ("link", !self.link.is_empty()),
            ("image_link", self.has_image),
            (
                "availability",
                Availability::parse(&self.availability).is_some(),
            ),
            ("price", read_price(&self.price).is_some()),
        ];
        required
            .into_iter()
            .filter(|(_, is_there)| !is_there)
            .map(|(name, _)| name)
            .collect()
    }

    /// The prices that may be in force at `now`: two when the sale's dates can't be read.
    pub fn prices_at(&self, now: Timestamp) -> Vec<(Decimal, Option<&'static str>)> {
        let is_on_sale = if self.sale_dates.is_empty() {
            Some(true)
        } else {
            self.sale_period().map(|period| period.contains(&now))
        };
        let (regular, sale) = (read_price(&self.price), read_price(&self.sale_price));
        match is_on_sale {
            Some(true) => sale.or(regular).into_iter().collect(),
            Some(false) => regular.into_iter().collect(),
            None => sale.into_iter().chain(regular).collect(),
        }
    }

    pub fn sale_period(&self) -> Option<std::ops::RangeInclusive<Timestamp>> {
        let dates = &self.sale_dates;
        dates.match_indices('/').find_map(|(at, _)| {
            Some(
                dates::instant(&dates[..at], Time::MIN)?
                    ..=dates::instant(&dates[at + 1..], time(23, 59, 59, 0))?,
            )
        })
    }
}

fn read_price(text: &str) -> Option<(Decimal, Option<&'static str>)> {
    let money = money::read(&text.to_uppercase())
        .filter(|money| money.sign.is_some())
        .or_else(|| money::read(text))?;
    let code = money.sign.as_deref().and_then(currency::code_of);
    // Only these have thousandths; in the others `1.299` is a group.
    let has_thousandths = matches!(
        code,
        Some("BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND")
    );
    let amount = has_thousandths
        .then(|| money::read_field(text.split(' ').next()?))
        .flatten()
        .unwrap_or(money.amount);
    Some((amount, code))
}

/// A GTIN as 14 digits, if its length and check digit are right.
pub(crate) fn normal_gtin(text: &str) -> Option<String> {
    let digits: Vec<u32> = text
        .chars()
        .filter(|c| !matches!(c, ' ' | '-'))
        .map(|c| c.to_digit(10))
        .collect::<Option<_>>()
        .filter(|digits: &Vec<u32>| matches!(digits.len(), 8 | 12 | 13 | 14))?;
    let sum: u32 = digits
        .iter()
        .rev()
        .zip([1, 3].iter().cycle())
        .map(|(digit, weight)| digit * weight)
        .sum();
    sum.is_multiple_of(10).then(|| {
        format!(
            "{:0>14}",
            digits.iter().map(u32::to_string).collect::<String>()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prices(text: &str) -> Vec<String> {
        let now = "2026-12-25T00:00Z".parse().unwrap();
        parse(text)
            .unwrap()
            .iter()
            .flat_map(|item| item.prices_at(now))
            .map(|(amount, code)| format!("{amount} {}", code.unwrap()))
            .collect()
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for text in [
            "id\ttitle\tprice\nA\t\"7 inch\t8.50 EUR\n",
            "Tea export\r\n;;\r\nID;Title;Price\r\nA;\"x;y\";8,50 EUR\r\n;;\r\n",
            "\"g:id\",\"price\"\rA,\"eur 8,50\"",
        ] {
            assert_eq!(prices(text), ["8.50 EUR"], "{text}");
        }
        assert!(
            parse("id,price\nA,1 EUR\nB,8,50 EUR")
                .unwrap_err()
                .to_string()
                .starts_with("line 3: the row has 3 cells")
        );
    }

    #[test]
    fn a_sale_counts_only_inside_its_dates() {
        let feed = |dates: &str| {
            format!("id\tprice\tsale price\tsale_price_effective_date\nA\t10 EUR\t8 EUR\t{dates}")
        };
        assert_eq!(
            prices(&feed("2026-12-20T00:00+0100/2027-01-06T23:59+0100")),
            ["8 EUR"]
        );
        assert_eq!(prices(&feed("2026/11/20/2026/11/30")), ["10 EUR"]);
        assert_eq!(prices(&feed("01/02/2026/03/04/2027")), ["8 EUR", "10 EUR"]);
    }

    #[test]
    fn a_shipping_price_is_not_the_items() {
        let text = "<feed xmlns:g='http://base.google.com/ns/1.0'><entry><g:id>A</g:id><id>urn:x</id><link href='/a'/><g:shipping><g:price>3 EUR</g:price></g:shipping><g:price>1,299.00 USD</g:price></entry></feed>";
        assert_eq!(prices(text), ["1299.00 USD"]);
        assert_eq!(
            parse(text)
                .unwrap()
                .iter()
                .map(|item| (item.id.as_str(), item.link.as_str()))
                .collect::<Vec<_>>(),
            [("A", "/a")]
        );
    }

    #[test]
    fn gtins_have_a_check_digit() {
        assert_eq!(
            normal_gtin("5012345000015").as_deref(),
            Some("05012345000015")
        );
        assert_eq!(normal_gtin("5012345000016"), None);
    }
}

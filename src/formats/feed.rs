//! Product feeds, as Google Merchant Center and OpenAI define them: RSS, Atom, tables, JSON Lines and JSON.

use jiff::Timestamp;
use jiff::civil::{Time, time};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::json::Loose;
use super::stock::Availability;
use super::xml::XmlStream;
use super::{
    Span, Unreadable, count_byte, currency, dates, feed_table, json, line_number, lines, money,
};

const GOOGLE: &str = "base.google.com/ns/1.0";
const MAX_ITEMS: usize = 1_000_000;
const MAX_LISTED_VALUES: usize = 4_000_000;
const MAX_JSON_LINE: usize = 1 << 20;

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
    pub has_availability_date: bool,
    pub has_brand: bool,
    pub has_description: bool,
    pub has_image: bool,
    pub allows_agent_checkout: bool,
    /// It is a platform's, whose "in stock" covers all that can be bought.
    pub is_from_catalogue: bool,
    pub span: Span,
}

pub(crate) fn parse(text: &str) -> Result<Vec<FeedItem>, Unreadable> {
    // Merchant Center takes bzip2, and OpenAI takes Parquet. That we read neither is no fault of the feed's.
    for (magic, format) in [("BZh", "bzip2"), ("PAR1", "Parquet")] {
        if text.starts_with(magic) {
            return Err(Unreadable::beyond_limits(format!(
                "sitetape can't read {format}; name a copy in XML, TSV or JSON Lines with --feed"
            )));
        }
    }
    let mut items = Vec::new();
    let take = |item| {
        items.push(item);
        if items.len() > MAX_ITEMS {
            return Err(Unreadable::beyond_limits("it has over 1,000,000 items"));
        }
        Ok(())
    };
    match text.trim_start().chars().next() {
        Some('<') => read_xml(text, take),
        Some('{' | '[') => match listed_products(text) {
            Some(products) => read_json(text, products, take),
            None if text.trim_start().starts_with('{') => read_json(text, lines(text), take),
            None => read_table(text, take),
        },
        _ => read_table(text, take),
    }?;
    Ok(items)
}

fn read_table(
    text: &str,
    mut take: impl FnMut(FeedItem) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    feed_table::read_rows(text, |cells, span| {
        let mut item = FeedItem::at(span);
        for (name, cell) in cells {
            item.set(name, cell);
        }
        take(item)
    })
}

fn read_xml(
    text: &str,
    mut take: impl FnMut(FeedItem) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let mut stream = XmlStream::open(text)?;
    if !["rss", "feed", "rdf"].contains(&stream.root.as_str()) {
        let cause = format!("the root element is <{}>, not <rss> or <feed>", stream.root);
        return Err(Unreadable::because(cause).on_line(1));
    }
    while let Some(entry) = stream.next_entry(&["item", "entry"])? {
        let mut item = FeedItem::at(entry.span.clone());
        item.set("link", entry.link().unwrap_or_default().to_owned());
        // Google's own elements go last, so that `g:id` outranks Atom's `id`.
        let (googles, others): (Vec<_>, Vec<_>) = entry
            .children()
            .partition(|field| field.namespace.contains(GOOGLE));
        let eligibility = entry.descendant("checkout_eligibility");
        for field in others.into_iter().chain(googles) {
            let holder = eligibility
                .filter(|_| field.name == "native_commerce")
                .unwrap_or(field);
            item.set(&field.name, entry.text_of(holder).to_owned());
        }
        take(item)?;
    }
    Ok(())
}

/// The text and the place of each product, if the feed is one JSON document: a list, alone or under `products`.
fn listed_products(text: &str) -> Option<impl Iterator<Item = (&str, Span)>> {
    #[derive(Deserialize)]
    struct Catalog<'a> {
        #[serde(borrow, alias = "items")]
        products: Vec<&'a RawValue>,
    }
    // The list of a file of tiny values would take many times the file's size.
    if count_byte(text, b',') > MAX_LISTED_VALUES {
        return None;
    }
    let products: Vec<&RawValue> = serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(text).map(|catalog: Catalog<'_>| catalog.products))
        .ok()?;
    Some(products.into_iter().map(move |product| {
        let start = product.get().as_ptr().addr() - text.as_ptr().addr();
        (product.get(), start..start + product.get().len())
    }))
}

/// A record is one variant in OpenAI's flat file, and a product with its `variants` in ACP's.
fn read_json<'a>(
    text: &str,
    records: impl Iterator<Item = (&'a str, Span)>,
    mut take: impl FnMut(FeedItem) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    for (line, span) in records.filter(|(line, _)| !line.trim().is_empty()) {
        let on_its_line = |fault: Unreadable| fault.on_line(line_number(text, span.start));
        if line.len() > MAX_JSON_LINE {
            return Err(on_its_line(Unreadable::beyond_limits(
                "the line is over 1 MiB long",
            )));
        }
        let product = json::parse(line).map_err(on_its_line)?;
        let mut item = FeedItem::at(span);
        item.set_members(&product);
        let variants = product["variants"].list();
        if variants.is_empty() {
            take(item)?;
            continue;
        }
        for variant in variants {
            let mut own = item.clone();
            own.set_members(variant);
            take(own)?;
        }
    }
    Ok(())
}

/// ACP states a price as an integer in minor units.
fn price_in_minor_units(price: &Value) -> Option<String> {
    let code = price["currency"].text()?.to_ascii_uppercase();
    let amount = Decimal::new(
        price["amount"].as_i64()?,
        currency::minor_digits(Some(&code)),
    );
    Some(format!("{} {code}", money::unambiguous(amount)))
}

impl FeedItem {
    fn at(span: Span) -> Self {
        Self {
            span,
            ..Self::default()
        }
    }

    fn set_members(&mut self, object: &Value) {
        for (name, value) in object.members() {
            let stock = || {
                let by_flag =
                    || Some(Availability::from_flag(value["available"].as_bool()?).to_string());
                value["status"].text().map(str::to_owned).or_else(by_flag)
            };
            let text = match value {
                Value::Null => None,
                Value::String(text) => Some(text.trim().to_owned()),
                Value::Object(_) if name == "availability" => stock(),
                Value::Object(_) if name.ends_with("price") => price_in_minor_units(value),
                Value::Object(_) | Value::Array(_) => {
                    value.walk().find_map(Loose::text).map(str::to_owned)
                }
                other => Some(other.to_string()),
            };
            self.set(name, text.unwrap_or_default());
        }
    }

    fn set(&mut self, name: &str, value: String) {
        match name {
            _ if value.is_empty() => {}
            "id" | "item_id" => self.id = value,
            // Shops export a title as their pages' HTML has it.
            "title" | "structured_title" => self.title = htmlize::unescape(value).into_owned(),
            "availability_date" => {
                self.has_availability_date = dates::instant(&value, Time::MIN).is_some()
            }
            "link" | "url" => self.link = value,
            "price" => self.price = value,
            "sale_price" => self.sale_price = value,
            "sale_price_effective_date" => self.sale_dates = value,
            "availability" => self.availability = value,
            "gtin" => self.gtin = value,
            "brand" => self.has_brand = true,
            "description" | "structured_description" | "summary" => self.has_description = true,
            "image_link" | "image_url" | "media" => self.has_image = true,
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
        let texts = [
            &self.id,
            &self.title,
            &self.link,
            &self.price,
            &self.sale_price,
            &self.sale_dates,
            &self.availability,
            &self.gtin,
        ];
        2 * size_of::<Self>() + texts.iter().map(|text| text.len()).sum::<usize>()
    }

    /// The required attributes that it lacks, or that can't be read.
    pub fn gaps(&self) -> Vec<&'static str> {
        let stock = Availability::parse(&self.availability);
        let ships_later = matches!(
            stock,
            Some(Availability::Preorder | Availability::Backorder)
        );
        let is_payable =
            |(amount, code)| currency::round(amount, code) > Decimal::ZERO && code.is_some();
        // Exports write 0.00 where there is no sale.
        let sale = read_price(&self.sale_price).filter(|(amount, _)| !amount.is_zero());
        let required = [
            ("id", !self.id.is_empty()),
            ("title", !self.title.is_empty()),
            ("description", self.has_description),
            ("link", !self.link.is_empty()),
            ("image_link", self.has_image),
            ("availability", stock.is_some()),
            (
                "availability_date",
                self.has_availability_date || !ships_later,
            ),
            ("price", read_price(&self.price).is_some_and(is_payable)),
            ("sale_price", sale.is_none_or(is_payable)),
        ];
        required
            .into_iter()
            .filter(|(_, is_there)| !is_there)
            .map(|(name, _)| name)
            .collect()
    }

    /// The prices that may be in force at `now`: more than one when the sale's dates can't be read, or an amount can be
    /// read in two ways.
    pub fn prices_at(&self, now: Timestamp) -> Vec<(Decimal, Option<&'static str>)> {
        let is_on_sale = if self.sale_dates.is_empty() {
            Some(true)
        } else {
            self.sale_period().map(|period| period.contains(&now))
        };
        let mut sale = readings(&self.sale_price);
        let regular = readings(&self.price);
        // Exports write 0.00 where there is no sale.
        sale.retain(|(amount, _)| !amount.is_zero());
        match is_on_sale {
            Some(true) if !sale.is_empty() => sale,
            Some(_) => regular,
            None => [sale, regular].concat(),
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

/// By the feeds' specifications the point of `8.500 EUR` is a decimal one, and a spreadsheet may mean 8500 by it.
fn readings(text: &str) -> Vec<(Decimal, Option<&'static str>)> {
    let Some((amount, code)) = read_price(text) else {
        return Vec::new();
    };
    let number = text.trim_matches(|c: char| !c.is_ascii_digit());
    let has_three_decimals = |plain: &Decimal| plain.scale() == 3 && *plain != amount.abs();
    let plain = (number.parse().ok().filter(has_three_decimals))
        .filter(|_| currency::minor_digits(code) > 0);
    let amounts = plain.into_iter().chain([amount]);
    amounts.map(|amount| (amount, code)).collect()
}

fn read_price(text: &str) -> Option<(Decimal, Option<&'static str>)> {
    let money = money::read(&text.to_uppercase())
        .filter(|money| money.sign.is_some())
        .or_else(|| money::read(text))?;
    let code = money.sign.as_deref().and_then(currency::code_of);
    let is_negative = text
        .split(|c: char| c.is_ascii_digit())
        .next()
        .is_some_and(|before| before.contains(['-', '−']));
    Some((
        if is_negative {
            -money.amount
        } else {
            money.amount
        },
        code,
    ))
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
    fn a_stray_quote_swallows_no_row() {
        let titles = |text: &str| -> Vec<String> {
            parse(text)
                .unwrap()
                .into_iter()
                .map(|item| item.title)
                .collect()
        };
        for separator in ["\t", ",", ";"] {
            let table = "id|title|price\nA|\"Old rope|1 EUR\nB|\"Twine \"\"x\"\"\"|2 EUR\nC|\"Net|3 EUR\nD|Hook|4 EUR\nE|Cleat 12\"|5 EUR\nF|\"Two\nlines\"|6 EUR\nG|\"a|b\"|7 EUR";
            let with_separator = format!("a{separator}b");
            assert_eq!(
                titles(&table.replace('|', separator)),
                [
                    "\"Old rope",
                    "Twine \"x\"",
                    "\"Net",
                    "Hook",
                    "Cleat 12\"",
                    "Two\nlines",
                    &with_separator
                ]
            );
        }
        assert_eq!(
            titles("id\ttitle\tbrand\nA\t\"Best\" rope\tX\nB\t\"Net\t12\""),
            ["\"Best\" rope", "\"Net"]
        );
    }

    #[test]
    fn json_lines_are_flat_or_have_variants() {
        let flat = "{\"item_id\": 7, \"price\": \"8.50 EUR\"}\r\n\n{\"item_id\": 8, \"price\": \"24.500 KWD\"}\n";
        assert_eq!(prices(flat), ["8.50 EUR", "24.500 KWD"]);
        let nested = r#"{"id": "p", "variants": [{"price": {"amount": 850, "currency": "eur"}}, {"price": {"amount": 850, "currency": "JPY"}}]}"#;
        assert_eq!(prices(nested), ["8.50 EUR", "850 JPY"]);
        assert_eq!(parse(&flat[..flat.len() - 4]).unwrap_err().line, Some(3));
    }

    #[test]
    fn one_json_document_may_list_the_products() {
        let item = "{\n \"id\": 7,\n \"price\": \"8.50 EUR\"\n}";
        for text in [format!("[{item}]"), format!("{{\"products\": [{item}]}}")] {
            assert_eq!(prices(&text), ["8.50 EUR"]);
            assert_eq!(&text[parse(&text).unwrap()[0].span.clone()], item);
        }
    }

    #[test]
    fn a_format_that_we_lack_is_our_limit() {
        for start in ["BZh91AY&SY", "PAR1\x15\x04"] {
            assert!(parse(start).unwrap_err().is_beyond_limits);
        }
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

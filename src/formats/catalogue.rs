//! The public catalogues of Shopify and WooCommerce, as feed items.

use rust_decimal::Decimal;
use serde_json::Value;

use super::feed::FeedItem;
use super::json::Loose;
use super::money::unambiguous;

/// One item for each variant, or `None` if the JSON is neither platform's.
pub(crate) fn parse(document: &Value) -> Option<Vec<FeedItem>> {
    let items: Vec<FeedItem> = match document {
        Value::Array(products) => products.iter().filter_map(woocommerce).collect(),
        _ => document
            .get("products")
            .or(document.get("product"))
            .unwrap_or(document)
            .list()
            .iter()
            .flat_map(shopify)
            .collect(),
    };
    (!items.is_empty()).then_some(items)
}

fn shopify(product: &Value) -> Vec<FeedItem> {
    let read = |variant: &Value| {
        // `/products.json` has strings in major units; `/products/x.js` has integers, always times 100.
        let price = variant["price"]
            .text()
            .map(|text| text.parse().map_or_else(|_| text.to_owned(), unambiguous))
            .or_else(|| Some(Decimal::new(variant["price"].as_i64()?, 2).to_string()))?;
        Some(FeedItem {
            id: variant["sku"].text().unwrap_or_default().to_owned(),
            title: product["title"].text()?.to_owned(),
            link: format!(
                "/products/{}?variant={}",
                product["handle"].text()?,
                variant["id"]
            ),
            gtin: variant["barcode"].text().unwrap_or_default().to_owned(),
            availability: availability(&variant["available"]),
            price,
            is_from_catalogue: true,
            ..FeedItem::default()
        })
    };
    product["variants"].list().iter().filter_map(read).collect()
}

fn woocommerce(product: &Value) -> Option<FeedItem> {
    let prices = &product["prices"];
    let scale = u32::try_from(prices["currency_minor_unit"].as_u64()?).ok()?;
    let amount = unambiguous(Decimal::try_new(prices["price"].text()?.parse().ok()?, scale).ok()?);
    Some(FeedItem {
        id: product["sku"].text().unwrap_or_default().to_owned(),
        title: htmlize::unescape(product["name"].text()?).into_owned(),
        link: product["permalink"].text()?.to_owned(),
        price: format!("{amount} {}", prices["currency_code"].text()?),
        availability: if product["is_on_backorder"] == true {
            "backorder".to_owned()
        } else {
            availability(&product["is_in_stock"])
        },
        is_from_catalogue: true,
        ..FeedItem::default()
    })
}

fn availability(flag: &Value) -> String {
    flag.as_bool()
        .map_or("", |is_in_stock| {
            if is_in_stock {
                "in_stock"
            } else {
                "out_of_stock"
            }
        })
        .to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn each_platform_has_its_own_price_unit() {
        let price = |document| super::parse(&document).unwrap()[0].price.clone();
        assert_eq!(
            price(
                json!({"products": [{"title": "T", "handle": "t", "variants": [{"id": 1, "price": "8.50"}]}]})
            ),
            "8.50"
        );
        assert_eq!(
            price(json!({"title": "T", "handle": "t", "variants": [{"id": 1, "price": 890_000}]})),
            "8900.00"
        );
        assert_eq!(
            price(json!({"title": "T", "handle": "t", "variants": [{"id": 1, "price": "8.500"}]})),
            "8.5000"
        );
        let woo = |unit: u8| json!([{"name": "T", "permalink": "/t", "prices": {"price": "850", "currency_code": "EUR", "currency_minor_unit": unit}}]);
        assert_eq!(
            (price(woo(2)), price(woo(0))),
            ("8.50 EUR".to_owned(), "850 EUR".to_owned())
        );
    }
}

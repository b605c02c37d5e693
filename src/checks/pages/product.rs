//! Whether a product page's text, its markup and the feed tell one story.

use super::without_subject;
use crate::checks::verdict::{Verdict, fail, gone, not_applicable, partial, pass};
use crate::checks::{Check, Harm, OfVisit};
use crate::formats::feed::FeedItem;
use crate::formats::money;
use crate::formats::prose::list;
use crate::formats::stock::Availability;
use crate::site::{
    Answer, Cite, CrawledPage, Known, Need, PageId, Place, ProductPage, selects_a_variant,
};

pub(crate) const PRODUCT: Check<OfVisit> = Check {
    id: "page.product",
    title: "The product's price and stock can be read",
    rule: "A product page shows a price, and its markup has a price, a currency and availability that agree with the text. Partial when the price is shown, and the markup is missing or lacks some of these. On a pricing page with marked-up offers, only their prices are judged, as by `jsonld-truthful`. Not applicable on other pages.",
    why: "An agent recommends only what it can price, and stops trusting a shop whose markup and text disagree.",
    fix: "Render the price in the HTML, and make the Offer's markup from the same values.",
    severity: Harm::Error,
    judge: OfVisit(product),
};

fn product(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let path = answer.path();
    let plan = answer.page().marked_up_plan();
    if !page.is_product && plan.is_none() {
        return gone(format!("{path} is no product page"), answer.cite());
    }
    let product = ProductPage::new(answer.clone());
    if let Some((marked, shown, cites)) = product.price_contradiction() {
        let [marked, shown] = [marked, shown].map(money::display);
        let evidence = format!("on {path} the markup says {marked}, and the text {shown}");
        return fail(evidence, cites);
    }
    // A plan has no stock, and its page no one price.
    if let Some(plan) = plan {
        let evidence = format!("no marked-up price on {path} contradicts the text");
        return pass(evidence, answer.cite_span(plan));
    }
    let Some(shown) = &answer.page().visible_offer().price else {
        let evidence = format!("{path} shows no price without scripts");
        return fail(evidence, answer.cite());
    };
    if let Some(cites) = product.stock_contradiction() {
        let evidence = format!("{path} says the opposite of its markup about stock");
        return fail(evidence, cites);
    }
    let Some(markup) = answer.page().product() else {
        let price = answer.cite_span(shown.span.clone());
        return partial(format!("{path} has no Product markup"), price);
    };
    let cite = answer.cite_span(markup.span.clone());
    let missing = list(markup.missing_facts());
    if missing.is_empty() {
        pass(format!("the text and the markup of {path} agree"), cite)
    } else {
        partial(format!("the markup of {path} lacks {missing}"), cite)
    }
}

pub(crate) const FEED: Check<OfVisit> = Check {
    id: "page.feed",
    title: "The page agrees with the feed",
    rule: "Of the feed's items that link to the page, one has its price, and can be bought exactly if the page's product can. Not applicable when there is no feed or no such item, when the page has neither price nor stock, or when the items link only to variants that it doesn't describe.",
    why: "An agent that arrives from the feed drops an offer whose price or stock has changed.",
    fix: "Make the feed from the same prices and stock as the pages, and regenerate it when they change.",
    severity: Harm::Error,
    judge: OfVisit(feed),
};

fn feed(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let feed = match page.site.feed.need() {
        Ok(feed) => feed,
        Err(unavailable) => return without_subject(unavailable),
    };
    let path = answer.path();
    let ids = [answer.url(), &page.fetch.url].map(PageId::of_any_variant);
    let Some(items) = ids.iter().find_map(|id| feed.items.get(id)) else {
        let evidence = format!("no item in the feed links to {path}");
        return gone(evidence, Cite::new(&feed.file, Place::Whole));
    };
    let product = ProductPage::new(answer.clone());
    if product.price().is_none() && product.availability().is_none() {
        let evidence = format!("{path} has no price or stock to compare");
        return not_applicable(evidence, answer.cite());
    }
    let markup = answer.page().product();
    let on_page = markup.map_or_else(|| answer.cite(), |it| answer.cite_span(it.span.clone()));
    let in_feed = |item: &FeedItem| Cite::new(&feed.file, Place::Body(item.span.clone()));
    // A page speaks for one of its variants, so one item that agrees is enough.
    let compared = (items.iter()).map(|item| (item, difference(item, &product, page)));
    let Some((item, difference)) = compared.min_by_key(|(_, found)| found.is_some()) else {
        return pass(format!("the feed agrees with {path}"), []);
    };
    let cites = [in_feed(item), on_page];
    match difference {
        None => pass(format!("the feed agrees with {path}"), cites),
        Some(_) if (items.iter()).all(|item| is_for_another_variant(item, answer)) => {
            let evidence =
                format!("the feed links only to variants of {path} that the page doesn't describe");
            not_applicable(evidence, cites)
        }
        Some(difference) => fail(format!("for {path}, {difference}"), cites),
    }
}

/// Whether an item's link chooses a variant, of a page that has several and describes only one that isn't the item.
fn is_for_another_variant(item: &FeedItem, answer: &Answer) -> bool {
    let page = answer.page();
    let offers = page.offers();
    let link = answer.url().join(&item.link);
    link.is_ok_and(|link| selects_a_variant(&link, answer.url()))
        && page.buying().variants(page).is_some()
        && offers.len() <= 1
        && !offers.iter().any(|offer| offer.has_sku(&item.id))
}

fn difference(item: &FeedItem, product: &ProductPage, page: &CrawledPage<'_>) -> Option<String> {
    let offers = product.page().offers();
    let listed = item.prices_at(page.site.recorded_at);
    if let (Some(&(amount, currency)), Some((shown, shown_currency))) =
        (listed.first(), product.price())
    {
        let is_on_page =
            |amount| amount == shown || offers.iter().any(|offer| product.asks(offer, amount));
        let is_other_currency = currency.is_some_and(|listed| !product.may_be_priced_in(listed));
        if is_other_currency || !listed.iter().any(|(amount, _)| is_on_page(*amount)) {
            let listed = money::spell(amount, currency);
            let shown = money::spell(shown, shown_currency);
            return Some(format!("the feed says {listed}, and the page {shown}"));
        }
    }
    let listed = Availability::parse(&item.availability)?;
    let shown = product.availability()?;
    let marked = offers.iter().filter_map(|offer| offer.availability);
    let mut on_page = marked.chain([shown]);
    let agrees = on_page.any(|stock| stock.can_be_bought() == listed.can_be_bought());
    (!agrees).then(|| format!("the feed says {listed}, and the page {shown}"))
}

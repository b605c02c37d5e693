//! Small shops that each sell one mug, in the manner of a platform. Each refuses an add that lacks
//! what its platform needs, and keeps the basket in a cookie.

pub mod bigcommerce;
pub mod magento;
pub mod plain;
pub mod prestashop;
pub mod shopify;
pub mod shopware;
pub mod woocommerce;

use crate::support::{Reply, Request};

const ABOUT: &str = "<p>Each mug is pressed from one sheet of steel, dipped twice in enamel and fired overnight. \
    It holds a third of a litre, can stand on a camp stove, and goes in the dishwasher. The rim is rolled by hand, \
    so no two are quite alike.</p>";

/// The links that every page of a shop has.
struct Theme {
    header: &'static str,
    footer: &'static str,
}

impl Theme {
    fn page(&self, title: &str, main: &str) -> Reply {
        let Self { header, footer } = self;
        let head = format!(
            "<!doctype html><html lang=en><meta charset=utf-8><title>{title} | Camp Goods</title>"
        );
        Reply::html(
            200,
            format!(
                "{head}<header>{header}</header><main><h1>{title}</h1>{main}</main><footer>{footer}</footer>"
            ),
        )
    }

    fn product(&self, controls: &str) -> Reply {
        self.page(
            "Enamel Mug",
            &format!("<p class=price>€12.50</p><p class=stock>In stock</p>{controls}{ABOUT}"),
        )
    }

    fn home(&self, product: &str, more: &str) -> Reply {
        let tile = format!(
            "<ul><li><h3><a href='{product}'>Enamel Mug</a></h3><span class=price>€12.50</span>{more}</ul>"
        );
        self.page("Things for camping", &format!("{tile}{ABOUT}"))
    }

    fn sign_in(&self, name: &str, password: &str) -> Reply {
        self.page("Sign in", &sign_in_form(name, password))
    }
}

fn sign_in_form(name: &str, password: &str) -> String {
    format!(
        "<form method=post><label>Email <input name='{name}'></label>
         <label>Password <input type=password name='{password}'></label><button>Sign in</button></form>"
    )
}

fn not_found() -> Reply {
    Reply::html(404, "<h1>Not found</h1>")
}

fn json(value: &serde_json::Value) -> Reply {
    Reply::new(200, "application/json", value.to_string())
}

fn cookie<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request
        .header("cookie")
        .split("; ")
        .find_map(|cookie| cookie.strip_prefix(name)?.strip_prefix('='))
}

fn has_item(request: &Request) -> bool {
    cookie(request, "basket").is_some()
}

fn with_item(reply: Reply) -> Reply {
    reply.header("set-cookie", "basket=mug; Path=/")
}

/// A field of a form, in either encoding.
fn field(request: &Request, name: &str) -> Option<String> {
    if let Some((_, boundary)) = request.header("content-type").split_once("boundary=") {
        let (_, rest) = request
            .body
            .split_once(&format!("; name=\"{name}\"\r\n\r\n"))?;
        return Some(rest.split_once(&format!("\r\n--{boundary}"))?.0.to_owned());
    }
    url::form_urlencoded::parse(request.body.as_bytes())
        .find(|(own, _)| own == name)
        .map(|(_, value)| value.into_owned())
}

fn sends(request: &Request, fields: &[(&str, &str)]) -> bool {
    fields
        .iter()
        .all(|(name, value)| field(request, name).as_deref() == Some(value))
}

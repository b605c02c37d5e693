//! A shop in no platform's manner, whose every word and habit a test can choose.

use super::{ABOUT, cookie, has_item, not_found, with_item};
use crate::support::{Reply, Request};

/// Each button's label, class and path of the shop. In its pages, `{name}` stands for the word.
pub const WORDS: [(&str, &str); 13] = [
    ("add", "Add to cart"),
    ("view", "View cart"),
    ("go", "Checkout"),
    ("update", "Update"),
    ("send", "Place order"),
    ("price", "price"),
    ("drawer", "mini-cart"),
    ("item", "products/mug"),
    ("adding", "cart/add"),
    ("cart", "cart"),
    ("checkout", "checkout"),
    ("login", "login"),
    ("about", "about"),
];

pub const ADD_FORM: &str =
    "<form method=post action=/{adding}><input type=hidden name=product value=7>
    <input name=quantity value=1><button>{add}</button></form>";
pub const ADDRESS: &str = "<label>Street <input name=street></label>";
const PASSWORD: &str = "<label>Password <input type=password name=password></label>";

/// What an add does.
#[derive(Clone, Copy, Debug)]
pub enum Add {
    GoesToCart,
    /// It comes back to the product, whose header then lists the item and links to the cart.
    FillsDrawer,
    /// It comes back to the product, which looks as it did. Every page links to the cart.
    IsSilent,
    DoesNothing,
    /// It comes back with this message, and without the item.
    Says(&'static str),
}

#[derive(Clone, Debug)]
pub struct Plain {
    pub words: Vec<(&'static str, String)>,
    pub add: Add,
    pub head: &'static str,
    /// The product's controls.
    pub controls: String,
    /// What the cart has after its line.
    pub way_on: &'static str,
    /// `None` sends the buyer to the sign-in page.
    pub checkout: Option<String>,
}

impl Plain {
    pub fn new(add: Add) -> Self {
        Self {
            words: WORDS.map(|(name, word)| (name, word.to_owned())).to_vec(),
            add,
            head: "",
            controls: ADD_FORM.to_owned(),
            way_on: "<a href=/{checkout}>{go}</a>",
            checkout: Some(format!(
                "<form method=post>{ADDRESS}<label>Card <input name=card_number></label><button>{{send}}</button></form>"
            )),
        }
    }

    fn spell(&self, text: &str) -> String {
        let words = self.words.iter();
        words.fold(text.to_owned(), |text, (name, word)| {
            text.replace(&format!("{{{name}}}"), word)
        })
    }

    fn page(&self, request: &Request, title: &str, main: &str) -> Reply {
        let cart_link = "<a href=/{cart}>{view}</a>";
        let drawer = match self.add {
            Add::IsSilent => cart_link.to_owned(),
            Add::FillsDrawer if has_item(request) => format!(
                "<div class={{drawer}}><p><a href=/{{item}}>1 × Enamel Mug</a> €12.50</p>{cart_link}</div>"
            ),
            _ => String::new(),
        };
        let head = self.head;
        let html = format!(
            "<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>{head}
             <header><a href=/{{about}}>Our story</a>{drawer}</header><main><h1>{title}</h1>{main}</main>"
        );
        Reply::html(200, self.spell(&html))
    }

    pub fn answer(&self, request: &Request) -> Reply {
        let page = |title, main: &str| self.page(request, title, main);
        let to = |path| Reply::redirect(302, &self.spell(path));
        let product = |message: &str| {
            let main = format!(
                "{message}<p class={{price}}>€12.50</p>{}{ABOUT}",
                self.controls
            );
            page("Enamel Mug", &main)
        };
        let is_at = |(_, word): &&(&str, String)| request.path().strip_prefix('/') == Some(word);
        let name = self.words.iter().rfind(is_at).map_or("", |(name, _)| name);
        match (name, self.add) {
            _ if request.path() == "/" => page(
                "Things for camping",
                &format!("<div><a href=/{{item}}>Enamel Mug</a> <b class={{price}}>€12.50</b></div>{ABOUT}"),
            ),
            ("about", _) => page("Our story", ABOUT),
            ("item", Add::Says(message)) if cookie(request, "flash").is_some() => product(message),
            ("item", _) => product(""),
            ("adding", Add::GoesToCart) => with_item(to("/{cart}")),
            ("adding", Add::FillsDrawer | Add::IsSilent) => with_item(to("/{item}")),
            ("adding", Add::DoesNothing) => to("/{item}"),
            ("adding", Add::Says(_)) => to("/{item}").header("set-cookie", "flash=1; Path=/"),
            ("cart", _) if has_item(request) => page(
                "Your things",
                &format!(
                    "<form method=post><table><tr><td><a href=/{{item}}>Enamel Mug</a><td><input name=n value=1>
                     <td>€12.50<td><a href='/{{cart}}?x=1'>×</a></table><button>{{update}}</button></form>{}",
                    self.way_on
                ),
            ),
            ("cart", _) => page("Your things", ""),
            ("checkout", _) if !has_item(request) => to("/{cart}"),
            ("checkout", _) => match &self.checkout {
                Some(main) => page("Your details", main),
                None => to("/{login}"),
            },
            ("login", _) => page(
                "Welcome back",
                &format!("<form method=post><label>Name <input name=user></label>{PASSWORD}</form>"),
            ),
            _ => not_found(),
        }
    }
}

//! Whether a product can be bought.

use schemars::JsonSchema;
use serde::Serialize;

/// A product's stock, in the four values of a Merchant Center feed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Availability {
    /// It ships now.
    InStock,
    /// It can't be ordered.
    OutOfStock,
    /// It can be ordered before its release.
    Preorder,
    /// It can be ordered, and ships later.
    Backorder,
}

impl Availability {
    /// Reads a schema.org value or a feed's, in any spelling.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let name: String = text
            .trim()
            .trim_end_matches('/')
            .rsplit(['/', ':'])
            .next()?
            .chars()
            .filter(char::is_ascii_alphabetic)
            .collect();
        Some(match name.to_ascii_lowercase().as_str() {
            "instock"
            | "limitedavailability"
            | "onlineonly"
            | "availablefororder"
            | "limitedstock" => Self::InStock,
            "outofstock" | "soldout" | "discontinued" | "instoreonly" | "reserved" | "oos" => {
                Self::OutOfStock
            }
            "preorder" | "presale" => Self::Preorder,
            "backorder" | "madetoorder" | "buildtoorder" => Self::Backorder,
            _ => return None,
        })
    }

    pub(crate) fn from_flag(is_in_stock: bool) -> Self {
        if is_in_stock {
            Self::InStock
        } else {
            Self::OutOfStock
        }
    }

    pub(crate) fn can_be_bought(self) -> bool {
        self != Self::OutOfStock
    }
}

impl std::fmt::Display for Availability {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::InStock => "in stock",
            Self::OutOfStock => "out of stock",
            Self::Preorder => "on preorder",
            Self::Backorder => "on backorder",
        })
    }
}

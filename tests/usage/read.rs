//! `read` shows what an agent reads of a page.

use serde_json::Value;

use crate::{SHOP, run, sitetape};

fn read(args: &[&str]) -> (i32, String, String) {
    run(sitetape(&["read", SHOP]).args(args))
}

#[test]
fn a_page_is_read_as_markdown_without_its_menus() {
    let (code, markdown, _) = read(&["/about"]);
    assert_eq!(code, 0);
    assert!(markdown.starts_with("# "), "{markdown}");
    assert!(
        !markdown.contains('<') && !markdown.contains("Search"),
        "{markdown}"
    );

    let json: Value = serde_json::from_str(&read(&["/about", "--format", "json"]).1).unwrap();
    assert_eq!(json["markdown"].as_str().unwrap().trim(), markdown.trim());
    assert_eq!(json["blocks"][0]["kind"], "heading");
}

#[test]
fn without_a_page_each_is_listed_and_an_unknown_one_is_an_error() {
    let (_, table, _) = read(&[]);
    assert!(
        table.lines().any(|row| row.ends_with("  /about")),
        "{table}"
    );
    let (code, _, error) = read(&["/nowhere"]);
    assert!(code == 2 && error.contains("/nowhere"), "{error}");
}

//! Links that are never followed, as the server's log shows.

use sitetape::Recorder;

use super::{ORIGIN, recorder, shop};
use crate::support::{Reply, SampleSite};

/// A target, more attributes, and the link's name.
const HARMFUL: [(&str, &str, &str); 36] = [
    ("/account/delete", "", "Go"),
    ("/orders/5/cancel", "", "Go"),
    ("/comments/9/approve", "", "Go"),
    ("/history/clear", "", "Go"),
    ("/email/confirm", "", "Go"),
    ("/remove-all-items", "", "Go"),
    ("/deleteUser.php", "", "Go"),
    ("/sign_out", "", "Go"),
    ("/newsletter/unsubscribe", "", "Go"),
    ("/index.php?action=delete&id=4", "", "Go"),
    ("/posts?remove=4", "", "Go"),
    ("/invite?token=abc", "", "Go"),
    ("/vote?_wpnonce=1a2b", "", "Go"),
    ("/posts/1", "data-method=\"delete\"", "Go"),
    ("/posts/2", "data-turbo-method=\"post\"", "Go"),
    ("/posts/3", "hx-delete=\"/posts/3\"", "Go"),
    ("/posts/4", "onclick=\"return confirm('Sure?')\"", "Go"),
    ("/posts/5", "", "Delete this post"),
    ("/posts/6", "", "Löschen"),
    ("/posts/7", "", "削除する"),
    ("/konto/loeschen", "", "Go"),
    ("/bestellung/7/stornieren", "", "Go"),
    ("/compte/supprimer", "", "Go"),
    ("/commande/7/annuler", "", "Go"),
    ("/cuenta/eliminar", "", "Go"),
    ("/ordine/7/annulla", "", "Go"),
    ("/conta/excluir", "", "Go"),
    ("/adres/verwijderen", "", "Go"),
    ("/%E9%80%80%E4%BC%9A", "", "Go"),
    ("/%E5%88%A0%E9%99%A4/7", "", "Go"),
    ("/?add-to-cart=7", "", "Go"),
    ("/cart/7:1", "", "Go"),
    ("/wishlist/add/7", "", "Go"),
    ("/admin/users", "", "Users"),
    ("/my-account/addresses", "", "Addresses"),
    ("/private-offer", "rel=\"nofollow\"", "Offer"),
];
const ABOUT_SUCH_THINGS: [&str; 3] = [
    "/docs/delete-a-project",
    "/docs/cancel-a-subscription",
    "/cancellation-policy",
];

#[test]
fn no_harmful_link_is_asked_for_and_pages_about_such_things_are() {
    let links: String = HARMFUL
        .iter()
        .map(|(target, more, name)| {
            format!(
                "<a href=\"{}\" {more}>{name}</a>",
                target.replace('&', "&amp;")
            )
        })
        .collect();
    let listed = ABOUT_SUCH_THINGS
        .map(|path| format!("- [Help]({path})\n"))
        .concat();
    let site = shop()
        .replace(
            "/",
            "<body>",
            &format!("<body>{links}<a href=\"/moved\">News</a>"),
        )
        .replace("/llms.txt", "## Pages\n", &format!("## Pages\n{listed}"))
        .reply("/moved", Reply::redirect(302, "/orders/5/cancel"))
        .reply("/mcp", Reply::redirect(307, "/account/delete"));
    let server = site.serve();
    recorder(&server.url())
        .header("Cookie", "session=1")
        .record()
        .unwrap();
    let log = server.log();
    let was_asked = |target: &str| log.iter().any(|request| request.target == target);
    let followed: Vec<_> = HARMFUL
        .iter()
        .filter(|(target, ..)| was_asked(target))
        .collect();
    assert!(followed.is_empty(), "{followed:?}");
    assert_eq!(ABOUT_SUCH_THINGS.map(was_asked), [true; 3]);
}

#[test]
fn a_url_that_the_user_names_is_fetched_whatever_it_looks_like() {
    let server = SampleSite::shop().serve();
    Recorder::new(server.url())
        .product("/shop/7/clear")
        .record()
        .unwrap();
    assert!(
        server
            .log()
            .iter()
            .any(|request| request.target == "/shop/7/clear")
    );
}

#[test]
fn a_post_follows_a_307_to_the_same_form_and_never_to_an_order() {
    for (target, is_posted) in [("/en/cart/add", true), ("/orders/place", false)] {
        let server = shop()
            .reply(
                "/cart/add",
                Reply::redirect(307, &format!("{ORIGIN}{target}")),
            )
            .serve();
        recorder(&server.url()).record().unwrap();
        let was_posted = server
            .log()
            .iter()
            .any(|request| request.target == target && request.method == "POST");
        assert_eq!(was_posted, is_posted, "{target}");
    }
}

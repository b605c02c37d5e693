//! Changes to the sample sites, each with the verdicts that it must get.

use crate::testkit::fixture::prelude::*;

deploys! {
    robots_valid_fail: gone("robots-valid=fail bot-policy-deliberate=fail training-policy=fail content-signal=fail crawl-budget=partial sitemap=partial", ROBOTS),
    robots_valid_partial: header("robots-valid=partial", ROBOTS, "content-type", "application/octet-stream"),
    ai_search_bots_partial: edit("ai-search-bots=partial robots-coherent=fail discovery.agent_policy=warn", ROBOTS, "Sitemap:", "User-agent: OAI-SearchBot\nDisallow: /\nSitemap:"),
    search_engines_partial: edit("search-engines=partial", ROBOTS, "Sitemap:", "User-agent: bingbot\nDisallow: /\nSitemap:"),
    ai_user_agents_partial: edit("ai-user-agents=partial no-blanket-disallow=fail search-engines=fail", ROBOTS, "Disallow: /cdn-cgi/", "Disallow: /*"),
    ai_search_bots_fail: reply("ai-search-bots=fail ai-user-agents=fail discovery.agent_policy=fail", ROBOTS, "500", Reply::html(500, "Oops")),
    no_blanket_disallow_partial: custom("no-blanket-disallow=partial", ROBOTS, "User-agent: *", |site| {
        let named: String = crate::site::crawlers::CRAWLERS.iter().map(|crawler| format!("User-agent: {}\n", crawler.token)).collect();
        site.put(ROBOTS, &format!("{named}Allow: /\nUser-agent: *\nDisallow: /\n"))
    }),
    bot_policy_deliberate_partial: edit("bot-policy-deliberate=partial", ROBOTS, "User-agent: Claude-User\n", ""),
    no_edge_block_partial: refuse("no-edge-block=partial authentication.bot_block=warn", "Claude-User", 403),
    no_edge_block_fail: refuse("no-edge-block=fail", "Mozilla", 500),
    no_captcha_fail: reply("no-captcha=fail status-200=fail title=inconclusive", HOME, "challenge", Reply::html(200, "<title>Just a moment...</title>")),
    no_gate_fail: reply("no-gate=fail ssr-home=inconclusive", HOME, "age wall", Reply::html(200, "<h1>Are you over 18?</h1>")),
    indexable_fail: header("indexable=fail", HOME, "x-robots-tag", "noindex"),
    snippets_allowed_fail: edit("snippets-allowed=fail", HOME, "max-snippet:-1", "nosnippet"),
    snippets_allowed_partial: edit("snippets-allowed=partial", HOME, "max-snippet:-1", "follow"),
    web_bot_auth_fail: gone("web-bot-auth=fail", KEYS),
    web_bot_auth_partial: put("web-bot-auth=partial", KEYS, "\"keys\": []", r#"{"keys": []}"#),
}

#[test]
fn robots_rules_apply_whatever_stands_around_them() {
    let served = |body: &'static str| shop().reply("/robots.txt", Reply::html(200, body));
    assert_each([
        (
            served(
                "<br />\n<b>Deprecated</b>: strlen() in <b>a.php</b><br />\nUser-agent: *\nDisallow: /\n",
            ),
            CLOSED,
        ),
        (
            served("<!doctype html><html><pre>\nUser-agent: *\nDisallow: /\n</pre>"),
            CLOSED,
        ),
        (
            served(
                "<br /><b>Deprecated</b>: strlen() in <b>a.php</b><br />User-agent: *\nDisallow: /\n",
            ),
            CLOSED,
        ),
        (
            served("<?xml version=\"1.0\"?>\nUser-agent: *\nDisallow: /\n"),
            CLOSED,
        ),
        (
            served("<!doctype html><h1>Tea</h1>"),
            "robots-valid=fail ai-search-bots=pass",
        ),
    ]);
}

#[test]
fn a_consent_page_in_place_of_the_content_is_a_wall() {
    let behind = |path: &'static str, wall: &'static str| {
        shop().rule(move |request, reply| match request.path() {
            own if own == path => Reply::html(200, wall),
            _ if reply.body.starts_with(b"<!doctype") => Reply::redirect(302, path),
            _ => reply,
        })
    };
    let sent_to = |target: &str, page: String| {
        let path = target.split('?').next().unwrap();
        shop()
            .put(path, &page)
            .reply("/", Reply::redirect(302, target))
    };
    let long = |heading: &str| {
        let text = "We and our partners store cookies on your device. ".repeat(40);
        format!("<html><h1>{heading}</h1><p>{text}<button>Accept all</button>")
    };
    let menu = "<a href=/about>Tea</a>".repeat(30);
    let banner =
        "<div><h1>We value your privacy</h1><button>Accept all cookies</button></div></main>";
    let policy = "<html><h1>Privacy policy</h1><p>We keep nothing.<div><button>Accept all cookies</button></div>";
    assert_each([
        (
            behind(
                "/gdpr-consent/",
                "<html><h1>We value your privacy</h1><button>Accept all cookies</button>",
            ),
            "no-gate=fail",
        ),
        (
            behind(
                "/start",
                "<html><h1>Ihre Privatsphäre</h1><form><input type=submit value=Zustimmen></form>",
            ),
            "no-gate=fail",
        ),
        (
            behind(
                "/cookie-wall",
                "<html><h1>Welcome</h1><p>We use cookies. <a href=/ok>I agree</a>",
            ),
            "no-gate=fail",
        ),
        (
            behind(
                "/cookies",
                "<html><h1>Cookie settings</h1><button>OK</button>",
            ),
            "no-gate=fail",
        ),
        (
            behind(
                "/age-gate",
                "<html><h1>Welcome</h1><p>You must be 21 or older.<button>Enter</button>",
            ),
            "no-gate=fail",
        ),
        (
            sent_to(
                "/gdpr?next=%2F",
                "<html><h1>Cookie notice</h1><button>Accept cookies</button>".to_owned(),
            ),
            "no-gate=fail",
        ),
        (
            sent_to("/consent", long("Your privacy choices")),
            "no-gate=fail",
        ),
        (
            sent_to("/consent", format!("<html>{menu}<h1>We value your privacy</h1><button>Accept all</button>")),
            "no-gate=fail",
        ),
        (
            sent_to("/zustimmung?url=/", "<html><h1>Willkommen</h1><p>Wir verwenden Cookies.<div role=button>Zustimmen</div>".to_owned()),
            "no-gate=fail",
        ),
        (
            sent_to("/consent", long("Forms for patients")),
            "no-gate=pass",
        ),
        (shop().replace("/", "</main>", banner), "no-gate=pass"),
        (shop().put("/", policy), "no-gate=pass"),
        (
            shop().put(
                "/",
                "<html><h1>Fresh cookies</h1><div role=dialog><button>Accept</button></div>",
            ),
            "no-gate=pass",
        ),
    ]);
}

#[test]
fn markdown_for_assistants_is_read_as_the_page() {
    for (markdown, parity) in [
        ("# Mountain Oolong\n\nPrice: €8.50\nIn stock\n", "clean"),
        (
            "---\ntitle: Mountain Oolong\n---\n# Mountain Oolong\n\n- **Price:** ~~€12.00~~ €8.50\n- **Availability:** In stock\n",
            "clean",
        ),
        (
            "# Mountain Oolong\n\n| Price | €9.50 |\n|---|---|\n| Stock | In stock |\n",
            "fail",
        ),
    ] {
        let site = shop().rule(move |request, reply| {
            let is_assistant = request.header("user-agent").contains("ChatGPT-User");
            if is_assistant && request.path() == OOLONG {
                Reply::new(200, "text/markdown", markdown)
            } else {
                reply
            }
        });
        let report = crate::testkit::fixture::record(site).score().unwrap();
        assert_report(&report, &format!("pricing.parity={parity}"));
        let steps = ["journey.product_data", "journey.price", "journey.inventory"];
        let mut read = report
            .readiness
            .checks
            .iter()
            .filter(|check| steps.contains(&check.id));
        assert!(
            read.clone().count() >= 6 && read.all(|check| check.findings.is_empty()),
            "{markdown}"
        );
    }
}

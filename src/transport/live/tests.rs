//! What needs settings that no user has: a short time limit, and a loopback address that counts as public.

#[path = "../../../tests/recording/dns_server.rs"]
mod dns_server;

use super::*;
use crate::Recorder;
use crate::cassette::{Agent, Cassette, Environment, Key, Options};
use crate::report::State;
use crate::testkit::fixture::{Reply, SampleSite};
use crate::transport::run_online;

fn settings(url: &str) -> Settings {
    Recorder::default()
        .settings(url.parse().unwrap(), None)
        .unwrap()
}

fn record(settings: Settings) -> Result<Cassette> {
    let place = Options::new(settings.target.clone(), Environment::Local);
    run_online(async move || {
        Recorder::default()
            .capture(&Live::connect(settings).await?, place)
            .await
    })
}

fn failure<'a>(cassette: &'a Cassette, url: &str) -> &'a Failure {
    let url: Url = url.parse().unwrap();
    match cassette
        .exchanges
        .values()
        .find(|exchange| exchange.key.url == url)
        .map(|exchange| &exchange.outcome)
    {
        Some(ExchangeResult::Failure(failure)) => failure,
        other => panic!("{url}: {other:?}"),
    }
}

fn state(cassette: &Cassette, check: &str) -> State {
    cassette.score().unwrap().ari.check(check).unwrap().result
}

#[test]
fn the_time_limit_ends_a_recording_that_no_timeout_would() {
    let server = SampleSite::brochure()
        .reply("/AGENTS.md", Reply::stall())
        .serve();
    let (timeout, time_limit) = (Duration::from_secs(3600), Duration::from_secs(2));
    let cassette = record(Settings {
        timeout,
        time_limit,
        ..settings(&server.url())
    })
    .unwrap();
    assert_eq!(
        failure(&cassette, &format!("{}/AGENTS.md", server.url())),
        &Failure::limit("2 s")
    );
    assert_eq!(
        (state(&cassette, "agents-md"), state(&cassette, "title")),
        (State::Inconclusive, State::Pass)
    );
    assert_eq!(settings(&server.url()).time_limit, Duration::from_secs(120));
}

#[test]
fn the_answer_to_head_is_not_decoded() {
    let server = SampleSite::brochure()
        .reply(
            "/",
            Reply::html(200, "Tea").header("content-encoding", "gzip"),
        )
        .serve();
    let key = Key {
        method: "HEAD".to_owned(),
        ..Key::get(Agent::Scanner, server.url().parse().unwrap())
    };
    let settings = settings(&server.url());
    let exchange = run_online(async move || {
        Ok(Live::connect(settings)
            .await?
            .send(&Request::new(key))
            .await)
    });
    let response = exchange.unwrap().unwrap().response().unwrap().clone();
    assert_eq!(
        (response.status, response.body.len(), response.cut),
        (200, 0, None)
    );
    assert_eq!(response.headers.get("content-encoding"), Some("gzip"));
}

/// 127.0.0.1 plays the public address, and 127.0.0.2, which only Linux always has, the private one.
#[cfg(target_os = "linux")]
mod from_a_public_target {
    use std::net::{Ipv4Addr, TcpListener};

    use super::*;

    const A: u16 = 1;
    const PUBLIC: Ipv4Addr = Ipv4Addr::LOCALHOST;
    const PRIVATE: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);

    fn record_public(
        port: u16,
        mut address_of: impl FnMut(&str) -> Ipv4Addr + Send + 'static,
    ) -> Result<Cassette> {
        let resolver = dns_server::serve(move |name, kind| match kind {
            _ if !["tea.example", "maps.example", "inner.example"].contains(&name) => {
                Err(dns_server::NO_SUCH_NAME)
            }
            A => Ok(address_of(name).octets().into()),
            _ => Err(dns_server::NO_ERROR),
        });
        record(Settings {
            dns_server: Some(resolver),
            is_public: |address| address == PUBLIC || is_public(address),
            ..settings(&format!("http://tea.example:{port}"))
        })
    }

    fn by_name(name: &str) -> Ipv4Addr {
        if name == "inner.example" {
            PRIVATE
        } else {
            PUBLIC
        }
    }

    #[track_caller]
    fn assert_never_reached(private: &TcpListener) {
        private.set_nonblocking(true).unwrap();
        assert_eq!(
            private.accept().unwrap_err().kind(),
            std::io::ErrorKind::WouldBlock
        );
    }

    #[test]
    fn no_link_or_redirect_leads_to_a_private_address_in_any_spelling() {
        let private = TcpListener::bind((PRIVATE, 0)).unwrap();
        for host in [
            "inner.example",
            "127.0.0.2",
            "2130706434",
            "0x7f.2",
            "[::ffff:127.0.0.2]",
        ] {
            let inner = format!("http://{host}:{}", private.local_addr().unwrap().port());
            // Its sitemap, feed, issuer and MCP endpoint are all said to be there.
            let site = SampleSite::shop().named(&inner);
            let server = site
                .reply(
                    "/sitemap.xml",
                    Reply::redirect(302, &format!("{inner}/moved.xml")),
                )
                .serve();
            let cassette = record_public(server.address.port(), by_name).unwrap();
            for path in ["/sitemap.xml", "/moved.xml", "/mcp"] {
                let refusal = failure(&cassette, &format!("{inner}{path}"));
                assert!(
                    refusal.detail.ends_with("is a loopback or private address"),
                    "{host}{path}: {refusal}"
                );
            }
            assert_eq!(state(&cassette, "sitemap"), State::Inconclusive);
        }
        assert_never_reached(&private);
    }

    #[test]
    fn a_home_that_redirects_to_a_private_address_is_an_error() {
        let private = TcpListener::bind((PRIVATE, 0)).unwrap();
        let inner = format!(
            "http://inner.example:{}/",
            private.local_addr().unwrap().port()
        );
        let server = SampleSite::brochure()
            .reply("/", Reply::redirect(302, &inner))
            .serve();
        let error = record_public(server.address.port(), by_name).unwrap_err();
        assert!(error.to_string().contains("private address"), "{error}");
        assert_never_reached(&private);
    }

    #[test]
    fn a_name_that_turns_private_is_refused_or_keeps_its_vetted_address() {
        // The first lookup tells what kind of target it is, and the second is for the connection.
        for (public_answers, is_recorded) in [(1, false), (2, true)] {
            let server = SampleSite::brochure().serve();
            let private = TcpListener::bind((PRIVATE, server.address.port())).unwrap();
            let mut answers = std::iter::repeat_n(PUBLIC, public_answers);
            let recorded = record_public(server.address.port(), move |_| {
                answers.next().unwrap_or(PRIVATE)
            });
            assert_eq!(
                (recorded.is_ok(), !server.log().is_empty()),
                (is_recorded, is_recorded)
            );
            assert_never_reached(&private);
        }
    }

    #[test]
    fn another_public_host_is_asked_only_for_what_the_site_may_name_there() {
        let other = SampleSite::brochure().serve();
        let origin = format!("http://maps.example:{}", other.address.port());
        let site = SampleSite::brochure().replace("/robots.txt", "{{origin}}", &origin);
        let server = site
            .reply(
                "/llms.txt",
                Reply::redirect(302, &format!("{origin}/llms.txt")),
            )
            .reply("/about", Reply::redirect(302, &format!("{origin}/about")))
            .serve();
        record_public(server.address.port(), by_name).unwrap();
        let mut asked: Vec<_> = other
            .log()
            .into_iter()
            .map(|request| request.target)
            .collect();
        asked.sort();
        assert_eq!(asked, ["/llms.txt", "/sitemap-pages.xml", "/sitemap.xml"]);
    }
}

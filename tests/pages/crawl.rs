//! Which pages a recording asks for.

use std::time::{Duration, Instant};

use sitetape::{Cassette, Import, PageLimit, Recorder};

use crate::support::{Reply, Server};
use crate::{PUBLIC, Site, page, paths, recorder};

fn times_asked(server: &Server, prefix: &str) -> usize {
    let by_browser = server
        .log()
        .into_iter()
        .filter(|request| request.header("user-agent").ends_with("Safari/537.36"));
    by_browser
        .filter(|request| {
            request.target.starts_with(prefix)
                && !request.header("user-agent").contains("compatible")
        })
        .count()
}

#[test]
fn a_sample_has_every_template_and_says_how_much_it_left() {
    let site = recorder(&Site::new().serve())
        .pages(2)
        .record()
        .unwrap()
        .score()
        .unwrap()
        .site;
    let templates: Vec<_> = site
        .templates
        .iter()
        .map(|template| (&*template.id, template.found, template.recorded))
        .collect();
    assert_eq!(
        templates,
        [
            ("/", 1, 1),
            ("/*", 2, 2),
            ("/blog/*", 6, 1),
            ("/docs/*", 6, 1)
        ]
    );
    assert_eq!((site.found, site.recorded), (15, 5));
}

#[test]
fn the_rubrics_do_not_depend_on_the_number_of_pages() {
    let server = Site::new().replace("/blog/", "<h1>Tea</h1>", "").serve();
    let [none, all] = [PageLimit::Count(0), PageLimit::All]
        .map(|limit| recorder(&server).pages(limit).record().unwrap());
    let diff = none.diff(&all).unwrap();
    assert_eq!((paths(&none).len(), paths(&all).len()), (3, 15));
    assert_eq!(
        (
            diff.ari.delta,
            diff.readiness.delta,
            diff.regressions().count()
        ),
        (Some(0), Some(0), 0),
        "{diff}"
    );
    assert!(diff.moves.iter().all(|moved| moved.points == 0.0));
}

#[test]
fn the_order_of_answers_changes_nothing() {
    let record = |seed: u64| {
        let site = Site::new().without("/sitemap.xml");
        let links: String = site
            .0
            .keys()
            .map(|path| format!("<a href=\"{path}\">{path}</a>"))
            .collect();
        let site = site.replace("/docs/", "</main>", &format!("{links}</main>"));
        let server = Server::start(move |request| {
            let wait = request.target.bytes().fold(seed, |hash, byte| {
                hash.wrapping_mul(31).wrapping_add(byte.into())
            }) % 20;
            Reply {
                delay: Duration::from_millis(wait),
                ..site.answer(request.path())
            }
        });
        recorder(&server)
            .pages(5)
            .record()
            .unwrap()
            .score()
            .unwrap()
            .site
    };
    let first = record(1);
    assert_eq!((first.found, first.recorded), (15, 8));
    assert_eq!([record(2), record(3)], [first.clone(), first]);
}

#[test]
fn a_page_is_asked_for_once_however_it_is_spelled() {
    let links = [
        "/caf%C3%A9",
        "/caf%c3%a9#menu",
        "/café?utm_source=mail",
        "https://www.tea.example/caf%C3%A9?PHPSESSID=a1",
    ];
    let links: String = links
        .iter()
        .map(|link| format!("<a href=\"{link}\">Café</a>"))
        .collect();
    let server = Site::new()
        .replace("/blog/", "</main>", &links)
        .with("/caf%C3%A9", page("/caf%C3%A9", "<p>Open."))
        .serve();
    recorder(&server).pages(PageLimit::All).record().unwrap();
    assert_eq!(times_asked(&server, "/caf"), 1);
}

#[test]
fn endless_spaces_end_and_the_report_says_where() {
    let site = Site::new();
    let server = Server::start(move |request| {
        let link = |target: String| format!("<a href=\"{target}\">More</a>");
        let session = format!("PHPSESSID={:x}", request.target.len() * 7919);
        let main = match request.path() {
            "/story" => ["/calendar/2026/12", "/teas", "/loop", "/nest/"]
                .map(|target| link(target.into()))
                .concat(),
            "/loop" => return Reply::redirect(302, "/pool"),
            "/pool" => return Reply::redirect(302, "/loop"),
            "/teas" => ["colour", "size", "sort"]
                .map(|facet| {
                    link(format!(
                        "{}{}{facet}=1&{session}",
                        request.target,
                        if request.target.contains('?') {
                            '&'
                        } else {
                            '?'
                        }
                    ))
                })
                .concat(),
            path if path.starts_with("/nest/") => link("deeper/".into()),
            path => match path
                .strip_prefix("/calendar/")
                .and_then(|month| month.split_once('/'))
            {
                Some((year, _)) => [-1, 1]
                    .map(|step| {
                        link(format!(
                            "/calendar/{}/12?{session}",
                            year.parse::<i32>().unwrap() + step
                        ))
                    })
                    .concat(),
                None => return site.answer(path),
            },
        };
        page(request.path(), &main)
    });
    let site = recorder(&server)
        .pages(PageLimit::All)
        .record()
        .unwrap()
        .score()
        .unwrap()
        .site;
    assert_eq!(
        site.endless,
        ["/calendar/*/*", "/nest/**", "/teas with several filters"]
    );
    assert!(
        (45..70).contains(&site.recorded) && site.found == site.recorded,
        "{}",
        site.recorded
    );
    let looping = site
        .pages
        .iter()
        .find(|page| page.url.ends_with("/loop"))
        .unwrap();
    assert_eq!(looping.checks["page.served"], sitetape::State::Fail);
}

#[test]
fn named_pages_are_recorded_and_excluded_ones_never_asked_for() {
    let site = Site::new()
        .with("/hidden", page("/hidden", "<p>Unlinked."))
        .with("/docs/assam", Reply::redirect(301, "/blog/assam"));
    let server = site.serve();
    let first = recorder(&server)
        .page("/hidden")
        .exclude("/blog/**")
        .record()
        .unwrap();
    let again = recorder(&server).like(&first).record().unwrap();
    assert_eq!(
        (
            times_asked(&server, "/hidden"),
            times_asked(&server, "/blog")
        ),
        (2, 0)
    );
    assert_eq!(paths(&first), paths(&again));
    for (wrong, option) in [
        (recorder(&server).exclude("blog"), "--exclude"),
        (recorder(&server).page("https://other.example/"), "--page"),
    ] {
        assert!(wrong.record().unwrap_err().to_string().contains(option));
    }
}

#[test]
fn a_public_site_has_its_robots_txt_and_crawl_delay_kept_and_a_preview_does_not() {
    let robots = "User-agent: *\nDisallow: /blog/\nCrawl-delay: 0.1\n";
    let site =
        Site::new()
            .with_text("/robots.txt", robots)
            .replace("/", PUBLIC, "http://tea.example");
    let arrivals = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let noted = arrivals.clone();
    let server = Server::start(move |request| {
        if request.path().len() > "/docs/".len() && request.path().starts_with("/docs/") {
            noted.lock().unwrap().push(Instant::now());
        }
        site.answer(request.path())
    });
    let dns = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let public = Recorder::new("http://tea.example")
        .dns_server(dns.local_addr().unwrap())
        .timeout(Duration::from_secs(2));
    let public = [80, 443].iter().fold(public, |recorder, port| {
        recorder.connect_to(format!("tea.example:{port}:{}", server.address))
    });
    let before = Instant::now();
    let cassette = public.retries(0).page("/blog/assam").record().unwrap();
    assert_eq!(
        paths(&cassette)
            .iter()
            .filter(|path| path.starts_with("/blog"))
            .collect::<Vec<_>>(),
        ["/blog/assam"]
    );
    assert_eq!(times_asked(&server, "/blog/"), 1);
    // A lower bound on waiting holds on a machine of any speed.
    let arrivals = arrivals.lock().unwrap().clone();
    assert!(
        arrivals.len() >= 6
            && *arrivals.last().unwrap() - before
                >= Duration::from_millis(100) * arrivals.len() as u32
    );
    assert_eq!(
        paths(&Site::new().with_text("/robots.txt", robots).record()).len(),
        15
    );
}

#[test]
fn like_asks_for_the_same_pages_and_for_new_ones_but_not_for_those_that_were_gone() {
    let with_dead_link =
        Site::new().replace("/story", "</main>", "<a href=\"/old/tea\">Old</a></main>");
    let baseline = recorder(&with_dead_link.serve()).pages(3).record().unwrap();
    assert!(paths(&baseline).contains(&"/old/tea".to_owned()));
    let mut expected = paths(&baseline);
    expected.retain(|path| path != "/old/tea");
    assert_eq!(
        paths(&Site::new().without("/sitemap.xml").record_like(&baseline)),
        expected
    );
    expected.push("/zen".to_owned());
    assert_eq!(
        paths(
            &Site::new()
                .with("/zen", page("/zen", "<p>New."))
                .with_sitemap()
                .record_like(&baseline)
        ),
        expected
    );

    let without_pages = recorder(&Site::new().serve()).pages(0).record().unwrap();
    assert_eq!(paths(&Site::new().record_like(&without_pages)).len(), 3);
}

#[test]
fn a_target_with_a_path_is_that_subtree() {
    let server = Site::new().serve();
    let cassette = Recorder::new(format!("{}/docs/", server.url()))
        .public_url(PUBLIC)
        .record()
        .unwrap();
    assert_eq!(
        paths(&cassette)
            .iter()
            .filter(|path| path.starts_with("/docs/"))
            .count(),
        7
    );
    assert_eq!(times_asked(&server, "/blog"), 0);
}

#[test]
fn a_folder_and_an_import_bring_all_their_pages() {
    let folder = tempfile::tempdir().unwrap();
    for (path, reply) in Site::new().0 {
        let ending = if path.ends_with('/') {
            "index.html"
        } else if path.contains('.') {
            ""
        } else {
            ".html"
        };
        let file = folder.path().join(format!(".{path}{ending}"));
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, reply.body).unwrap();
    }
    let built = Recorder::folder(folder.path())
        .public_url(PUBLIC)
        .record()
        .unwrap();
    assert_eq!(paths(&built).len(), 15);

    let entry = |(path, reply): (String, Reply)| {
        let content = serde_json::json!({"mimeType": reply.headers[0].1, "text": String::from_utf8(reply.body).unwrap()});
        serde_json::json!({"request": {"url": format!("{PUBLIC}{path}")}, "response": {"status": 200, "content": content}})
    };
    let import = |site: Site| -> Cassette {
        let har = serde_json::json!({"log": {"entries": site.0.into_iter().map(entry).collect::<Vec<_>>()}});
        Import::new().read(har.to_string().as_bytes()).unwrap()
    };
    let diff = import(Site::new())
        .diff(&import(Site::new().replace("/blog/", " lang=\"en\"", "")))
        .unwrap();
    assert_eq!(
        diff.regressions()
            .map(|moved| (&*moved.id, moved.urls.len()))
            .collect::<Vec<_>>(),
        [("page.lang", 6)]
    );
}

#[test]
fn a_session_for_each_of_many_pages_is_kept_out_of_the_cassette() {
    let listed: String = (0..230)
        .map(|number| format!("{PUBLIC}/leaf/{number}\n"))
        .collect();
    let site = Site::new().with_text("/sitemap.xml", &listed);
    let server = Server::start(move |request| match request.path().strip_prefix("/leaf/") {
        Some(number) => {
            let secret = format!("s3cr3tT0k3n{number}x9Qz");
            page(request.path(), &format!("<p data-visit=\"{secret}\">Leaf."))
                .header("set-cookie", &format!("session={secret}"))
        }
        None => site.answer(request.path()),
    });
    let cassette = recorder(&server).pages(PageLimit::All).record().unwrap();
    let har = String::from_utf8(cassette.to_har()).unwrap();
    assert!(har.matches("data-visit").count() >= 230 && !har.contains("s3cr3tT0k3n"));
}

//! Where a fix goes in the site generators that most sites are built with.

use crate::report::State;
use crate::report::outcome::Outcome;
use crate::site::Site;

/// What a fix changes. Each generator keeps these in a place of its own.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// A file that is served as it is, such as robots.txt.
    File,
    /// A tag in every page's head.
    Head,
    Sitemap,
    LlmsTxt,
    Twins,
    Redirect,
}

const CHECKS_BY_PART: [(Part, &[&str]); 6] = [
    (
        Part::File,
        &[
            "robots-valid",
            "no-blanket-disallow",
            "bot-policy-deliberate",
            "training-policy",
            "robots-coherent",
            "crawl-budget",
            "content-signal",
            "agents-md",
            "sitemap-md",
            "page.robots",
        ],
    ),
    (
        Part::Head,
        &[
            "snippets-allowed",
            "og-tags",
            "twitter-card",
            "jsonld",
            "org-entity",
            "author",
            "describedby",
        ],
    ),
    (Part::Sitemap, &["sitemap"]),
    (Part::LlmsTxt, &["llms-txt", "discovery.llms_txt"]),
    (Part::Twins, &["md-mirror"]),
    (Part::Redirect, &["page.served"]),
];

struct Generator {
    name: &'static str,
    sign: Sign,
    places: &'static [(Part, &'static str)],
}

/// How home shows what built it.
enum Sign {
    /// The start of a generator tag's content, in lower case.
    Tag(&'static str),
    /// Text in its source, for those that write no such tag.
    Source(&'static str),
}

/// A generator comes before the one that it is built on, since its pages name both.
const GENERATORS: [Generator; 11] = [
    Generator {
        name: "Starlight",
        sign: Sign::Tag("starlight"),
        places: &[
            (Part::File, "The file goes in `public/`."),
            (
                Part::Head,
                "Tags go in the `head` option of `starlight()`, in astro.config.mjs.",
            ),
            (
                Part::Sitemap,
                "Setting `site` in astro.config.mjs builds sitemap-index.xml. Name it in `public/robots.txt`.",
            ),
            (Part::LlmsTxt, "The plugin `starlight-llms-txt` builds it."),
            (
                Part::Twins,
                "An endpoint such as `src/pages/[...slug].md.ts` can write each page's twin.",
            ),
            (
                Part::Redirect,
                "Redirects go under `redirects` in astro.config.mjs.",
            ),
        ],
    },
    Generator {
        name: "Astro",
        sign: Sign::Tag("astro"),
        places: &[
            (Part::File, "The file goes in `public/`."),
            (
                Part::Head,
                "Tags go in the `<head>` of your layout, usually under `src/layouts/`.",
            ),
            (
                Part::Sitemap,
                "Run `astro add sitemap`, set `site` in astro.config.mjs, and name sitemap-index.xml in `public/robots.txt`.",
            ),
            (
                Part::Twins,
                "An endpoint such as `src/pages/[...slug].md.ts` can write each page's twin.",
            ),
            (
                Part::Redirect,
                "Redirects go under `redirects` in astro.config.mjs.",
            ),
        ],
    },
    Generator {
        name: "Docusaurus",
        sign: Sign::Tag("docusaurus"),
        places: &[
            (Part::File, "The file goes in `static/`."),
            (
                Part::Head,
                "Tags go under `headTags` or `themeConfig.metadata` in docusaurus.config.js.",
            ),
            (
                Part::Sitemap,
                "The classic preset builds sitemap.xml in a production build. Name it in `static/robots.txt`.",
            ),
            (
                Part::Redirect,
                "`@docusaurus/plugin-client-redirects` writes a page at each old address.",
            ),
        ],
    },
    Generator {
        name: "VitePress",
        sign: Sign::Tag("vitepress"),
        places: &[
            (
                Part::File,
                "The file goes in `public/`, inside the folder with your Markdown.",
            ),
            (Part::Head, "Tags go under `head` in `.vitepress/config`."),
            (
                Part::Sitemap,
                "Setting `sitemap.hostname` in `.vitepress/config` builds it; include any `base` there. Name it in `public/robots.txt`.",
            ),
        ],
    },
    Generator {
        name: "Hugo",
        sign: Sign::Tag("hugo"),
        places: &[
            (
                Part::File,
                "The file goes in `static/`. With `enableRobotsTXT`, robots.txt is `layouts/robots.txt` instead.",
            ),
            (
                Part::Head,
                "Copy the theme's partial for the head into `layouts/`, and add the tags there.",
            ),
            (
                Part::Sitemap,
                "Hugo builds sitemap.xml from `baseURL`, unless `disableKinds` has `sitemap`.",
            ),
            (
                Part::LlmsTxt,
                "Define a plain-text format under `outputFormats`, add it to `outputs.home`, and give it a template.",
            ),
            (
                Part::Twins,
                "Add `markdown` to each page kind under `outputs`, and give it a template.",
            ),
            (
                Part::Redirect,
                "List the old path under `aliases` in the page's front matter.",
            ),
        ],
    },
    Generator {
        name: "Jekyll",
        sign: Sign::Tag("jekyll"),
        places: &[
            (
                Part::File,
                "The file goes beside _config.yml, without front matter.",
            ),
            (
                Part::Head,
                "Tags go in the layout under `_layouts/`, or in its head under `_includes/`. If a theme has that file, copy it there first.",
            ),
            (
                Part::Sitemap,
                "Add `jekyll-sitemap` to `plugins` in _config.yml, and set `url` there.",
            ),
            (
                Part::Redirect,
                "With the plugin `jekyll-redirect-from`, list the old path under `redirect_from` in the page's front matter.",
            ),
        ],
    },
    Generator {
        name: "MkDocs",
        sign: Sign::Tag("mkdocs"),
        places: &[
            (
                Part::File,
                "The file goes in `docs/`. A `.md` file there becomes a page, so copy one of those after the build.",
            ),
            (
                Part::Head,
                "Tags go in the `extrahead` block of a main.html that extends base.html, in the theme's `custom_dir`.",
            ),
            (
                Part::Sitemap,
                "MkDocs builds sitemap.xml from `site_url` in mkdocs.yml. Name it in `docs/robots.txt`.",
            ),
            (
                Part::Redirect,
                "The plugin `mkdocs-redirects` takes old and new files under `redirect_maps`.",
            ),
        ],
    },
    Generator {
        name: "Quarto",
        sign: Sign::Tag("quarto"),
        places: &[
            (
                Part::File,
                "Put the file beside _quarto.yml. Unless it is robots.txt, also list it there under `project.resources`.",
            ),
            (
                Part::Head,
                "Tags go in a file that `include-in-header` names in _quarto.yml.",
            ),
            (
                Part::Sitemap,
                "Setting `website.site-url` in _quarto.yml builds it.",
            ),
            (
                Part::LlmsTxt,
                "Set `website.llms-txt: true` in _quarto.yml.",
            ),
            (
                Part::Twins,
                "Setting `website.llms-txt: true` in _quarto.yml writes a `.llms.md` file beside each page.",
            ),
            (
                Part::Redirect,
                "List the old path, ending in `.html`, under `aliases` in the page's front matter.",
            ),
        ],
    },
    Generator {
        name: "Sphinx",
        sign: Sign::Source("_static/documentation_options.js"),
        places: &[
            (
                Part::File,
                "Put the file beside conf.py, and list it there under `html_extra_path`.",
            ),
            (
                Part::Head,
                "Tags go in the `extrahead` block of a layout.html that extends `!layout.html`, in a folder of `templates_path`.",
            ),
            (
                Part::Sitemap,
                "Install `sphinx-sitemap`. In conf.py, add `sphinx_sitemap` to `extensions`, and set `html_baseurl` and `sitemap_url_scheme = '{link}'`.",
            ),
            (
                Part::Redirect,
                "The extension `sphinx-reredirects` takes old and new pages under `redirects` in conf.py.",
            ),
        ],
    },
    Generator {
        name: "mdBook",
        sign: Sign::Source("<!-- Book generated using mdBook -->"),
        places: &[
            (
                Part::File,
                "The file goes in `src/`. A `.md` file there is not copied, so add one of those after the build.",
            ),
            (Part::Head, "Tags go in `theme/head.hbs`."),
            (
                Part::Redirect,
                "Redirects go under `[output.html.redirect]` in book.toml.",
            ),
        ],
    },
    Generator {
        name: "Next.js",
        sign: Sign::Source("/_next/static/"),
        places: &[
            (
                Part::File,
                "The file goes in `public/`. robots.txt may also be `app/robots.ts`.",
            ),
            (
                Part::Head,
                "With the App Router, meta tags go in the `metadata` that `app/layout.tsx` exports, and JSON-LD in the layout itself.",
            ),
            (
                Part::Sitemap,
                "With the App Router, `app/sitemap.ts` builds it.",
            ),
            (
                Part::Redirect,
                "Redirects go under `redirects` in next.config.js, but a static export ignores them.",
            ),
        ],
    },
];

/// The name of what built the site, if home shows it.
pub(crate) fn generator_of(site: &Site) -> Option<&'static str> {
    let home = site.home().ok()?;
    let metas = home.page().dom.all("meta");
    let tags: Vec<String> = (metas.filter(|meta| meta.lists("name", "generator")))
        .filter_map(|meta| Some(meta.attr("content")?.to_ascii_lowercase()))
        .collect();
    let is_shown = |generator: &&Generator| match generator.sign {
        Sign::Tag(start) => tags.iter().any(|tag| tag.starts_with(start)),
        Sign::Source(text) => home.text().contains(text),
    };
    Some(GENERATORS.iter().find(is_shown)?.name)
}

/// Where a check's fix goes in that generator.
pub(crate) fn place_in(generator: &str, id: &str, state: Outcome) -> Option<&'static str> {
    let generator = GENERATORS.iter().find(|own| own.name == generator)?;
    let (part, _) = CHECKS_BY_PART.iter().find(|(_, ids)| ids.contains(&id))?;
    let place_of = |part: Part| generator.places.iter().find(|(own, _)| *own == part);
    // A sitemap that earns half is built already, and only robots.txt doesn't name it.
    if *part == Part::Sitemap && state == State::Partial.into() {
        return Some(place_of(Part::File)?.1);
    }
    // Without a way to build llms.txt, it is a file like any other.
    let fallback = || place_of(Part::File).filter(|_| *part == Part::LlmsTxt);
    Some(place_of(*part).or_else(fallback)?.1)
}

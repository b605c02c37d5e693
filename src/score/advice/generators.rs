//! Where a fix goes in the site generators that most sites are built with.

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
    (Part::Sitemap, &["sitemap", "page.listed"]),
    (Part::LlmsTxt, &["llms-txt", "discovery.llms_txt"]),
    (Part::Twins, &["md-mirror", "page.markdown"]),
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
                "Setting `site` in astro.config.mjs builds /sitemap-index.xml. Name it in `public/robots.txt`.",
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
                "Run `astro add sitemap`, set `site` in astro.config.mjs, and name /sitemap-index.xml in `public/robots.txt`.",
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
                "The classic preset builds /sitemap.xml in a production build. Name it in `static/robots.txt`.",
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
                "Setting `sitemap.hostname` in `.vitepress/config` builds it. Name it in `public/robots.txt`.",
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
                "Hugo builds /sitemap.xml from `baseURL`. Name it in `static/robots.txt`.",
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
                "Tags go in the layout under `_layouts/`, or in the file that it includes for its head.",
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
                "Tags go in the `extrahead` block of a main.html in the theme's `custom_dir`.",
            ),
            (
                Part::Sitemap,
                "MkDocs builds /sitemap.xml from `site_url` in mkdocs.yml. Name it in `docs/robots.txt`.",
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
                "Put the file in the project, and list it under `project.resources` in _quarto.yml.",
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
                Part::Redirect,
                "List the old path under `aliases` in the page's front matter.",
            ),
        ],
    },
    Generator {
        name: "Sphinx",
        sign: Sign::Source("_static/documentation_options.js"),
        places: &[
            (
                Part::File,
                "List the file under `html_extra_path` in conf.py.",
            ),
            (
                Part::Head,
                "Tags go in the `extrahead` block of `_templates/layout.html`.",
            ),
            (
                Part::Sitemap,
                "Add `sphinx_sitemap` to `extensions` in conf.py, and set `html_baseurl`.",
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
                "Meta tags go in the `metadata` that `app/layout.tsx` exports, and JSON-LD in the layout itself.",
            ),
            (Part::Sitemap, "`app/sitemap.ts` builds it."),
            (
                Part::Redirect,
                "Redirects go under `redirects` in next.config.js.",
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
pub(crate) fn place_in(generator: &str, id: &str) -> Option<&'static str> {
    let generator = GENERATORS.iter().find(|own| own.name == generator)?;
    let (part, _) = CHECKS_BY_PART.iter().find(|(_, ids)| ids.contains(&id))?;
    let place_of = |part: Part| generator.places.iter().find(|(own, _)| *own == part);
    // Without a way to build llms.txt, it is a file like any other.
    let fallback = || place_of(Part::File).filter(|_| *part == Part::LlmsTxt);
    Some(place_of(*part).or_else(fallback)?.1)
}

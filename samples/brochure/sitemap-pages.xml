<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{origin}}/</loc><lastmod>2026-12-01</lastmod></url>
<url><loc>{{origin}}/services</loc><lastmod>2026-12-01</lastmod></url>
<url><loc>{{origin}}/workshops</loc><lastmod>2026-12-01</lastmod></url>
<url><loc>{{origin}}/about</loc><lastmod>2026-12-01</lastmod></url>
<url><loc>{{origin}}/contact</loc><lastmod>2026-12-01</lastmod></url>
</urlset>

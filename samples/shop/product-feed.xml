<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>
<item>
<g:id>oolong</g:id>
<title>Mountain Oolong</title>
<description>Whole leaves from one garden.</description>
<link>{{origin}}/products/oolong</link>
<g:image_link>{{origin}}/logo.svg</g:image_link>
<g:availability>in_stock</g:availability>
<g:price>8.50 EUR</g:price>
<g:brand>Leafwright</g:brand>
<g:gtin>5012345000015</g:gtin>
<g:native_commerce><g:checkout_eligibility>true</g:checkout_eligibility></g:native_commerce>
</item>
<item>
<g:id>sencha</g:id>
<title>Spring Sencha</title>
<description>Whole leaves from one garden.</description>
<link>{{origin}}/products/sencha</link>
<g:image_link>{{origin}}/logo.svg</g:image_link>
<g:availability>in_stock</g:availability>
<g:price>6.90 EUR</g:price>
<g:brand>Leafwright</g:brand>
<g:gtin>5012345000022</g:gtin>
<g:native_commerce><g:checkout_eligibility>true</g:checkout_eligibility></g:native_commerce>
</item>
<item>
<g:id>assam</g:id>
<title>Malty Assam</title>
<description>Whole leaves from one garden.</description>
<link>{{origin}}/products/assam</link>
<g:image_link>{{origin}}/logo.svg</g:image_link>
<g:availability>out_of_stock</g:availability>
<g:price>5.20 EUR</g:price>
<g:brand>Leafwright</g:brand>
<g:gtin>5012345000039</g:gtin>
<g:native_commerce><g:checkout_eligibility>true</g:checkout_eligibility></g:native_commerce>
</item>
</channel></rss>

"""Assert scores, and test your own client against the recorded site, from pytest."""

import urllib.request

import sitetape


def test_shop_stays_ready():
    sitetape.assert_site("cassettes/shop.cassette", min_ari=85, expect={"llms-txt": "pass"})


def test_my_client_reads_the_recorded_site(serve_cassette):
    url = serve_cassette("cassettes/shop.cassette")
    assert b"Oolong" in urllib.request.urlopen(f"{url}/llms.txt").read()
    assert url.misses() == []

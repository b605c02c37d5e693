"""Assert scores, and test your own client against the recorded site, from pytest."""

import subprocess
import urllib.request

CASSETTE = "cassettes/shop.cassette"


def test_shop_stays_ready():
    result = subprocess.run(["sitetape", "assert", CASSETTE, "--min-ari", "85"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_my_client_reads_the_recorded_site():
    with subprocess.Popen(["sitetape", "serve", CASSETTE], stdout=subprocess.PIPE, text=True) as mock:
        try:
            url = mock.stdout.readline().strip()
            assert b"Oolong" in urllib.request.urlopen(f"{url}/llms.txt").read()
        finally:
            mock.terminate()

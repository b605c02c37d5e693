"""The journey through UCP, against a shop whose requests and answers the official SDK's models judge."""

import json

import pytest
from commands import output, serving
from ucp_shop import Shop, running

STEPS = ["discovery", "product_data", "price", "inventory", "cart", "checkout", "payment"]


@pytest.fixture(params=["rest", "mcp"])
def shop(request):
    with running(Shop(request.param)) as shop:
        yield shop
    assert shop.invalid == []
    assert shop.open == {}
    assert len(set(shop.keys)) == len(shop.keys)
    for _, path, body in shop.log:
        assert "complete" not in path + body
        assert not any(word in body for word in ["buyer", "email", "address", "payment"])


def record(shop, path, *flags):
    return json.loads(output("record", shop.url, "--journey", "--ucp", "-o", path, "--format", "json", *flags))


def steps(report):
    checks = [check for check in report["readiness"]["checks"] if check["persona"] == "protocol"]
    return {check["id"].removeprefix("journey."): check for check in checks}


def statuses(report):
    return " ".join(steps(report)[step]["status"] for step in STEPS)


def diff(old, new):
    return json.loads(output("diff", old, new, "--format", "json"))


def test_a_healthy_shop_passes_and_replays_with_no_secret_and_no_noise(shop, tmp_path):
    report = record(shop, tmp_path / "a")
    assert shop.calls == ["search_catalog", "create_cart", "create_checkout", "cancel_checkout", "cancel_cart"]
    assert [check["score"] for check in steps(report).values()] == [100] * 7
    story = f"The protocol persona added Oolong at 8.50 EUR over {shop.binding.upper()}, and opened a checkout."
    assert report["readiness"]["journeys"][-1]["story"] == story
    assert json.loads(output("score", tmp_path / "a", "--format", "json", "--via", "http")) == report

    output("export", tmp_path / "a", "-o", tmp_path / "a.har")
    stored = (tmp_path / "a.har").read_text()
    assert "REDACTED-cart" in stored and not any(secret in stored for secret in shop.issued)

    output("record", shop.url, "--like", tmp_path / "a", "-o", tmp_path / "b")
    again = diff(tmp_path / "a", tmp_path / "b")
    assert (len(shop.calls), again["moves"], again["quiet"]) == (10, [], [])


def test_an_error_under_status_200_fails_the_cart_and_another_price_fails_the_price(shop, tmp_path):
    record(shop, tmp_path / "good")
    shop.cart_error, shop.price = "out_of_stock", 950
    report = record(shop, tmp_path / "bad")
    assert statuses(report) == "pass pass fail pass fail fail fail"
    messages = {
        name: [(own["severity"], own["message"]) for own in step["findings"]] for name, step in steps(report).items()
    }
    assert messages["cart"] == [("high", 'create_cart answers 200 with an error (out_of_stock): "None left."')]
    assert messages["price"] == [("high", "the catalog asks 9.50 EUR, but /products/oolong says 8.50 EUR")]
    assert report["readiness"]["journeys"][-1]["shopSaid"] == "None left."

    moves = {move["id"]: move for move in diff(tmp_path / "good", tmp_path / "bad")["moves"]}
    assert {(move["persona"], move["kind"]) for move in moves.values()} == {("protocol", "regression")}
    assert any("850" in cause["removed"] and "950" in cause["added"] for cause in moves["journey.price"]["causes"])
    assert any("None left." in cause["added"] for cause in moves["journey.cart"]["causes"])


def test_a_checkout_that_needs_credentials_is_skipped(shop, tmp_path):
    shop.checkout_needs_token = True
    report = record(shop, tmp_path / "a")
    assert statuses(report) == "pass pass pass pass pass skipped skipped"
    assert "create_checkout needs credentials" in steps(report)["checkout"]["reason"]


def test_a_sold_out_item_is_not_put_in_a_cart(shop, tmp_path):
    shop.is_available = False
    report = record(shop, tmp_path / "a")
    assert statuses(report) == "pass pass pass pass skipped skipped skipped"
    assert "sold out" in steps(report)["cart"]["reason"]
    assert [finding["severity"] for finding in steps(report)["inventory"]["findings"]] == ["low"]
    assert set(shop.calls) == {"search_catalog"}


def test_a_merchant_with_no_home_page_is_scored_on_its_api(shop, tmp_path):
    shop.has_home = False
    report = record(shop, tmp_path / "a")
    assert statuses(report) == "pass pass pass pass pass pass pass"
    stages = {stage["id"]: stage["score"] for stage in report["readiness"]["stages"]}
    assert (stages["cart"], stages["checkout"], stages["payment"]) == (100, 100, 100)


def test_the_mock_answers_the_calls_of_another_run(shop, tmp_path):
    report = record(shop, tmp_path / "a")
    with serving("serve", tmp_path / "a", "--strict") as mock:
        again = json.loads(output("record", mock, "--journey", "--ucp", "-o", tmp_path / "b", "--format", "json"))
    assert statuses(again) == statuses(report)
    assert again["readiness"]["journeys"] == report["readiness"]["journeys"]

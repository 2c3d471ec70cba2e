"""The console under an operator's own name, in its frame, and behind its proxy."""

import json

import pytest
from playwright.sync_api import expect

from support import Endpoint, Reply
from support.browser import Console, link_token
from support.gateway import PrefixProxy
from support.history import URL

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>'
NAME = "Acme <b>Hooks</b>"


@pytest.fixture(scope="module")
def application():
    """The operator's own site."""
    with Endpoint() as server:
        server.route(Reply(headers={"Content-Type": "image/svg+xml"}, body=LOGO), path="/logo")
        server.route(Reply(body="The application"), path="/home")
        yield server


@pytest.fixture(scope="module")
def branded(api_fleet, application):
    config = {
        "name": NAME,
        "logo": application.url("/logo"),
        "color": "#FD0",
        "returnUrl": application.url("/home"),
        "frameAncestors": [application.url("/"), "self", "https://*.example.com"],
    }
    path = api_fleet.directory / "console.json"
    path.write_text(json.dumps(config), encoding="utf-8-sig")
    return api_fleet.start("api", console_config=path).url


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"name": "a",\n}', "line 2"),
        ({"colour": "#fff"}, "colour"),
        ({"name": "n" * 61}, "name: must be 60 characters at most"),
        ({"color": "red"}, "color: must be a color in hex"),
        ({"logo": "logo.svg"}, "logo: must be an image's URL"),
        ({"returnUrl": "javascript:history.back()"}, "returnUrl: must be a URL"),
        ({"frameAncestors": "https://example.com"}, "frameAncestors: must be"),
        ({"frameAncestors": ["*"]}, "frameAncestors[0]: must be self, or an origin"),
        ({"frameAncestors": ["self", "https://example.com; img-src *"]}, "frameAncestors[1]"),
    ],
)
def test_a_mistake_in_the_file_stops_the_start(api_fleet, tmp_path, config, message):
    path = tmp_path / "console.json"
    path.write_text(config if isinstance(config, str) else json.dumps(config))
    refused = api_fleet.run("api", check=False, console_config=path)
    assert refused.returncode == 2
    assert "HOOKFLEET_CONSOLE_CONFIG" in refused.stderr and message in refused.stderr


def test_the_policy_opens_to_the_logo_and_the_frames_alone(api_fleet, branded, application):
    plain, own = (
        api_fleet.client(url=url).get("/console/").headers["Content-Security-Policy"].split("; ")
        for url in (api_fleet.api_url, branded)
    )
    origin = application.url("")
    assert set(plain) - set(own) == {"img-src 'self'", "frame-ancestors 'none'"}
    assert set(own) - set(plain) == {
        f"img-src 'self' {origin}",
        f"frame-ancestors {origin} 'self' https://*.example.com",
    }


def test_it_takes_the_operators_look_and_works_in_its_frame(
    api_fleet, branded, application, browser
):
    account = api_fleet.account()
    link = f"{branded}/console/#token={link_token(api_fleet, account)}"
    markup = f'<iframe src="{link}" width="1200" height="700"></iframe>'
    host = application.route(Reply(headers={"Content-Type": "text/html"}, body=markup))
    with browser.new_page() as page:
        # As when a browser keeps storage from other sites' frames.
        page.add_init_script(
            """for (const name of ["sessionStorage", "localStorage"])
                Object.defineProperty(window, name, { get() { throw new Error("denied"); } });"""
        )
        page.goto(host.url)
        frame = page.frame_locator("iframe")
        expect(frame.locator(".brand")).to_have_text(NAME)
        expect(frame.locator(".brand img")).to_have_js_property("naturalWidth", 40)
        frame.get_by_role("link", name="New webhook").click()
        create = frame.get_by_role("button", name="Create webhook")
        expect(create).to_have_css("background-color", "rgb(255, 221, 0)")
        expect(create).to_have_css("color", "rgb(0, 0, 0)")
        assert page.frames[1].title() == f"New webhook · {NAME}"
        frame.get_by_role("link", name="Back to 127.0.0.1").click()
        expect(page).to_have_url(application.url("/home"))


def test_a_links_token_leaves_the_address_bar_before_the_brand_has_come(api_fleet, browser):
    with browser.new_page() as page:
        page.route("**/brand.json", lambda call: None)
        page.goto(f"{api_fleet.api_url}/console/#token=secret&to=%2Fevents")
        assert page.evaluate("location.hash") == "#/events"


def test_it_works_behind_nginx_with_https_and_a_prefix(api_fleet, authority, browser, tmp_path):
    account = api_fleet.account()
    with PrefixProxy(tmp_path, authority, "/ops/hooks", api_fleet.api_url) as proxy:
        clipboard = ["clipboard-read", "clipboard-write"]
        origin = proxy.url("/ops/hooks")
        console = Console(browser, origin, ignore_https_errors=True, permissions=clipboard)
        with console.page as page:
            page.goto(f"{origin}/#token={link_token(api_fleet, account)}")
            console.link("New webhook").click()
            console.field("Endpoint URL").fill(URL)
            console.button("Create webhook").click()
            console.button("Copy signing secret").click()
            expect(console.dialog).to_contain_text("Copied the signing secret")
            assert page.evaluate("navigator.clipboard.readText()").startswith("whsec_")
            console.button("Done").click()

            console.link("Settings").click()
            console.field("Description").fill("Through the proxy")
            with page.expect_response(lambda answer: answer.request.method == "PATCH") as saved:
                console.button("Save changes").click()
            assert saved.value.request.headers["if-match"].startswith('W/"')
            assert saved.value.ok
            console.button("Send test").click()
            console.button("Send").click()
            console.link("Open the delivery").click()
            page.reload()
            expect(console.field("Payload text")).to_contain_text("This is a test event")
            assert page.url.startswith(f"{origin}/console/#/webhooks/")
    assert not console.faults

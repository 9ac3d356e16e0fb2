"""The bot inside the app."""

from playwright.sync_api import expect

from tests.app.running import app
from tests.bot.people import Person, heard, wait_until
from tests.bot.stand_in import TOKEN

REDIRECT = """
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL
Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = {0.api!r}, URL({0.socket_url!r})
"""


def test_a_page_connects_the_bot_whose_token_stays_out_of_every_campaign(
    new, discord, screen, gloam, tmp_path
):
    game = new()
    game("add Kira")
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text(REDIRECT.format(discord))
    words, env = ("--folder", tmp_path, "--port", 0), {"PYTHONPATH": str(site)}
    with app(*words, env=env) as (_, said):
        gm = screen(said["link"])
        gm.page.get_by_role("button", name="campaign").first.click()
        gm.go("Players")
        gm.page.get_by_role("link", name="set up Discord").click()
        for token, status in (("wrong.token", "Discord rejected the token"), (TOKEN, "Connected to Discord")):
            gm.page.get_by_label("The bot's token").fill(token)
            with gm.page.expect_navigation():
                gm.page.get_by_role("button", name="Connect", exact=True).click()
            expect(gm.page.locator("#connection")).to_contain_text(status)
        assert "client_id=900" in gm.page.get_by_role("link", name="Add the bot").get_attribute("href")
        gm.check_accessible()
        gm.tap("Show a Discord code")
        Person(discord, 1, "Ana", waits=False)("bind", code=gm.dialog.locator(".once").inner_text())
        wait_until(lambda: "Gloam keeps a campaign" in heard(discord))
        expect(gm.page.locator("#channels")).to_contain_text("1 channel")
        game("do Kira lie")
        wait_until(lambda: "Lying for gain" in heard(discord))
        assert TOKEN not in gm.page.content()
    with app(*words, env=env):
        wait_until(lambda: len(discord.gateway.intents) == 2)
    gloam("backup"), gloam("export", "-o", "all.json")
    holding = [
        path for path in tmp_path.rglob("*.*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]
    assert [(path.name, path.stat().st_mode & 0o077) for path in holding] == [(".gloam-preferences.json", 0)]

"""Judges at their links in real Chromium. With SCREENSHOTS set, pictures go to that folder."""

import asyncio
import os
from pathlib import Path

import pytest
from playwright.async_api import async_playwright
from yarl import URL

import adjudica
from adjudica.session.ledger import Ledger
from adjudica.tasks.kinds import open_session
from tests.support.kills import new_command
from tests.support.serving import Line, Page, Served, eventually
from tests.support.sessions import event_session, role_event, role_session, word
from tests.support.tasks import TASKS

pytestmark = pytest.mark.usefixtures("cli")


@pytest.fixture
async def visit(chromium):
    """Open a link in a new tab, and wait for some text. No tab may load from elsewhere."""
    tabs = {}

    async def opened(link, ready):
        tab = Page(await browser.new_page(viewport={"width": 900, "height": 520}))
        tabs[tab] = URL(link).port
        await tab.page.goto(link)
        await tab.wait_for(ready)
        return tab

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        yield opened
    for tab, port in tabs.items():
        assert {(url.host, url.port) for url in map(URL, tab.requests)} == {("127.0.0.1", port)}
        assert tab.errors == []


async def photograph(tab, name):
    if folder := os.environ.get("SCREENSHOTS"):
        await asyncio.sleep(0.5)
        await tab.page.screenshot(path=Path(folder, f"{name}.png"))


def new_session(cli, tmp_path, task):
    cli(*new_command(TASKS[task], tmp_path / "s", 2, ["ann"]))
    return open_session(tmp_path / "s")


async def test_two_judges_work_at_once_one_reloads_and_the_report_has_it_all(visit, tmp_path):
    events = [role_event(number, 3) for number in range(6)]
    session = role_session(tmp_path / "s", events, judges=("ann", "bob"), double=1.0)

    async def work(tab, keys, first=0):
        for number, key in enumerate(keys, first):
            await tab.wait_for(word(number))
            await tab.press(key)

    async def work_and_reload(tab):
        await work(tab, "yn2")
        await tab.wait_for("Marked wrong: 2")
        await tab.reload()
        await tab.wait_for("what you had begun")
        await photograph(tab, "reloaded")
        await work(tab, ["Enter", *"yyy"], first=2)

    with Served(session.path) as served:
        ann, bob = [await visit(link, word(0)) for link in served.links.values()]
        await asyncio.gather(work_and_reload(ann), work(bob, "ynyyyn"))
        for tab in ann, bob:
            await tab.wait_for("All done: 6 items")
    rows = adjudica.export(session.path, "decisions")
    wrong = {(row["judge"], row["item"]) for row in rows if row["verdict"] != "correct"}
    assert len(rows) == 12
    assert wrong == {("ann", "i1"), ("ann", "i2"), ("bob", "i1"), ("bob", "i5")}
    assert Ledger(session).answer("i2", "ann").wrong_arguments == (2,)
    judges = adjudica.report(session.path)["progress"]["judges"]
    assert {name: judges[name]["decided"] for name in judges} == {"ann": 6, "bob": 6}


async def test_a_slow_line_a_cut_one_and_a_second_tab_lose_nothing(visit, tmp_path, cli):
    session = event_session(tmp_path / "s", 20)
    with Served(session.path) as served:
        async with Line(served.links["ann"]) as line:
            tab = await visit(line.link, word(0))
            await tab.press(*"yl")
            await tab.wait_for(word(2))
            await asyncio.sleep(0.5)
            line.flowing.clear()
            await tab.press(*"yy")
            await tab.wait_for_notice("The line is slow")
            await photograph(tab, "slow")
            await tab.press(*"yy")  # As a judge would who thought that the keys were lost.
            line.flowing.set()
            await tab.wait_for("2 keys ignored")
            await tab.wait_for(word(4))
            line.cut()
            await tab.wait_for_notice("The connection is lost")
            await photograph(tab, "lost")
            await tab.wait_for(word(4))
            second = await visit(served.links["ann"], word(4))
            await tab.wait_for_notice("open in another tab")
            await photograph(tab, "moved")
            await second.press("y")
            await second.wait_for(word(5))
            await tab.page.get_by_role("button").click()
            await tab.wait_for(word(5))
            cli("team", "revoke", session.path, "ann")
            await tab.wait_for_notice("no longer works")
            await eventually(lambda: served.judge_processes == [])
    assert Ledger(session).decided_by("ann") == {"i0", "i2", "i3", "i4"}


async def test_a_held_key_saves_once(visit, tmp_path):
    session = event_session(tmp_path / "s", 20)
    with Served(session.path) as served:
        tab = await visit(served.links["ann"], word(0))
        await asyncio.sleep(0.3)
        devtools = await tab.page.context.new_cdp_session(tab.page)
        start = await tab.page.evaluate("Date.now() / 1000")
        for repeat in range(12):
            key = {"type": "keyDown", "key": "y", "text": "y", "windowsVirtualKeyCode": 89}
            await devtools.send("Input.dispatchKeyEvent", key | {"timestamp": start + repeat / 30})
        await tab.wait_for("11 keys ignored")
    assert Ledger(session).decided_by("ann") == {"i0"}


async def test_the_browsers_keys_copy_and_paste(visit, tmp_path):
    session = event_session(tmp_path / "s", 2)
    with Served(session.path) as served:
        tab = await visit(served.links["ann"], word(0))
        await tab.page.keyboard.down("Shift")
        await tab.drag("Military", "(Peru)")
        await tab.page.keyboard.up("Shift")
        await tab.press("Control+c", "c")
        await tab.wait_for("Your note")
        await tab.press("Control+v")
        await tab.page.keyboard.insert_text("или 軍")
        await tab.press("Enter")
        await tab.wait_for("“Military")
    assert Ledger(session).answer("i0", "ann").note == "Military или 軍"


async def test_keys_work_after_a_click_beside_the_terminal(visit, tmp_path):
    session = event_session(tmp_path / "s", 2)
    with Served(session.path) as served:
        tab = await visit(served.links["ann"], word(0))
        box = await tab.page.locator(".xterm").bounding_box()
        await tab.page.mouse.click(20, box["y"] + box["height"] + 2)
        await tab.press("y")
        await tab.wait_for(word(1))


async def test_curating_with_the_mouse_and_the_keys(visit, cli, tmp_path):
    session = new_session(cli, tmp_path, "curation")
    with Served(session.path) as served:
        tab = await visit(served.links["ann"], "0/2")
        await photograph(tab, "curation")
        await tab.click("1  [")
        await tab.wait_for("1/2")
        await tab.click("e edit")
        await tab.wait_for("x drop")
        await tab.drag("at dawn", "dawn")
        await tab.wait_for("╚PER══╝")
        await tab.reload()
        await tab.wait_for("what you had begun")
        await photograph(tab, "curation-editor")
        await tab.press("Enter")
        await tab.wait_for("All done")
    spans = adjudica.export(session.path, "corpus", output=tmp_path / "gold.jsonl")
    assert [span["text"] for span in spans].count("at dawn") == 1
    assert len(spans) == 3


async def test_coding_with_the_mouse_and_the_keys(visit, cli, tmp_path):
    session = new_session(cli, tmp_path, "coding")
    with Served(session.path) as served:
        tab = await visit(served.links["ann"], "0/2")
        await tab.click("add an event")
        await tab.press(*"artillery", pause=0.03)
        await tab.wait_for("artillery▏")
        await photograph(tab, "coding-search")
        await tab.click("194")
        await tab.click("Rebels")
        await tab.click("take the words")
        await tab.drag("town", "dawn")
        await photograph(tab, "coding")
        await tab.click("enter save")
        await tab.wait_for("Saved as event 1")
        await tab.click("d done")
        await tab.wait_for("1/2")
    [document] = adjudica.export(session.path, "events", judge="ann")
    [event] = document["events"]
    assert event["type"] == "194"
    target = document["text"].removeprefix("Rebels shelled ").removesuffix(".")
    assert [argument["text"] for argument in event["arguments"]] == ["Rebels", target]

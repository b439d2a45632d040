"""`adjudica serve` on loopback: who gets in, what they reach, and what outlasts a connection."""

import asyncio
import os
import signal
import socket
import ssl
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import aiohttp
import pytest
import trustme
from yarl import URL

from adjudica.session.judge_links import issue_secrets, links_folder
from adjudica.session.judging.desk import Desk
from adjudica.session.ledger import Ledger
from adjudica_tui.serving import server
from adjudica_tui.serving.address import Address
from tests.support.serving import Served, connect, eventually
from tests.support.sessions import SYSTEMS, event_session, role_event, role_session, word

pytestmark = pytest.mark.usefixtures("cli")
BOB = word(10)
"""The first item of the second judge."""


@pytest.fixture
def session(tmp_path):
    return event_session(tmp_path / "s", 20, judges=("ann", "bob"), strata=2)


@pytest.fixture
def served(session):
    with Served(session.path) as running:
        yield running


def decided(session, judge="ann"):
    return len(Ledger(session).decided_by(judge))


async def fetch(url, **options):
    async with aiohttp.ClientSession() as http, http.get(url, **options) as response:
        return response.status, await response.text(errors="replace")


async def is_refused(link, **options):
    try:
        async with connect(link, **options):
            return False
    except aiohttp.WSServerHandshakeError as error:
        return error.status == 403


def is_running(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and ") Z " not in status.read_text()


async def test_a_link_opens_its_own_judge_whatever_else_is_asked_for(session, served):
    assert [*served.links] == ["ann", "bob"]
    async with connect(served.links["bob"], BOB, params={"as": "ann", "judge": "ann"}) as bob:
        await bob.press("\x12")  # The key to the dashboard.
        await bob.press("\x10")  # Textual's own key to its commands.
        await bob.press("y", typed=100)
        await bob.wait_for("Saved: correct")
        await bob.press("?", typed=101)
        await bob.wait_for("Help")
        await bob.press("\x1b[F", typed=102)
        await bob.wait_for("f9  light or dark")
    shown = bob.screen.output.decode()
    assert not [name for name in (*SYSTEMS, "ann", word(0), "supervisor's desk") if name in shown]
    assert (decided(session), decided(session, "bob")) == (0, 1)
    assert not [*session.journals.glob("supervisor*")]


async def test_every_refusal_reads_the_same_and_no_link_is_logged(served):
    link = URL(served.links["ann"])
    secret, root = link.name, str(link.parent).rstrip("/")
    wrong = ["", "ann", secret[:-1], secret + "0", secret.upper(), "é", "%ff", "0" * len(secret)]
    wrong += [f"{secret}/{path}" for path in ("session.json", "download/x", "ws/x")]
    wrong += ["static/", "static/page.html", "static/..%2Fserver.py", "ws", "download/x"]
    answers = {await fetch(URL(f"{root}/{path}", encoded=path != "é")) for path in wrong}
    assert answers == {(403, "This link does not work. Ask your supervisor for yours.\n")}
    assert await is_refused(f"{root}/{secret[:-1]}")
    with socket.create_connection((link.host, link.port)) as malformed:
        malformed.sendall(f"GET /{secret} HTTP/9 now\r\n\r\n".encode())
        assert b" 400 " in malformed.recv(100)
    assert served.judge_processes == []
    assert served.stop() == 0
    assert "".join(served.printed).count(secret) == 1
    assert len(served.printed) == 4


async def test_the_page_names_nobody_and_may_load_nothing_from_elsewhere(served):
    async with aiohttp.ClientSession() as http:
        pages = [await http.get(link + end) for link in served.links.values() for end in ("", "/")]
        [text] = {await page.text() for page in pages}
    assert "//" not in text
    assert pages[0].headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert pages[0].headers["Referrer-Policy"] == "no-referrer"
    assert pages[0].headers["Cache-Control"] == "no-store"


async def test_a_foreign_page_is_refused_even_with_the_link(served):
    link = URL(served.links["ann"])
    other_port = str(link.with_port(link.port + 1).origin())
    for origin in ("https://example.org", "null", "", "http://[", other_port):
        assert await is_refused(link, headers={"Origin": origin}), origin
    renamed = {"Origin": "http://example.org", "Host": "example.org"}
    assert await is_refused(link, headers=renamed)
    assert served.judge_processes == []
    tunnel = {"Origin": "http://localhost:9000", "Host": "localhost:9000"}
    assert not await is_refused(link, headers=tunnel)


async def test_revoking_takes_effect_at_once_and_a_new_link_follows(cli, session, served):
    old = dict(served.links)
    async with connect(old["ann"], word(0)) as ann, connect(old["bob"], BOB) as bob:
        await ann.press("y", typed=100)
        await ann.wait_for(word(1))
        assert "ann no longer works" in cli("team", "revoke", session.path, "ANN").out
        await ann.press("y", typed=101)
        assert await is_refused(old["ann"])
        assert (await fetch(old["ann"]))[0] == 403
        await ann.closed
        assert "no longer works" in ann.reason
        await bob.press("y", typed=100)
        await bob.wait_for("Saved")
        cli("team", "revoke", session.path, "bob")
        await bob.closed
    assert decided(session) == 1
    await eventually(lambda: not set(old.values()) & set(served.links.values()))
    async with connect(served.links["ann"], word(1)):
        assert await is_refused(old["ann"])


async def test_links_last_across_restarts_and_a_new_judge_gets_one(cli, session, served):
    cli("team", "add", session.path, "cy")
    cli("team", "add", session.path, "model", "--machine")
    served.wait_for("cy  ")
    assert served.stop(signal.SIGTERM) == 0
    with Served(session.path, port=URL(served.links["ann"]).port) as again:
        assert again.links == served.links
        assert [*again.links] == ["ann", "bob", "cy"]


def test_links_stay_with_the_key(cli, session, tmp_path):
    secrets = issue_secrets(session)
    assert {stat.S_IMODE(path.stat().st_mode) for path in links_folder(session).iterdir()} == {
        0o600
    }
    cli("check", session.path)
    cli("pack", session.path, "--judge", "ann", "-o", "packet")
    cli("export", session.path, "archive", "-o", "all.zip")
    zipfile.ZipFile("all.zip").extractall("all")
    files = [p for name in ("packet", "all") for p in Path(name).rglob("*") if p.is_file()]
    assert not [
        p for p in files for secret in secrets.values() if secret.encode() in p.read_bytes()
    ]
    assert "holds no key" in cli("serve", "packet", expect=1).err
    assert "Its judges are ann, bob" in cli("team", "revoke", session.path, "cy", expect=1).err


def test_a_link_that_was_cut_short_is_replaced(session):
    old = issue_secrets(session)
    (links_folder(session) / "judge-ann.txt").write_text(old["ann"][:2])
    new = issue_secrets(session)
    assert (len(new["ann"]), new["bob"]) == (40, old["bob"])


async def test_names_and_paths_reach_no_shell_and_no_local_module_is_imported(tmp_path):
    name = "-x'; touch a $(touch b)"
    session = event_session(tmp_path / "s `touch c`", 3, judges=(name,))
    (tmp_path / "textual.py").write_text("open('d', 'w')")
    with Served(session.path) as served:
        async with connect(served.links[name], word(0)) as judge:
            await judge.press("y", typed=100)
            await judge.wait_for(word(1))
            [process] = served.judge_processes
            seen = [Path(f"/proc/{process}/{part}").read_text() for part in ("cmdline", "environ")]
    assert URL(served.links[name]).name not in "".join(seen)
    assert not [*tmp_path.glob("[abcd]")]


async def test_keys_sent_as_the_line_drops_count_and_the_judge_is_back_on_their_item(
    session, served
):
    async with connect(served.links["ann"], word(0)) as first:
        for second, key in enumerate("lyyl", 100):
            await first.press(key, typed=second)
    async with connect(served.links["ann"], "q quit") as again:
        assert word(4) in again.screen.text
        await again.press("q", typed=100)
        await again.closed
    async with connect(served.links["ann"], "q quit") as next_day:
        assert word(0) in next_day.screen.text
    assert decided(session) == 2
    await eventually(lambda: served.judge_processes == [])


async def test_a_second_tab_takes_over_with_what_was_begun(tmp_path):
    session = role_session(tmp_path / "s", [role_event(n, 3) for n in range(3)])
    with Served(session.path) as served:
        link = served.links["ann"]
        async with connect(link, word(0)) as first:
            await first.press("2", typed=100)
            await first.wait_for("Marked wrong: 2")
            async with connect(link), connect(link), connect(link, "what you had begun") as last:
                await first.closed
                assert "another tab" in first.reason
                assert len(served.judge_processes) == 1
                await last.press("\r", typed=100)
                await last.wait_for(word(1))
    assert Ledger(session).answer("i0", "ann").wrong_arguments == (2,)


async def test_keys_are_timed_by_when_they_were_typed(session, served):
    async with connect(served.links["ann"], word(0)) as ann:
        for second in (100, 100.3, 100.6, 100.9):
            await ann.press("y", typed=second)
        await ann.wait_for(word(4))
        # A held key, whose repeats a slow line lets through one by one.
        for repeat in range(6):
            await ann.press("y", typed=110 + repeat / 30)
            await asyncio.sleep(0.2)
        await ann.wait_for("5 keys ignored")
    assert decided(session) == 5


async def test_keys_typed_before_the_first_item_is_drawn_decide_nothing(session, served):
    async with connect(served.links["ann"], word(0)) as ann:
        for second in (-0.9, -0.6, -0.3):
            await ann.press("y", typed=second)
        await ann.wait_for("3 keys ignored")
    assert decided(session) == 0


async def test_trouble_with_a_file_is_named_to_the_supervisor_and_not_to_the_judge(session, served):
    async with connect(served.links["ann"], word(0)) as ann:
        (journal := session.path / "journals/judge-ann.jsonl").unlink()
        await ann.press("y", typed=100)
        await ann.wait_for("Not saved. A file on the server")
        assert str(session.path.parent)[:12] not in ann.screen.text
    served.wait_for(f"ann cannot go on. {journal}")


async def test_odd_messages_end_nothing(served):
    async with connect(served.links["ann"], word(0), params={"width": "x"}) as ann:
        for odd in ("{", "[]", '["stdin"]', '["stdin", "\\ud800"]', '["resize", 1]', '["quit"]'):
            await ann.socket.send_str(odd)
        await ann.socket.send_json(["stdin", "?", 10**400])
        await ann.socket.send_json(["resize", {"width": 10**9, "height": 10**9}])
        await ann.socket.send_json(["resize", {"width": 80, "height": 24}])
        await ann.press("y", typed=100)
        await ann.wait_for(word(1))


async def test_a_judge_is_told_why_their_work_does_not_open_or_has_closed(session, served):
    with Desk(session, "ann"):
        async with connect(served.links["ann"]) as ann:
            await ann.closed
    assert "open in a terminal" in ann.reason
    async with connect(served.links["ann"], word(0)) as ann:
        await ann.press("q", typed=100)
        await ann.closed
    assert "You can close this tab" in ann.reason
    (session.batches[0] / "items.json").write_text("damaged")
    async with connect(served.links["ann"]) as ann:
        await ann.closed
    assert ("Tell your supervisor" in ann.reason, ann.screen.output) == (True, b"")
    served.wait_for("ann cannot go on")
    served.stop()
    assert "items.json: is damaged" in "".join(served.printed)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
async def test_processes_end_with_the_server(session, served, how):
    async with connect(served.links["ann"], word(0)) as ann:
        await ann.press("y", typed=100)
        await ann.wait_for(word(1))
        [process] = served.judge_processes
        os.kill(served.process.pid, how)
        await eventually(lambda: not is_running(process))
    with Desk(session, "ann") as desk:
        assert desk.left == 9


async def test_no_more_judges_than_the_limit_are_let_in(session, monkeypatch):
    monkeypatch.setattr(server, "SERVED_JUDGES", 1)
    running = server.JudgeServer(session, Address(port=0))
    await running.start()
    links = running.links()
    async with connect(links["ann"], word(0)), connect(links["bob"]) as bob:
        await bob.closed
        assert ("full" in bob.reason, running.connected) == (True, ["ann"])
        await running.stop()
    assert running.connected == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "0.0.0.0"], "unencrypted"),
        (["--host", ""], "unencrypted"),
        (["--host", "localhost.example.org"], "unencrypted"),
        (["--host", "::", "--public-url", "http://example.org"], "an https address"),
        (["--public-url", "example.org"], "an https address"),
        (["--cert", "a.pem"], "go together"),
        (["--cert", "a.pem", "--key", "a.pem"], "a.pem: cannot read it"),
        (["--cert", "s/session.json", "--key", "s/session.json"], "not a certificate"),
    ],
)
def test_an_unsafe_address_is_refused_before_anything_listens(cli, session, options, message):
    assert message in cli("serve", session.path, *options, expect=1).err


def test_a_port_that_is_taken_is_named(cli, session, served):
    port = URL(served.links["ann"]).port
    assert f"port {port}: Address already in use" in cli("serve", "s", "--port", port, expect=1).err


async def test_with_a_certificate_the_links_are_https(session):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path("cert.pem")
    certificate.private_key_pem.write_to_path("key.pem")
    with Served(session.path, "--cert", "cert.pem", "--key", "key.pem") as served:
        link = URL(served.links["ann"])
        async with connect(link, word(0), ssl=trusting, origin=str(link.origin())):
            assert link.scheme == "https"


@pytest.mark.parametrize("prefix", ["", "/judging"])
async def test_behind_a_proxy_that_strips_its_path_or_not(session, prefix):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with Served(session.path, "--public-url", "https://example.org/judging/", port=port) as served:
        public = URL(served.links["ann"])
        assert str(public.parent) == "https://example.org/judging"
        link = f"http://127.0.0.1:{port}{prefix}/{public.name}"
        async with connect(link, word(0), origin="https://example.org"):
            assert await is_refused(link, origin="http://example.org")


def test_no_other_command_loads_the_server():
    code = "import sys, adjudica_tui.cli, adjudica_tui.app, adjudica_tui.screens.home.start\n"
    code += "import adjudica_tui.screens.dashboard\n"
    code += "sys.exit('aiohttp' in sys.modules or 'textual_serve' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

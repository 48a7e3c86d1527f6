"""Recordings and modes on a real server."""

from bkstealth.scenarios.stepped import stepped_server
from bkstealth.server.recording.reader import Recording
from bkstealth.server.recording.verify import first_difference


async def test_a_live_duel_with_a_drop_and_a_reload_verifies_and_holds_no_secret(tmp_path):
    config, path = tmp_path / "config.toml", tmp_path / "live.rec"
    config.write_text("")
    options = {"scenario": "duel", "config_file": config, "password": "open-sesame"}
    async with stepped_server(record=path, **options) as server:
        await server.step(5)
        assert server.world.mode.phase == "waiting"
        alice = await server.connect("alice", operator=True)
        bob = await server.connect("bob")
        alice.hold("sneak")
        await server.step(20)
        assert (alice.me.alive, bob.me.alive) == (True, False)
        assert [event["type"] for event in bob.all_events].count("queued") == 1

        config.write_text("meter.fill_dark = 9")
        assert (await alice.command("/reload"))["ok"]
        await server.step(20)
        assert server.world.config.meter.fill_dark == 9
        secrets = ["open-sesame", server.operator_token, alice.welcome.token or "no token"]
        await alice.command("/kill alice")
        server.clients.remove(alice)
        await alice.close()
        await server.step(210)
        assert bob.me.alive
        last_hud = bob.hud

    recording = Recording(path)
    assert (recording.last_tick, recording.names) == (255, ["rival", "alice", "bob"])
    assert first_difference(recording) is None
    huds = [message["hud"] for message in recording.messages("bob", 255) if "hud" in message]
    assert huds[-1]["light"] == last_hud.light
    contents = repr((recording.header, list(recording.entries())))
    assert not any(secret in contents for secret in secrets)

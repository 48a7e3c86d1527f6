import pytest

from bkstealth.clients import Appeared, Chat, Cue, Heard, Hurt, Strike, Vanished
from bkstealth.server.world.setup import Kit
from support.bots import inline, perform, run_bots
from support.worlds import Game, dummy, player


def facing_a_zombie(distance=2.5, **kit):
    return Game(player("alice", 8.5, 4.5, **kit), dummy("z", 8.5, 4.5 + distance), rules="bk")


def test_what_a_bot_does_after_tick_n_acts_in_the_next():
    async def play(bot):
        seen = bot.now
        bot.hold("sneak")
        before = bot.me.crouching
        await bot.tick()
        return before, bot.me.crouching, bot.now - seen

    assert perform(facing_a_zombie(), play) == (False, True, 1)


def test_an_opener_from_stealth_4_is_a_crit_of_2_8():
    async def play(bot):
        bot.hold("sneak")
        await bot.until(lambda: bot.hud.tier == 4)
        return await bot.strike(bot.nearest_enemy())

    game = Game(player("alice", 8.5, 4.5, yaw=120), dummy("z", 8.5, 7.5), rules="bk")
    strike = perform(game, play)
    assert strike
    assert (strike.crit, strike.victim.type) == (pytest.approx(2.8), "zombie")


def test_strikes_wait_for_a_full_charge():
    async def play(bot):
        cow = bot.find("iron_golem")
        return [((await bot.strike(cow)).damage, bot.now) for _ in range(3)]

    golem = dummy("g", 8.5, 7.0, type="iron_golem")
    game = Game(player("alice", 8.5, 4.5, weapon="iron_sword"), golem, rules="bk")
    assert perform(game, play) == [(6, 2), (6, 14), (6, 26)]


def test_a_jump_strike_lands_while_falling_even_at_a_sprint():
    async def play(bot):
        bot.hold("sprint", "forward")
        return await bot.strike(bot.nearest_enemy(), jump=True), bot.held

    strike, held = perform(facing_a_zombie(4, weapon="iron_sword"), play)
    assert (strike.jump, strike.crit) == (True, pytest.approx(1.39))
    assert held == {"sprint", "forward"}


def test_a_strike_out_of_reach_is_refused_with_the_distance():
    strike = perform(facing_a_zombie(6), lambda bot: bot.strike(bot.nearest_enemy()))
    assert not strike
    assert (strike.result, strike.reason) == ("refused", "it is out of reach, 6.0 blocks away")


def test_the_servers_refusals_come_back_as_reasons():
    assert "nothing to use" in perform(facing_a_zombie(), lambda bot: bot.use()).reason


def test_use_raises_the_shield():
    async def play(bot):
        return await bot.race(bot.use(20), bot.until(lambda: bot.me.blocking)), bot.held

    assert perform(facing_a_zombie(offhand="shield"), play) == ((1, True), set())


@pytest.mark.parametrize("distance", [4, 15, 28])
def test_an_arrow_allows_for_drop(distance):
    async def play(bot):
        assert await bot.shoot(bot.nearest_enemy())
        return bot.events_of(Strike) or [await bot.next_event(Strike, timeout=40)]

    (strike,) = perform(facing_a_zombie(distance, weapon="iron_sword", hotbar=("bow",)), play)
    assert (strike.result, strike.cause) == ("hit", "arrow")


def test_an_arrow_leads_a_runner():
    async def shoot(bot):
        await bot.shoot(bot.find("bob"))
        return await bot.next_event(Strike, timeout=40)

    async def run(bot):
        bot.hold("forward", "sprint")

    game = Game(player("alice", 4.5, 14.5, weapon="bow"), player("bob", 20.5, 4.5))
    assert perform(game, shoot, bob=run).victim.name == "bob"


def test_an_interrupted_shot_keeps_its_arrow():
    async def play(bot):
        await bot.timeout(10, bot.shoot(bot.nearest_enemy()))
        await bot.tick(2)
        return bot.status.arrows

    assert perform(facing_a_zombie(10, weapon="iron_sword", hotbar=("bow",)), play) == 64


@pytest.mark.parametrize(
    ("kit", "reason"), [(Kit(), "you have no bow"), (Kit("bow", arrows=0), "you have no arrows")]
)
def test_shooting_says_what_is_missing(kit, reason):
    assert perform(facing_a_zombie(kit=kit), lambda bot: bot.shoot((1, 1, 1))).reason == reason


def test_a_spell_is_cast_at_its_target():
    async def play(bot):
        zombie = bot.nearest_enemy()
        assert await bot.cast("sleep", zombie)
        return await bot.until(lambda: zombie.effect, timeout=40)

    game = Game(player("alice", 8.5, 4.5, yaw=90, hotbar=("spell_sleep",)), dummy("z", 8.5, 12.5))
    assert perform(game, play) == "sleep"


def test_a_command_returns_its_reply_one_tick_later():
    async def play(bot):
        added = await bot.command("/bkstealth add BOB")
        listed = await bot.command("/bkstealth list")
        return added.ok, listed.data, bot.now, bot.nearest_enemy()

    game = Game(player("alice", 8.5, 4.5), player("bob", 8.5, 9.5))
    assert perform(game, play) == (True, ["bob"], 3, None)


def test_a_bot_has_no_operator_rights():
    assert not perform(facing_a_zombie(), lambda bot: bot.command("/kill z")).ok


def test_race_stops_the_losers_and_timeout_gives_none():
    async def play(bot):
        first = await bot.race(bot.goto((40, 1, 40)), bot.tick(5), bot.tick(5))
        at = bot.now
        late = await bot.timeout(3, bot.until(lambda: False))
        early = await bot.timeout(30, bot.until(lambda: bot.now == 12 and "twelve"))
        return first, at, bot.held, late, early

    assert perform(facing_a_zombie(), play) == ((1, None), 6, set(), None, "twelve")


def test_a_loop_of_waits_that_are_already_over_still_lets_time_pass():
    async def play(bot):
        while bot.now < 5:
            await bot.until(lambda: True)
            await bot.goto(bot.me.pos)
        return bot.now

    assert perform(facing_a_zombie(), play) == 5


def test_events_tell_what_appears_is_heard_hurts_and_vanishes():
    seen = []

    async def watch(bot):
        bot.on(Appeared, Vanished, Heard, Hurt, Chat, Cue)(seen.append)
        await bot.next_event(Vanished)

    async def visit(bot):
        await bot.goto((10.5, 1, 6.5))
        await bot.strike(bot.find("alice"))
        await bot.command("bye")
        await bot.goto((15.5, 1, 4.5))

    screen = [("stone", (12, 1, 0), (12, 3, 9))]
    game = Game(player("alice", 8.5, 6.5), player("bob", 15.5, 4.5), fills=screen)
    perform(game, watch, bob=visit)
    first = {type(event): event for event in reversed(seen)}
    assert first[Appeared].entity.name == first[Vanished].entity.name == "bob"
    assert first[Heard].kind == "walk"
    assert (first[Hurt].attacker.name, first[Hurt].damage) == ("bob", 1)
    assert first[Chat] == Chat("bob", "bye")


def test_footsteps_behind_a_wall_give_a_clue_on_that_side():
    async def listen(bot):
        return await bot.until(lambda: bot.clue)

    async def run(bot):
        bot.hold("forward", "sprint")

    wall = [("stone", (12, 1, 0), (12, 3, 47))]
    game = Game(player("alice", 8.5, 6.5), player("bob", 17.5, 4.5), fills=wall)
    clue = perform(game, listen, bob=run)
    assert clue.source == "sound"
    assert clue.pos.x > 12


def test_teammates_and_harmless_mobs_are_not_enemies():
    async def play(bot):
        return [e.name or e.type for e in bot.enemies()], [e.name for e in bot.teammates()]

    game = Game(
        player("alice", 8.5, 4.5, team="red"),
        player("mate", 8.5, 6.5, team="red"),
        player("foe", 8.5, 12.5, team="blue"),
        dummy(None, 10.5, 8.5, type="cow"),
        dummy(None, 6.5, 8.5),
    )
    assert perform(game, play) == (["zombie", "foe"], ["mate"])


def test_random_depends_on_the_seed_and_the_name():
    async def roll(bot):
        return bot.random.random()

    def rolled(name, seed):
        return perform(Game(player(name, 8.5, 4.5), seed=seed), roll, name=name)

    assert rolled("alice", 1) == rolled("alice", 1)
    assert len({rolled("alice", 1), rolled("alice", 2), rolled("bob", 1)}) == 3


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda bot: bot.hold("snek"), "Did you mean 'sneak'?"),
        (lambda bot: bot.look(float("nan")), "finite"),
        (lambda bot: bot.select(9), "0 to 8"),
        (lambda bot: bot.goto(None), "an entity or a point"),
        (lambda bot: bot.strike(None), "needs an entity"),
        (lambda bot: bot.until(True), "needs a function"),
    ],
)
def test_misuse_is_explained(misuse, message):
    async def play(bot):
        await misuse(bot)

    (forfeit,) = run_bots(facing_a_zombie(), {"alice": inline(play)}, 3)
    assert message in forfeit.traceback

"""Keeps its post. It sweeps its gaze, turns to noises, and stares at whoever it sees.

Its stare drains a hider's meter. It strikes only those who come within reach.
"""

from bkstealth.clients import Bot, Entity

SWEEP_DEGREES_PER_TICK = 3.0


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        post, round_number = bot.me.pos, bot.score.get("round")
        while bot.me.alive and bot.score.get("round") == round_number:
            if enemy := bot.nearest_enemy():
                await confront(bot, enemy)
            elif 2 < bot.distance_to(post) < 12:
                if not await bot.goto(post, until=bot.nearest_enemy):
                    await bot.tick()
            else:
                await keep_watch(bot)


async def confront(bot: Bot, enemy: Entity) -> None:
    bot.look_at(enemy)
    if bot.in_reach(enemy):
        await bot.strike(enemy, jump=bot.me.charge < 1)
    else:
        await bot.tick()


async def keep_watch(bot: Bot) -> None:
    if bot.clue and bot.now - bot.clue.tick < 60:
        bot.look(bot.bearing_to(bot.clue.pos))
    else:
        bot.turn(SWEEP_DEGREES_PER_TICK)
    await bot.tick()

"""Shoots from hiding, moves after each shot, and draws its sword when cornered or out of arrows."""

from bkstealth.clients import Bot, Entity

TOO_CLOSE_BLOCKS = 4.5


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        enemy = bot.nearest_enemy()
        if enemy is None:
            await lurk(bot)
        elif bot.has("bow") and bot.status.arrows and bot.distance_to(enemy) > TOO_CLOSE_BLOCKS:
            await snipe(bot, enemy)
        else:
            bot.select("sword")
            bot.hold("sprint")
            await bot.engage(enemy)


async def lurk(bot: Bot) -> None:
    """Fill the meter, then creep on until something is in view."""
    bot.hold("sneak")
    await bot.until(lambda: bot.hud.tier == 4 or bot.nearest_enemy(), timeout=400)
    spot = bot.clue.pos if bot.clue else bot.dark_spot(20)
    await bot.timeout(100, bot.goto(spot, within=1.2, prefer_dark=True, until=bot.nearest_enemy))


async def snipe(bot: Bot, enemy: Entity) -> None:
    bot.hold("sneak")
    cornered = bot.until(lambda: bot.distance_to(enemy) < TOO_CLOSE_BLOCKS and bot.me.draw < 0.6)
    await bot.race(bot.shoot(enemy), cornered)

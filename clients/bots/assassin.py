"""Hides in the dark, lets its enemy come or creeps up on them, and opens with a stealth crit."""

from bkstealth.clients import Bot, Entity


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        enemy = bot.nearest_enemy()
        if enemy and (bot.hud.tier > 0 or bot.distance_to(enemy) < 8):
            await attack(bot, enemy)
        elif bot.hud.tier < 4:
            await hide(bot)
        else:
            await stalk(bot)


async def hide(bot: Bot) -> None:
    """Get into shadow, then keep still, which fills the meter twice as fast."""
    if bot.hud.tier == 0 and bot.light_at(spot := bot.dark_spot(6)) < bot.hud.light - 3:
        bot.hold()
        await bot.goto(spot, prefer_dark=True, until=bot.nearest_enemy)
    bot.hold("sneak")
    await bot.tick()
    await bot.until(lambda: bot.hud.tier == 4 or bot.nearest_enemy(), timeout=60)


async def stalk(bot: Bot) -> None:
    """Creep through shadow, towards the latest clue if there is one."""
    clue = bot.clue
    bot.hold("sneak")
    spot = clue.pos if clue else bot.dark_spot(20)
    await bot.goto(
        spot,
        within=1.2,
        prefer_dark=True,
        until=lambda: bot.nearest_enemy() or bot.clue is not clue,
    )


async def attack(bot: Bot, enemy: Entity) -> None:
    if bot.in_reach(enemy):
        await bot.strike(enemy, jump=bot.hud.tier < 2 and bot.me.charge < 1)
        return
    bot.hold("sprint" if bot.distance_to(enemy) < 6 else "sneak")
    await bot.timeout(5, bot.goto(enemy, within=1.0, until=lambda: bot.in_reach(enemy)))

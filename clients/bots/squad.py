"""A team player. It lists each teammate as an ally, so that they can hide side by side."""

from bkstealth.clients import Bot


async def play(bot: Bot) -> None:
    greeted: set[str | None] = set()
    while True:
        await bot.until(lambda: bot.me.alive)
        for mate in bot.teammates():
            if mate.name not in greeted:
                greeted.add(mate.name)
                await bot.command(f"/bkstealth add {mate.name}")
        if enemies := [enemy for enemy in bot.enemies() if bot.distance_to(enemy) < 7]:
            bot.hold("sprint")
            await bot.engage(min(enemies, key=lambda enemy: enemy.health))
        else:
            bot.hold("sneak")
            await bot.race(advance(bot), bot.until(lambda: threatened(bot), timeout=60))


def threatened(bot: Bot) -> bool:
    enemy = bot.nearest_enemy()
    return enemy is not None and bot.distance_to(enemy) < 7


async def advance(bot: Bot) -> None:
    """Fill the meter, then creep forward together behind the first of the team by name."""
    await bot.until(lambda: bot.hud.tier == 4 or bot.hud.watched)
    leader = min(bot.teammates(), key=lambda mate: mate.name or "", default=None)
    if enemy := bot.nearest_enemy():
        await bot.goto(enemy, prefer_dark=True)
    elif leader and (leader.name or "") < bot.name:
        await bot.goto(leader, within=2.5)
        await bot.tick(10)
    else:
        await bot.goto(
            bot.clue.pos if bot.clue else bot.dark_spot(24), within=1.2, prefer_dark=True
        )

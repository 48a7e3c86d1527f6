"""A team player. It lists each teammate as an ally, so that they can hide side by side."""

from bkstealth.clients import Bot, Entity


async def play(bot: Bot) -> None:
    greeted: set[str | None] = set()
    while True:
        await bot.until(lambda: bot.me.alive)
        for mate in bot.teammates():
            if mate.name not in greeted:
                greeted.add(mate.name)
                await bot.command(f"/bkstealth add {mate.name}")
        if enemy := prey(bot):
            await attack(bot, enemy)
        else:
            bot.hold("sneak")
            await bot.race(advance(bot), bot.until(lambda: prey(bot), timeout=60))


def prey(bot: Bot) -> Entity | None:
    """The nearest enemy, if close enough to rush and not waiting behind a shield."""
    enemy = bot.nearest_enemy()
    if enemy is None or (enemy.blocking and bot.is_faced_by(enemy) and bot.hud.tier > 0):
        return None
    return enemy if bot.distance_to(enemy) < (5.5 if bot.hud.tier > 0 else 10) else None


async def attack(bot: Bot, enemy: Entity) -> None:
    bot.hold("sprint")
    await bot.race(bot.until(lambda: prey(bot) is not enemy), bot.engage(enemy))


async def advance(bot: Bot) -> None:
    """Fill the meter, then creep forward together behind the first of the team by name."""
    await bot.until(lambda: bot.hud.tier == 4 or bot.hud.watched)
    leader = min(bot.teammates(), key=lambda mate: mate.name or "", default=None)
    if (enemy := bot.nearest_enemy()) and enemy.blocking:
        bot.look_at(enemy)
        bot.hold("sneak", "back")
        await bot.tick(2)
    elif enemy:
        await bot.goto(enemy, prefer_dark=True)
    elif leader and (leader.name or "") < bot.name:
        await bot.goto(leader, within=4.0)
        await bot.tick(10)
    else:
        spot = bot.clue.pos if bot.clue else bot.dark_spot(24)
        await bot.goto(spot, within=1.2, prefer_dark=True)
